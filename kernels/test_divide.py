import numpy as np
import pytest

# Around the points where a 32-bit or a floating-point shortcut goes wrong.
EDGES = [1, 2, 3, 7, 2**31 - 1, 2**31, 2**32 - 1, 2**32 + 1, 2**53 + 1, 2**63 - 1]
OPERANDS = {
    "long": np.array([0, *EDGES, *(-edge for edge in EDGES), -(2**63)], np.int64),
    "ulong": np.array([0, *EDGES, 2**63, 2**64 - 1], np.uint64),
}


@pytest.mark.parametrize("element", OPERANDS)
def test_quotient_and_remainder(kernel, element):
    numerators, denominators = np.meshgrid(OPERANDS[element], OPERANDS[element])
    defined = (denominators != 0) & ~((numerators == -(2**63)) & (denominators == -1))
    numerators, denominators = numerators[defined], denominators[defined]
    quotients, remainders = np.zeros_like(numerators), np.zeros_like(numerators)

    divide = kernel("divide.cl", "divide", defines={"T": element})
    divide(numerators.size, numerators, denominators, quotients, remainders)

    expected = np.fmod(numerators, denominators)
    np.testing.assert_array_equal(remainders, expected)
    np.testing.assert_array_equal(quotients, (numerators - expected) // denominators)
