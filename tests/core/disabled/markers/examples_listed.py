"""Invented collections of tests, commented-out registrations, and conditionals under a blocker."""

from tests.core.disabled.markers.examples import Example

EXAMPLES = {
    "Python collections": Example(
        "t/skip_list.py",
        """
        skip_dict = {
            "test_all.py": None,
            "test_fft.py": (
                # URL/1
                "test_big",<-
                "test_odd",  # URL/2<-
                "test_prime",<-

                "test_tiny",<-
            ),
        }
        if WINDOWS:
            known_failures = {
                "scan": "wrong sums, #3",<-
            }
        skip_reasons = ["test_is_slow"]
        skip_dtypes = ["half"]
        def test_filter():
            skipped = ["test_sample"]
        """,
        [
            "disabled test_fft.py::test_big [] acme/gpu#1",
            "disabled test_fft.py::test_odd [] acme/gpu#2",
            "disabled test_fft.py::test_prime [] acme/gpu#1",
            "disabled test_fft.py::test_tiny []",
            "disabled scan [WINDOWS] acme/gpu#3",
        ],
    ),
    "Python, collected marks and commented-out calls": Example(
        "t/test_ops.py",
        """
        from framework import skip, xfail
        KNOWN = {
            xfail("sum"),  # #1<-
            skip("linalg.eig", device="cpu"),<-
        }
        # FIXME: merge these files, see #90
        @pytest.mark.skipif(not cuda, reason="needs CUDA")<-
        def test_sum():
            # URL/2
            if is_hip():
                return<-
            # assert total() == 1.0<-
            assert total() == approx(1.0)

        # add_test_case(Ops, "test_big", devices=all)<-

        # Commented out on purpose
        # def test_huge():<-
        #     run()

        if __name__ == "__main__":
            # test_sum()
            main()
        """,
        [
            "disabled KNOWN[sum] [] acme/gpu#1",
            'disabled KNOWN[linalg.eig] [device="cpu"]',
            "guard test_sum [not cuda]",
            "disabled test_sum [is_hip()] acme/gpu#2",
            "intended test_sum []",
            "disabled test_big []",
            "intended test_huge []",
        ],
    ),
    "JSON": Example(
        "config/gpu.json",
        """
        {
        \t"test_sum": {"status": "xfail", "comment": "é, see #1"},<-
        \t"test_max": {"status": "pass"},
        \t"skip_tests": [
            "fft/big",<-
            {"name": "scan", "issue": 2, "device": "gpu"}<-
          ],
          "disabled": ["logging"],
          "skip_slow": true
        }
        """,
        ["disabled test_sum [] acme/gpu#1", "disabled fft/big []", "disabled scan [gpu] acme/gpu#2"],
    ),
    "nested YAML": Example(
        "ci/skip.yaml",
        """
        skip:
          gpu:
            training:
              # URL/1
              - resnet<-
            inference: []
          cpu:
            test_sum: "drifts, #2"<-
        """,
        ["disabled resnet [gpu training] acme/gpu#1", "disabled test_sum [cpu] acme/gpu#2"],
    ),
    "lit excludes": Example(
        "t/lit.local.cfg",
        """
        config.excludes = ["Inputs", "CMakeLists.txt"]
        broken = [
            "fft.mlir",  # #1<-
            "scan.mlir",<-
        ]
        half = ["half.mlir"]<-
        unused = ["sum.mlir"]
        if not config.has_half:
            broken += half
        if not config.run_excluded:
            config.excludes.update(broken)
        """,
        [
            "disabled t/fft.mlir [] acme/gpu#1",
            "disabled t/scan.mlir []",
            "guard t/half.mlir [not config.has_half]",
        ],
    ),
    "lit, a bare condition": Example(
        "t/a.cpp",
        "// TODO: merge these files, see #90\n// UNSUPPORTED: gcc-6<-\n\n// XFAIL: gcc-7<-\n",
        ["guard t/a.cpp [gcc-6]", "disabled t/a.cpp [gcc-7]"],
    ),
    "C++ under a blocker": Example(
        "test/a.cpp",
        """
        // URL/1
        #ifdef NEVER_DEFINED<-
        TEST(Fft, Big) {}
        #endif
        // URL/90
        #ifdef HAVE_HALF
        TEST(Fft, Half) {}
        #endif
        int main() {
        #if !COMPILER(ACME) // URL/2<-
          test_scan();
        #endif
        #if !COMPILER(OTHER)
          test_sum();
        #endif
          // test_big<int>();<-
        }
        """,
        [
            "disabled Fft.Big [!(defined(NEVER_DEFINED))] acme/gpu#1",
            "disabled test/a.cpp [COMPILER(ACME)] acme/gpu#2",
            "disabled test/a.cpp []",
        ],
    ),
    "YAML, a file whose name leaves no doubt": Example(
        "test/known_failures.yaml",
        """
        total: 90
        acme:
          fft_big: 'hangs, #1'<-
          scan_small: wrong sums<-
          sort: out of order<-
          '.*[Gg]raph.*': Failed<-
          copy: ''<-
          fill: pass
          timeout: 30
          other:
        """,
        [
            "disabled fft_big [acme] acme/gpu#1",
            "disabled scan_small [acme]",
            "disabled sort [acme]",
            "disabled .*[Gg]raph.* [acme]",
            "disabled copy [acme]",
        ],
    ),
    "YAML, deselected tests": Example(
        "deselected_tests.yaml",
        """
        gpu:
          - a/test_fft.py::test_big >=1.2<-
          - a/test_scan.py<-
          - sparse/<-
        images: [small, large]
        """,
        [
            "disabled a/test_fft.py::test_big >=1.2 [gpu]",
            "disabled a/test_scan.py [gpu]",
            "disabled sparse/ [gpu]",
        ],
    ),
    "pytest, an error in the reason": Example(
        "test_a.py",
        """
        @pytest.mark.skipif(WINDOWS, reason="socket error on Windows")<-
        def test_a(): f()
        # The error path.
        @pytest.mark.skipif(WINDOWS, reason="POSIX signals")<-
        def test_b(): f()
        """,
        ["disabled test_a [WINDOWS]", "guard test_b [WINDOWS]"],
    ),
    "CMake, an if that also holds the registration": Example(
        "CMakeLists.txt",
        """
        if(WITH_EXTRA)
          add_test(NAME fft COMMAND fft)
          add_test(NAME scan COMMAND scan)
          set_tests_properties(fft PROPERTIES DISABLED On)<-
          set_tests_properties(scan PROPERTIES DISABLED On)<-
          if(ACME_GPU)
            set_property(TEST fft PROPERTY WILL_FAIL 1)<-
          endif()
        else()
          add_test(NAME scan COMMAND scan --plain)
        endif()
        """,
        ["disabled fft []", "disabled scan [WITH_EXTRA]", "disabled fft [ACME_GPU]"],
    ),
    "CMake, a project's own commands": Example(
        "test/CMakeLists.txt",
        """
        acme_disable_test(fft "hangs, #1")<-
        acme_add_test(NAME scan DISABLED)<-
        acme_broken_on(sum)<-
        # URL/2
        if(NOT ACME_GPU)<-
          add_test(NAME sort COMMAND sort)
        endif()
        if(WIN32)
          set_tests_properties(fork PROPERTIES DISABLED 1)<-
        endif()
        """,
        [
            "disabled fft [] acme/gpu#1",
            "disabled scan []",
            "disabled sum []",
            "disabled sort [ACME_GPU] acme/gpu#2",
            "guard fork [WIN32]",
        ],
    ),
}
