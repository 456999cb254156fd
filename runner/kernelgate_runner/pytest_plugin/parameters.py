"""A kernel's parameters, and what each may be given. Drivers check only the size, or crash."""

from dataclasses import dataclass

import numpy as np
import pyopencl as cl

_SCALARS = {
    **{"char": "int8", "short": "int16", "int": "int32", "long": "int64"},
    **{"uchar": "uint8", "ushort": "uint16", "uint": "uint32", "ulong": "uint64"},
    **{"half": "float16", "float": "float32", "double": "float64"},
}


@dataclass(frozen=True)
class Parameter:
    name: str
    type_name: str
    is_local: bool
    is_pointer: bool

    @classmethod
    def of(cls, kernel: cl.Kernel, index: int) -> "Parameter":
        space = kernel.get_arg_info(index, cl.kernel_arg_info.ADDRESS_QUALIFIER)
        return cls(
            name=str(kernel.get_arg_info(index, cl.kernel_arg_info.NAME)),
            type_name=str(kernel.get_arg_info(index, cl.kernel_arg_info.TYPE_NAME)).strip("\0 "),
            is_local=space == cl.kernel_arg_address_qualifier.LOCAL,
            is_pointer=space != cl.kernel_arg_address_qualifier.PRIVATE,
        )

    def mismatch(self, value: object) -> str | None:
        if self.is_local:
            return None if isinstance(value, cl.LocalMemory) else "is local; pass kernel.local(dtype, count)"
        element = self.type_name.rstrip("* ").rstrip("0123456789")
        wanted = _SCALARS.get(element)
        if self.is_pointer and not isinstance(value, np.ndarray):
            return "is a pointer; pass a numpy array"
        is_number = wanted is not None and self.type_name == element
        if not isinstance(value, np.generic | np.ndarray) or (is_number and value.ndim):
            example = f"np.{wanted}(7)" if is_number else "a numpy scalar or array of that type"
            return f"is {self.type_name}; pass {example}, not {type(value).__name__}"
        dtype = value.dtype
        if dtype.hasobject or not dtype.isnative:
            return f"cannot take an array of {dtype}; convert it with astype"
        if wanted is None or dtype == wanted or (not is_number and _may_hold(dtype, np.dtype(wanted))):
            return None
        hint = "; to pass its bits, use view" if self.is_pointer else ""
        return f"is {self.type_name}; pass np.{wanted}, not {dtype}{hint}"


def _may_hold(given: np.dtype[np.generic], wanted: np.dtype[np.generic]) -> bool:
    """Return whether `given` can carry `wanted`: as bytes, records, complex pairs or integer bits."""
    if wanted.itemsize == 1 or given.kind == "V":
        return True
    if given.kind == "c":
        return wanted.kind == "f" and given.itemsize == 2 * wanted.itemsize
    is_bits = wanted.kind != "f" or wanted == np.float16
    return given.kind in "iu" and is_bits and given.itemsize == wanted.itemsize
