import numpy as np
import pytest

GROUPS = 5
COUNTS = [1, 47, 4099]
TYPES = {"long": np.int64, "float": np.float32, "double": np.float64}


def group_size(reduce):
    """Return a group size that is no power of two, where the device allows."""
    return min(48, reduce.max_group_size)


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("element", TYPES)
def test_sum(kernel, element, count):
    if element == "double" and "fp64" not in kernel.features:
        pytest.skip("the device has no fp64")
    dtype = TYPES[element]
    reduce = kernel("reduce.cl", "reduce_sum", defines={"T": element}, includes=["include"])
    size = group_size(reduce)
    # Whole numbers that sum exactly in any order, and for the wide types not in 32 bits.
    most = 2**11 if element == "float" else 2**40
    values = np.random.default_rng(count).integers(-most, most, count).astype(dtype)
    partial, total = np.zeros(GROUPS, dtype), np.zeros(1, dtype)

    reduce(GROUPS * size, values, np.uint32(count), partial, kernel.local(dtype, size), local_size=size)
    reduce(size, partial, np.uint32(GROUPS), total, kernel.local(dtype, size), local_size=size)

    assert total[0] == values.sum()


@pytest.mark.parametrize("count", COUNTS)
def test_several_variables_in_one_range(kernel, count):
    reduce = kernel("reduce.cl", "reduce_several", defines={"T": "long"}, includes=["include"])
    size = group_size(reduce)
    values = np.random.default_rng(count).integers(-(2**31), 2**31, count, dtype=np.int32)
    sums, lows, highs = outputs = [np.zeros(GROUPS, dtype) for dtype in (np.int64, np.int32, np.int32)]
    scratch = [kernel.local(output.dtype, size) for output in outputs]

    reduce(GROUPS * size, values, np.uint32(count), *outputs, *scratch, local_size=size)

    assert (sums.sum(), lows.min(), highs.max()) == (values.sum(dtype=np.int64), values.min(), values.max())
