"""What the `kernel` fixture gives a test. `docs/kernel-tests.md` describes it for users."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
import pytest
from numpy.typing import DTypeLike, NDArray

from kernelgate_runner.pytest_plugin import choice
from kernelgate_runner.pytest_plugin.buffers import GuardedBuffer
from kernelgate_runner.pytest_plugin.parameters import Parameter
from kernelgate_runner.pytest_plugin.queue import DeviceQueue

__tracebackhide__ = True  # A failure points at the test's own line.

Range = int | Sequence[int]


@dataclass(frozen=True)
class _Shared:
    array: NDArray[Any]


class Kernel:
    def __init__(self, on: DeviceQueue, program: cl.Program, name: str) -> None:
        self._on, self._name = on, name
        self._kernel = cl.Kernel(program, name)
        self._parameters = [Parameter.of(self._kernel, index) for index in range(self._kernel.num_args)]

    @property
    def max_group_size(self) -> int:
        """Return the most work-items that a group of this kernel can have on this device."""
        return int(
            self._kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, self._on.device)
        )

    def __call__(self, global_size: Range, *args: object, local_size: Range | None = None) -> None:
        """Run to the end. Arrays are copied to the device and back."""
        if len(args) != len(self._parameters):
            names = [parameter.name for parameter in self._parameters]
            wanted = f"{len(names)} argument{'s' * (len(names) != 1)} ({', '.join(names)})"
            pytest.fail(f"{self._name} takes {wanted} after the global size, but was given {len(args)}")
        buffers: dict[int, GuardedBuffer] = {}
        for index, value in enumerate(args):
            self._set(index, value, buffers)
        sizes = _range(global_size), None if local_size is None else _range(local_size)
        try:
            cl.enqueue_nd_range_kernel(self._on.queue, self._kernel, *sizes).wait()
        except cl.Error as error:
            problem = (
                f"{self._name} failed with global size {global_size} and local size {local_size}: {error}"
            )
            raise pytest.fail.Exception(problem) from None
        faults = [f"{self._name} {fault}" for buffer in buffers.values() if (fault := buffer.read_back())]
        if report := self._on.simulator_report():
            faults.append(f"Oclgrind: {report}")
        if faults:
            pytest.fail("\n".join(faults))

    def _set(self, index: int, value: object, buffers: dict[int, GuardedBuffer]) -> None:
        parameter = self._parameters[index]
        array = value.array if isinstance(value, _Shared) else value
        if mismatch := parameter.mismatch(array):
            pytest.fail(f"`{parameter.name}` of {self._name} {mismatch}")
        argument: Any = value
        if isinstance(array, np.ndarray) and not parameter.is_pointer:
            argument = array.tobytes()
        elif isinstance(array, np.ndarray):
            if id(array) not in buffers:  # An array that is passed twice is one buffer.
                buffers[id(array)] = GuardedBuffer(self._on, parameter.name, array, svm=array is not value)
            argument = buffers[id(array)].argument
        try:
            self._kernel.set_arg(index, argument)
        except cl.Error as error:
            problem = f"`{parameter.name}` of {self._name} does not take this {type(array).__name__}: {error}"
            raise pytest.fail.Exception(problem) from None


class Kernels:
    def __init__(self, on: DeviceQueue, folder: Path) -> None:
        self._on, self._folder = on, folder

    def __call__(
        self,
        file: str | Path,
        name: str,
        *,
        defines: Mapping[str, object] | None = None,
        includes: Sequence[str | Path] = (),
        options: Sequence[str] = (),
    ) -> Kernel:
        """Build a kernel. Paths are from the test file's folder."""
        if isinstance(includes, str | Path) or isinstance(options, str):
            pytest.fail('`includes` and `options` take lists, as in includes=["include"]')
        path = self._folder / file
        if not path.is_file():
            pytest.fail(f"there is no {file} in {self._folder}, the test's folder")
        folders = [path.parent, *(self._folder / folder for folder in includes)]
        program = self._on.program(path, defines or {}, folders, options)
        names = str(program.get_info(cl.program_info.KERNEL_NAMES)).split(";")
        if name not in names:
            pytest.fail(f"{file} has no kernel `{name}`; it has: {', '.join(sorted(names)) or 'none'}")
        return Kernel(self._on, program, name)

    @property
    def device(self) -> cl.Device:
        return self._on.device

    @property
    def features(self) -> frozenset[str]:
        return choice.features()

    def local(self, dtype: DTypeLike, count: int) -> cl.LocalMemory:
        """Return an argument for a `local` pointer."""
        return cl.LocalMemory(np.dtype(dtype).itemsize * count)

    def svm(self, array: NDArray[Any]) -> _Shared:
        """Pass the array in shared virtual memory. Skip the test on a device that has none."""
        device = self._on.device
        if device.version.startswith("OpenCL 1.") or not device.svm_capabilities:
            pytest.skip(f"{device.name} has no shared virtual memory")
        return _Shared(array)


def _range(size: Range) -> tuple[int, ...]:
    sizes = np.atleast_1d(size)
    if sizes.shape not in ((1,), (2,), (3,)) or any(extent < 1 or extent % 1 for extent in sizes):
        pytest.fail(f"a range is one to three positive whole numbers, not {size}")
    return tuple(map(int, sizes))
