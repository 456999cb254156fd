import numpy as np
import pytest


def saturated(kernel, values):
    out = np.ones(values.size, np.int32)
    kernel("saturate.cl", "saturate_to_int")(values.size, values, out)
    return out


def test_out_of_range_saturates(kernel):
    values = np.array([0, 1.9, -1.9, 2**31 - 128, 2**32, -(2**31), -(2**32), 3e38, -3e38], np.float32)
    expected = np.trunc(values.astype(np.float64)).clip(-(2**31), 2**31 - 1)
    np.testing.assert_array_equal(saturated(kernel, values), expected)


@pytest.mark.disabled(on="pocl", until="pocl >= 3.1", reason="NaN is not saturated to 0")
@pytest.mark.disabled(on="oclgrind", until="oclgrind > 21.10", reason="NaN is not saturated to 0")
def test_nan_saturates(kernel):
    nans = (0x7FC00000 + np.arange(64, dtype=np.uint32)).view(np.float32)
    np.testing.assert_array_equal(saturated(kernel, nans), np.zeros(64, np.int32))
