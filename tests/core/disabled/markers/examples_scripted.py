"""Invented lit, Python and list files, with every form of marker."""

from tests.core.disabled.markers.examples import Example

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
            "guard t/a.cpp [!fp64 || windows]",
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
}
