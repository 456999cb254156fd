import numpy as np
import pytest

VALUE = 42


def check_fill(fill, shape, group, wrap=lambda array: array):
    out = np.zeros(shape, np.uint32)
    # OpenCL lists x first, and numpy last.
    padded = [-(-extent // step) * step for extent, step in zip(reversed(shape), group, strict=True)]
    fill(padded, wrap(out), np.uint32(VALUE), *map(np.uint32, shape), local_size=group)
    np.testing.assert_array_equal(out, VALUE + np.arange(out.size).reshape(shape))


@pytest.mark.parametrize("count", [1, 33, 1021])
def test_fill_1d(kernel, count):
    check_fill(kernel("fill.cl", "fill_1d", includes=["include"]), (count,), group=(32,))


@pytest.mark.parametrize("shape", [(1, 17), (37, 13)], ids=["1x17", "37x13"])
def test_fill_2d(kernel, shape):
    check_fill(kernel("fill.cl", "fill_2d", includes=["include"]), shape, group=(8, 4))


@pytest.mark.parametrize("shape", [(3, 1, 5), (7, 11, 13)], ids=["3x1x5", "7x11x13"])
def test_fill_3d(kernel, shape):
    check_fill(kernel("fill.cl", "fill_3d", includes=["include"]), shape, group=(4, 4, 2))


def test_fill_svm(kernel):
    check_fill(kernel("fill.cl", "fill_1d", includes=["include"]), (1021,), group=(32,), wrap=kernel.svm)
