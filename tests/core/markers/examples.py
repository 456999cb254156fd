"""Invented files in every form. A line that ends in `<-` is a marker's first; the arrow is not scanned."""

import textwrap
from typing import NamedTuple

from kernelgate.markers.scan import ScanSettings, scan_file

SETTINGS = ScanSettings("acme/gpu", macros=("ACME_BROKEN_ON", "wobbly"), lists=("ci/off",))
URL = "https://github.com/acme/gpu/issues"


class Example(NamedTuple):
    path: str
    text: str
    expected: list[str]
    """For each marker, `kind test [condition] blockers`."""

    @property
    def content(self):
        return dedented(self.text).replace("<-\n", "\n").replace("URL", URL).encode()

    @property
    def lines(self):
        return [n for n, line in enumerate(dedented(self.text).split("\n"), 1) if line.endswith("<-")]


def dedented(text):
    return textwrap.dedent(text).lstrip("\n")


def markers(path, text, settings=SETTINGS):
    return scan_file(path, dedented(text).replace("URL", URL).encode(), settings)


def applied(content, edits):
    for edit in reversed(edits):
        content = content[: edit.start] + edit.text.encode() + content[edit.end :]
    return content


EXAMPLES = {
    "lit": Example(
        "t/a.cpp",
        """
        // Copyright Acme. Reproduces URL/1
        //
        // RUN: %cc %s
        // REQUIRES: aspect-fp64<-
        // XFAIL: acme-gpu && linux<-
        // XFAIL-TRACKER: URL/2, ACME-7
        // Hangs, see #3
        // UNSUPPORTED: cuda<-
        // UNSUPPORTED: hip<-
        // UNSUPPORTED-INTENDED: there are no images there

        // UNSUPPORTED: fpga<-
        // FPGA does not support printf.

        // UNSUPPORTED: TEMPORARY_DISABLED

        // REQUIRES: gpu, TEMPORARY_DISABLED<-
        // RUNx ./demo<-
        // TODO: enable when #4 is fixed

        // XFAIL: Acme-Issue-5<-
        // UNSUPPORTED: true<-
        // REQUIRES-INTEL-DRIVER: lin: 12345, win: 101.4943<-
        const char *text = "XFAIL: *"; // buffer #1
        """,
        [
            "guard t/a.cpp [aspect-fp64]",
            "disabled t/a.cpp [acme-gpu && linux] acme/gpu#2 ACME-7",
            "disabled t/a.cpp [cuda] acme/gpu#3",
            "intended t/a.cpp [hip]",
            "guard t/a.cpp [fpga]",
            "disabled t/a.cpp []",
            "disabled t/a.cpp [] acme/gpu#4",
            "disabled t/a.cpp [Acme-Issue-5] acme/gpu#5",
            "disabled t/a.cpp []",
            "disabled t/a.cpp [lin: 12345, win: 101.4943] neo-linux >= 12345 neo-windows >= 101.4943",
        ],
    ),
    "lit, features that say what is lacking": Example(
        "t/a.cpp",
        """
        // UNSUPPORTED: c++11, c++14<-
        // UNSUPPORTED: pre-sm-70 || has-no-threads<-
        // UNSUPPORTED: gpu && !fp64<-
        // UNSUPPORTED: !fp64 || windows<-
        """,
        [
            "guard t/a.cpp [c++11, c++14]",
            "guard t/a.cpp [pre-sm-70 || has-no-threads]",
            "guard t/a.cpp [gpu && !fp64]",
            "disabled t/a.cpp [!fp64 || windows]",
        ],
    ),
    "C++, wrapped skips and comments outside functions": Example(
        "unit/a.cc",
        """
        void ACME_SKIP_TEST(const char *why);
        namespace acme {
        // Call it so
        //   EXPECT_OK(tracker.Wait());
        class Tracker;
        }
        TEST_CASE("copy") {
          SKIP_IF_NO_IMAGES(device);<-
          if (amd) {
            Acme::ACME_SKIP_TEST("ACME-58");<-
            return;
          }
          copy();
        }
        // Crashes, #4
        // INSTANTIATE_TEST_SUITE_P(Big, Fft, Values("a"));<-
        """,
        [
            "guard copy [SKIP_IF_NO_IMAGES(device)]",
            "disabled copy [amd] ACME-58",
            "disabled Big/Fft [] acme/gpu#4",
        ],
    ),
    "C++, skips that open a test, tags and shown tests": Example(
        "test/a.cpp",
        """
        // Run it with the harness
        //   TEST(Quick, Shown) {
        //   }

        // Off until #3 is fixed
        TEST(Fft, Big) {
          GTEST_SKIP() << "Not supported yet";<-
          run();
        }
        TEST(Fft, Odd) {
          if (n % 2 ||  // odd sizes
              n < 2) GTEST_SKIP();<-
          // TODO(#4): should be an alias
          // EXPECT_TRUE(alias);<-
        }
        TEST_CASE("sort [.]", "[sort][!mayfail]") {}<-
        TEST_CASE("huge", "[.slow]") {}<-
        // Hangs, #5
        TEST_CASE("scan", "[scan][.]") {}<-
        TEST_CASE("print [.2f]") {}
        """,
        [
            "disabled Fft.Big [] acme/gpu#3",
            "guard Fft.Odd [n % 2 || n < 2]",
            "disabled Fft.Odd [] acme/gpu#4",
            "disabled sort [.] []",
            "guard huge []",
            "disabled scan [] acme/gpu#5",
        ],
    ),
    "Python, marks in tables": Example(
        "test_ops.py",
        """
        from framework import skip_first, xfail_if_old
        np = pytest.importorskip("numpy")<-
        slow = pytest.mark.skipif(quick, reason="slow")
        OPS = [
            # Wrong sums, #1
            Case(pytest.mark.xfail, "test_sum", dtype=half),<-
            # The CPU does not support half
            Case(unittest.skip(""), "test_max", device="cpu"),<-
            Case("test_min", skip, skip_first),
            Case("test_abs", marks_too=[xfail_if_old]),<-
        ]
        def marks_of(name):
            if name == "fft":
                marks.append(pytest.mark.skip(reason="#2"))<-
            return marks
        def pytest_collection_modifyitems(items):
            marks = [pytest.mark.skip(reason="pass --slow")]
        """,
        [
            "guard test_ops.py [numpy]",
            "disabled OPS [dtype=half] acme/gpu#1",
            'guard OPS [device="cpu"]',
            "disabled OPS [xfail_if_old]",
            'disabled marks_of [name == "fft"] acme/gpu#2',
        ],
    ),
    "CMake, source files and documented wrappers": Example(
        "tests/CMakeLists.txt",
        """
        # acme_test(NAME name)
        # USE_ADD_TARGET_IN_TEST_NAME (Default ON)
        function(acme_test)
        endfunction()
        acme_test(NAME ops SRCS
          abs.mlir
          # "fft.mlir"  # TODO(#1)<-
          # pow.mlir<-
        )
        # acme_test(NAME scan)<-
        add_library(core
          # old.cpp
        )
        if(ACME_GPU)
          list(REMOVE_ITEM SOURCES ${dir}/TestSort.cpp)<-
          list(REMOVE_ITEM SOURCES main.cpp)
        endif()
        """,
        [
            "disabled fft.mlir [] acme/gpu#1",
            "disabled pow.mlir []",
            "disabled scan []",
            "disabled ${dir}/TestSort.cpp [ACME_GPU]",
        ],
    ),
    "lit, stacked": Example(
        "t/a.test",
        """
        # Bug: URL/1
        # XFAIL: Clang<-
        # Bug: URL/2
        # XFAIL: Metal<-
        # XFAIL: Warp<-
        RUN: demo
        COM: Flaky, #3
        UNSUPPORTED: arm<-
        """,
        [
            "disabled t/a.test [Clang] acme/gpu#1",
            "disabled t/a.test [Metal] acme/gpu#2",
            "disabled t/a.test [Warp]",
            "disabled t/a.test [arm] acme/gpu#3",
        ],
    ),
    "lit folder": Example(
        "t/fft/lit.local.cfg",
        """
        if "fp64" not in config.available_features:
            config.unsupported = True<-
        # Crashes, #1
        config.unsupported = True<-
        """,
        ['guard t/fft ["fp64" not in config.available_features]', "disabled t/fft [] acme/gpu#1"],
    ),
    "pytest marks": Example(
        "t/test_a.py",
        """
        import pytest

        pytestmark = [pytest.mark.slow, pytest.mark.skipif(WINDOWS, reason="café hangs, #1")]<-
        drifts = pytest.mark.xfail(reason="drifts, #2")


        @pytest.mark.disabled(on="pocl", until=["pocl >= 3.1", "2027-01-31", "#3"], reason="NaN")<-
        @pytest.mark.skipif(not has_fp64, reason="needs fp64")<-
        def test_stacked():
            # Regression test for #90
            text = "@pytest.mark.skip"


        # @pytest.mark.skip
        @pytest.mark.xfail<-
        def test_bare():
            # URL/4
            run()


        @pytest.mark.skip(<-
            reason="wrong sum"
            "https://github.com/acme/"
            "lib/issues/5"
        )
        class TestAll:
            @drifts<-
            @skip_on_simulator("fails in the simulator")<-
            def test_alias(self):
                run()

            @wobbly<-
            def test_skip_rows(self):
                run()


        @pytest.mark.parametrize("n", [
            1,
            pytest.param(8, marks=pytest.mark.xfail),  # see #6<-
            pytest.param(9, marks=[pytest.mark.slow, drifts]),<-
            # (64, 3),<-
        ])
        @pytest.mark.xfail(not is_hopper(), reason="Requires Hopper")<-
        def test_sizes(n):
            run()
        """,
        [
            "disabled t/test_a.py [WINDOWS] acme/gpu#1",
            "disabled test_stacked [pocl] pocl >= 3.1 2027-01-31 acme/gpu#3",
            "guard test_stacked [not has_fp64]",
            "disabled test_bare [] acme/gpu#4",
            "disabled TestAll [] acme/lib#5",
            "disabled TestAll::test_alias [] acme/gpu#2",
            "guard TestAll::test_alias [skip_on_simulator]",
            "disabled TestAll::test_skip_rows [wobbly]",
            "disabled test_sizes [] acme/gpu#6",
            "disabled test_sizes [] acme/gpu#2",
            "disabled test_sizes []",
            "guard test_sizes [not is_hopper()]",
        ],
    ),
    "python calls": Example(
        "t/test_b.py",
        """
        from acme.testing import unittest
        from pytest import skip


        def _xfail_if_acme(device):
            if device.acme:
                pytest.xfail("does not work")


        def test_calls(device):
            pytest.importorskip("mako")<-
            # URL/90
            if not device.fp64:
                skip("fp64 is not supported")<-
            # URL/1
            if device.acme:
                from pytest import xfail
                xfail("wrong sum")<-
            if driver < (2, 1):
                pytest.skip("crashes")<-
            # See #2
            _xfail_if_acme(device)<-
            try:
                queue = Queue()
            except NoDevice:
                pytest.skip("Creating a queue failed")<-
            # assert that it ran
            # assert run() == 1<-
            run()


        class TestOld(unittest.TestCase):
            def setUp(self):
                self.skipTest("ACME-123")<-
                start()

            @unittest.skip("Issue #3")<-
            @unittest.expectedFailure<-
            def test_one(self):
                run()

            # TODO: #4
            # def test_two(self):<-
            #     assert run() == 2
        """,
        [
            "guard test_calls [mako]",
            "guard test_calls [not device.fp64]",
            "disabled test_calls [device.acme] acme/gpu#1",
            "disabled test_calls [driver < (2, 1)] driver >= 2.1",
            "disabled test_calls [_xfail_if_acme] acme/gpu#2",
            "guard test_calls [except NoDevice]",
            "disabled test_calls []",
            "disabled TestOld [] ACME-123",
            "disabled TestOld::test_one [] acme/gpu#3",
            "disabled TestOld::test_one []",
            "disabled TestOld::test_two [] acme/gpu#4",
        ],
    ),
    "GoogleTest": Example(
        "test/a.cpp",
        """
        #define ACME_KNOWN_FAILURE_ON(x) \\
          GTEST_SKIP()
        struct Fill : testing::Test {
          void SetUp() override {
            ACME_KNOWN_FAILURE_ON(acme::Cpu{});<-
            // URL/1
            ACME_KNOWN_FAILURE_ON(acme::Gpu{"X"});<-
            start();
          }
        };
        TEST(Fft, DISABLED_Big) {<-
          run(); // URL/2
        }
        // The cache is disabled here. Regression test for URL/90
        TEST_F(Fill, Bytes) {
          if (!has_usm) {
            GTEST_SKIP() << "USM is not supported";<-
          }
          /* Segfaults,
             #3 */
          if (is_acme())
            GTEST_SKIP();<-
          ACME_BROKEN_ON(amd);<-
          GTEST_SKIP(); // Skipped in CI<-
                        // URL/4
          // GTEST_SKIP();
          log("GTEST_SKIP();", HALF_DISABLED);
          // EXPECT_EQ(sum(),<-
          //           3);
        }
        // Hangs, #5
        // TEST(Fft, Huge) {<-
        //   EXPECT_TRUE(run());
        // }
        int sizes[][2] = {
          // {rows, columns},
          {1, 2},
          // {64, 3},<-
        };
        """,
        [
            "disabled Fill [acme::Cpu{}]",
            'disabled Fill [acme::Gpu{"X"}] acme/gpu#1',
            "disabled Fft.Big [] acme/gpu#2",
            "guard Fill.Bytes [!has_usm]",
            "disabled Fill.Bytes [is_acme()] acme/gpu#3",
            "disabled Fill.Bytes [amd]",
            "disabled Fill.Bytes [] acme/gpu#4",
            "disabled Fill.Bytes []",
            "disabled Fft.Huge [] acme/gpu#5",
            "disabled test/a.cpp []",
        ],
    ),
    "Catch2 and plain C++": Example(
        "test/b.cpp",
        """
        // FIXME: re-enable when #1 is fixed
        DISABLED_FOR_TEST_CASE(AcmeCC)<-
        ("half " "floats", "[half]")({
          if (!has_half) SKIP("no half");<-
          CHECK(run());
        });
        int main() {
          if (acme) {
            std::cout << "Skipping: wrong results, #2\\n";<-
            return 0;
          }
        #if !WORKAROUND_ISSUE_3<-
          assert(run());
        #endif
        #if WORKAROUND_ISSUE_90
          tolerance *= 2;
        #endif
        #if 0<-
          verify(run());
        #endif
        #if 0
          std::cout << error;
        #endif
        }
        """,
        [
            "disabled half floats [AcmeCC] acme/gpu#1",
            "guard half floats [!has_half]",
            "disabled test/b.cpp [acme] acme/gpu#2",
            "disabled test/b.cpp [!WORKAROUND_ISSUE_3] acme/gpu#3",
            "disabled test/b.cpp []",
        ],
    ),
    "CMake": Example(
        "test/CMakeLists.txt",
        """
        # Crashes, #1
        if(RISCV)
          set_tests_properties(fft<-
            PROPERTIES DISABLED 1)
        endif()
        if(NOT HAVE_FP16)
          set_property(TEST half PROPERTY DISABLED ON)<-
        endif()
        if(WORKAROUND_ISSUE_90)
          set_tests_properties(fft PROPERTIES RUN_SERIAL On)
        endif()
        set_tests_properties(scan PROPERTIES TIMEOUT 9 WILL_FAIL 1)<-
        set_tests_properties(bad_input PROPERTIES WILL_FAIL 1)<-
        set_property(TEST sort APPEND PROPERTY LABELS "cpu_fail")<-
        if(WORKAROUND_ISSUE_2)
          list(APPEND SKIP_TESTS conv)<-
        endif()
        list(REMOVE_ITEM ALL_TESTS pool)<-
        add_custom_test(gemm HALF_DISABLED)

        # Too slow until URL/3
        # add_test(NAME big<-
        #          COMMAND big)
        # add_test(NAME huge COMMAND huge)<-
        """,
        [
            "disabled fft [RISCV] acme/gpu#1",
            "guard half [NOT HAVE_FP16]",
            "disabled scan []",
            "intended bad_input []",
            "disabled sort []",
            "disabled conv [WORKAROUND_ISSUE_2] acme/gpu#2",
            "disabled pool []",
            "disabled big [] acme/gpu#3",
            "disabled huge [] acme/gpu#3",
        ],
    ),
    "list": Example(
        "scripts/skiplist/a.txt",
        """
        # URL/1
        t/test_a.py::test_a[1]<-
        t/test_a.py::test_b[r"^f8.*"]@regexp<-
        # URL/2
        Fft.Big<-

        t/test_a.py::test_c<-
        """,
        [
            "disabled t/test_a.py::test_a[1] [] acme/gpu#1",
            'disabled t/test_a.py::test_b[r"^f8.*"]@regexp [] acme/gpu#1',
            "disabled Fft.Big [] acme/gpu#2",
            "disabled t/test_a.py::test_c []",
        ],
    ),
    "YAML list": Example(
        "t/xfail-list.yaml",
        """
        - reason: drifts (#1)
          condition: lib>=2
          tests:
          - "a.tests::test_a"<-
        - reason: flaky
          tests:
            - a.tests::test_b<-
        """,
        ["disabled a.tests::test_a [lib>=2] acme/gpu#1", "disabled a.tests::test_b []"],
    ),
    "configured list": Example("ci/off", "buffer<-\n", ["disabled buffer []"]),
    "documentation": Example("test/README.md", "// XFAIL: *\nTEST(A, DISABLED_B) {}\n", []),
    "usage": Example("test/a.h", "// For example:\n// TEST(A, B) {}\n", []),
    "not a test": Example("src/a.cpp", "void f() {\n  // assert(x);\n#if 0\n  check(x);\n#endif\n}\n", []),
}
