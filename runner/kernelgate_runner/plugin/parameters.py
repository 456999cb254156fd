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

    @classmethod
    def of(cls, kernel: cl.Kernel, index: int) -> "Parameter":
        space = kernel.get_arg_info(index, cl.kernel_arg_info.ADDRESS_QUALIFIER)
        return cls(
            name=str(kernel.get_arg_info(index, cl.kernel_arg_info.NAME)),
            type_name=str(kernel.get_arg_info(index, cl.kernel_arg_info.TYPE_NAME)).strip("\0 "),
            is_local=space == cl.kernel_arg_address_qualifier.LOCAL,
        )

    def objection(self, value: object) -> str | None:
        """An array's element type is left to the test, which may well hold `half` in uint16."""
        if self.is_local:
            return None if isinstance(value, cl.LocalMemory) else "is local; pass kernel.local(dtype, count)"
        if self.type_name.endswith("*"):
            return None if isinstance(value, np.ndarray) else "is a pointer; pass a numpy array"
        wanted = _SCALARS.get(self.type_name)
        if not isinstance(value, np.generic):
            example = f"np.{wanted or 'int32'}(7)"
            return f"is a scalar of a definite size; pass one such as {example}, not {type(value).__name__}"
        if wanted not in (None, value.dtype.name):
            return f"is {self.type_name}; pass np.{wanted}, not {value.dtype}"
        return None
