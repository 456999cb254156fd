import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view


def to_bfloat16(values):
    """Return the bits of the nearest value with eight significant bits, ties to even."""
    fraction, exponent = np.frexp(values.astype(np.float64))
    rounded = np.ldexp(np.rint(fraction * 256), exponent - 8).astype(np.float32)
    return (rounded.view(np.uint32) >> 16).astype(np.uint16)


# How inputs and results are stored, and the step between input values. Every format holds the inputs
# exactly and float sums them exactly in any order, so only the final rounding is left, and no tolerance.
FORMATS = {
    "float": (np.float32, np.float32, 1 / 16),
    "half": (np.float16, np.float16, 1 / 16),
    "bfloat16": (to_bfloat16, to_bfloat16, 1 / 16),
    "int8": (np.int8, np.int32, 1),
}


def reference(image, weights):
    padded = np.pad(image, [(extent // 2, extent // 2) for extent in weights.shape])
    return np.tensordot(sliding_window_view(padded, weights.shape), weights, weights.ndim)


def check_convolution(kernel, name, storage, shapes, group):
    stored, result, step = FORMATS[storage]
    shape, filter_shape = shapes
    random = np.random.default_rng(shape)
    image, weights = (random.integers(-128, 128, extents) * step for extents in shapes)
    expected = result(reference(image, weights))
    out = np.ones_like(expected)
    padded = [-(-extent // size) * size for extent, size in zip(reversed(shape), group, strict=True)]

    convolve = kernel("convolve.cl", name, defines={f"STORE_{storage.upper()}": 1}, includes=["include"])
    extents = map(np.int32, shape + filter_shape)
    convolve(padded, stored(image), stored(weights), out, *extents, local_size=group)

    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("shapes", [((19, 31), (3, 5)), ((2, 3), (7, 7))], ids=["19x31", "wide-filter"])
@pytest.mark.parametrize("storage", FORMATS)
def test_convolve_2d(kernel, storage, shapes):
    check_convolution(kernel, "convolve_2d", storage, shapes, group=(8, 4))


@pytest.mark.parametrize(
    "shapes", [((5, 7, 11), (3, 5, 3)), ((1, 1, 9), (3, 1, 3))], ids=["5x7x11", "one-row"]
)
@pytest.mark.parametrize("storage", FORMATS)
def test_convolve_3d(kernel, storage, shapes):
    check_convolution(kernel, "convolve_3d", storage, shapes, group=(4, 4, 2))
