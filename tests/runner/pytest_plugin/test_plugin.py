import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pyopencl import cltypes

from kernelgate_runner.pytest_plugin.kernel import Kernels
from kernelgate_runner.pytest_plugin.outcomes import numbers_held
from kernelgate_runner.pytest_plugin.queue import device_queue
from tests.support.opencl import DEBIAN, WHEEL, found_devices, need_device
from tests.support.repos import ROOT, Repo

SOURCE = """
    #include "step.h"
    kernel void poke(global int *first, global int *second, int at) { second[at] = STEP; }
    typedef struct { int whole; float part; } Pair;
    kernel void sum(global float *out, float2 v, Pair p) { *out = v.x + v.y + p.whole + p.part; }
    kernel void copy(global int *out, global const int *in) { *out = *in; }
    kernel void add(global const uchar *in, global uchar *out) {
        out[get_global_id(0)] += in[get_global_id(0)] * (EXTRA);
    }
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    folder = Repo(tmp_path_factory.mktemp("plugin") / "with space")
    folder.write(
        {
            "k.cl": SOURCE,
            "inc/step.h": "#define STEP 7",
            "bad.cl": b"\xef\xbb\xbf// caf\xe9\r\nkernel void k() {\r\n  oops;\r\n}\r\n",
            "bad_header.cl": '#include "inc/bad.h"',
            "inc/bad.h": "// one\nnonsense x;",
        }
    )
    return Kernels(device_queue(), folder.path)


def build(kernels, name):
    return kernels("k.cl", name, defines={"EXTRA": "1 + 1"}, includes=["inc"])


@pytest.mark.parametrize("svm", [False, True])
@pytest.mark.parametrize(
    ("at", "where"), [(5, "past the end"), (900, "past the end"), (-1, "before the start")]
)
def test_a_stray_write_names_its_buffer(kernels, at, where, svm):
    first, second = np.zeros(5, np.int32), np.zeros(5, np.int32)
    with pytest.raises(pytest.fail.Exception, match=rf"poke wrote {where} of `second` .* at index {at}$"):
        build(kernels, "poke")(1, first, kernels.svm(second) if svm else second, np.int32(at))


@given(arrays(np.uint8, array_shapes(max_dims=3)), st.booleans())
def test_arrays_of_any_layout_come_back_updated(kernels, values, aliased):
    out = values.copy().T[::-1]
    source = out if aliased else np.ones_like(out)
    expected = out + source * 2
    build(kernels, "add")(out.size, source, out, local_size=1)
    np.testing.assert_array_equal(out, expected)


def test_an_empty_array_may_be_passed(kernels):
    out = np.zeros(2, np.int32)
    build(kernels, "poke")(1, np.zeros(0, np.int32), out, np.int32(1))
    assert out.tolist() == [0, 7]


def test_vectors_and_structs_are_passed_by_value(kernels):
    out = np.zeros(1, np.float32)
    for vector in (np.float32([1, 2]), cltypes.make_float2(1, 2), np.complex64(1 + 2j)):
        out[0] = 0
        build(kernels, "sum")(1, out, vector, np.array((4, 0.5), "i4,f4"))
        assert out[0] == 7.5


def test_an_input_does_not_undo_what_was_written_to_a_view_of_it(kernels):
    values = np.int32([5, 0])
    build(kernels, "copy")(1, values[1:], values)
    assert values.tolist() == [5, 5]


ARRAY, ZERO = np.zeros(1, np.int32), np.int32(0)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda k: k("bad.cl", "k"), r"bad\.cl:3:3: .*oops"),
        (lambda k: k("bad_header.cl", "k"), r"inc/bad\.h:2:1: .*nonsense"),
        (lambda k: k("none.cl", "k"), "there is no none.cl in"),
        (lambda k: k("k.cl", "poke", includes="inc"), "take lists"),
        (lambda k: build(k, "pike"), "no kernel `pike`; it has: add, copy, poke, sum"),
        (lambda k: build(k, "poke")(1, ARRAY), r"takes 3 arguments \(first, second, at\)"),
        (lambda k: build(k, "poke")(1, ARRAY, ARRAY, 0), "`at` of poke is int; pass np.int32.7., not int"),
        (
            lambda k: build(k, "poke")(1, ARRAY, ARRAY, np.int64(0)),
            "`at` of poke is int; pass np.int32, not int64",
        ),
        (lambda k: build(k, "poke")(1, np.int64(8), ARRAY, ZERO), "`first` of poke is a pointer"),
        (lambda k: build(k, "poke")(1, ARRAY, ARRAY, ARRAY), "pass np.int32.7., not ndarray"),
        (
            lambda k: build(k, "poke")(1, ARRAY, np.zeros(1, np.int64), ZERO),
            r"is int\*; pass np.int32, not int64",
        ),
        (lambda k: build(k, "sum")(1, np.zeros(1), ZERO, ZERO), "pass np.float32, not float64"),
        (lambda k: build(k, "sum")(1, ARRAY, ZERO, ZERO), "pass np.float32, not int32"),
        (lambda k: build(k, "add")(1, np.zeros(1, ">i4"), ARRAY), "cannot take an array of >i4"),
        (lambda k: build(k, "add")(1, np.array([None]), ARRAY), "cannot take an array of object"),
        (lambda k: build(k, "poke")(1, ARRAY, ARRAY.copy(), np.int32(1)), r"\(1 element of int32\)"),
        (lambda k: build(k, "poke")(2.5, ARRAY, ARRAY, ZERO), "positive whole numbers"),
        (lambda k: build(k, "poke")(1, ARRAY, ARRAY, np.float32(0)), "pass np.int32, not float32"),
        (lambda k: build(k, "poke")(0, ARRAY, ARRAY, ZERO), "positive whole numbers"),
        (lambda k: build(k, "poke")(3, ARRAY, ARRAY, ZERO, local_size=2), "INVALID_WORK_GROUP_SIZE"),
        (
            lambda k: build(k, "poke")(1, ARRAY, np.broadcast_to(ZERO, 1), ZERO),
            "`second`, which is a read-only",
        ),
    ],
)
def test_a_mistake_is_named(kernels, mistake, message):
    with pytest.raises(pytest.fail.Exception, match=message):
        mistake(kernels)


def plain_pytest(*args, cwd, **env):
    command = [sys.executable, "-m", "pytest", "-p", "kernelgate", "-p", "no:cacheprovider", "-rA", *args]
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "300"} | env
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True).stdout


def test_plain_pytest_uses_the_first_device_and_imports_nothing_early(repo):
    first = found_devices()[0].device
    source = f"""
        import sys, pytest
        @pytest.mark.disabled(on="{first.driver}", until="2001-01-01", reason="why")
        def test_off(): assert 0
        @pytest.mark.disabled(on="!opencl")
        def test_light(): assert not {{"numpy", "pyopencl", "pydantic"}} & set(sys.modules)
        def test_device(kernel): assert kernel.device.driver_version == "{first.driver_version}"
        @pytest.mark.disabled("why")
        def test_positional(): pass
        @pytest.mark.disabled(untill="#1")
        def test_misspelt(): pass
        @pytest.mark.disabled(until=12)
        def test_number(): pass
    """
    repo.write({"test_a.py": source})
    output = plain_pytest("--strict-markers", cwd=repo.path)
    assert "2 passed, 1 skipped, 3 errors" in output
    for clue in ("test_a.py:2: [disabled] why", "need names", "no argument `untill`", "`until` must be text"):
        assert clue in output


@pytest.mark.parametrize(
    "env",
    [
        {"OCL_ICD_VENDORS": "/no/such.so"},
        {"OCL_ICD_VENDORS": "/no/such.so", "PYOPENCL_CTX": "0:0"},
        {"OCL_ICD_VENDORS": "pocl.icd", "KERNELGATE_FEATURES": "gpu"},
    ],
)
def test_without_its_device_a_kernel_test_fails(repo, env):
    repo.write({"test_a.py": "def test_a(kernel): pass"})
    output = plain_pytest(cwd=repo.path, **env)
    assert "No OpenCL device" in output
    assert "1 error in" in output


@pytest.mark.parametrize(("device", "outcome"), [(WHEEL, "1 failed"), (DEBIAN, "1 passed")])
def test_the_disabled_sample_fails_on_the_wheel_and_passes_on_a_newer_pocl(device, outcome):
    local = need_device(device)
    test = "kernels/test_saturate.py::test_nan_saturates"
    assert outcome in plain_pytest(test, cwd=ROOT, KERNELGATE_FEATURES="cpu", **local.env)


def test_an_array_in_a_failing_frame_is_described_by_its_content_and_size():
    def held(error):
        got = np.float32([0, error, np.nan])
        with pytest.raises(ValueError, match="ambiguous") as caught:
            bool(got)
        return numbers_held(caught.tb, ROOT)[-1]

    assert held(1) == held(1.0) != held(-1)
    assert held(-500).endswith("up to 500.0")
