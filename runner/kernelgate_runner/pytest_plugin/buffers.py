"""A numpy array's copy on the device, between two guard bands."""

import random
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from kernelgate_runner.pytest_plugin.queue import DeviceQueue

_GUARD_BYTES = 4096


class GuardedBuffer:
    def __init__(self, on: DeviceQueue, name: str, array: NDArray[Any], *, svm: bool) -> None:
        self._queue, self._name, self._array = on.queue, name, array
        # Oclgrind checks every access, reads too, and the bands would hide them from it.
        self._guard = 0 if on.is_oclgrind else max(_GUARD_BYTES, on.device.mem_base_addr_align // 8)
        # Each band differs, so that a copy which overruns both its buffers still shows.
        noise = random.Random(name)
        before, after = noise.randbytes(self._guard), noise.randbytes(self._guard)
        self._sent = np.frombuffer(bytearray().join((before, array.tobytes(), after)), np.uint8)
        self._whole: cl.Buffer | cl.SVM[Any] | None = None
        self.argument: cl.Buffer | cl.SVM[Any] | None = None
        """What the kernel is given. OpenCL has no empty buffers, so an empty array is a null pointer."""
        if not array.size:
            return
        if svm:
            memory = cl.csvm_empty(on.context, len(self._sent), self._sent.dtype, alignment=128)
            self._whole, self.argument = cl.SVM(memory), cl.SVM(memory[self._guard :])
        else:
            self._whole = cl.Buffer(on.context, cl.mem_flags.READ_WRITE, len(self._sent))
        cl.enqueue_copy(on.queue, self._whole, self._sent)
        if isinstance(self._whole, cl.Buffer):
            self.argument = self._whole.get_sub_region(self._guard, array.nbytes)

    def read_back(self) -> str | None:
        """Update the array, and say where the kernel wrote that it should not have."""
        if self._whole is None:
            return None
        array, sent = self._array, self._sent
        received = np.empty_like(sent)
        cl.enqueue_copy(self._queue, received, self._whole)
        start, end = self._guard, self._guard + array.nbytes
        # An input is left alone, or it would undo the results in another view of the same memory.
        if not np.array_equal(received[start:end], sent[start:end]):
            if not array.flags.writeable:
                return f"wrote to `{self._name}`, which is a read-only array"
            array[...] = received[start:end].view(array.dtype).reshape(array.shape)
        after = np.flatnonzero(received[end:] != sent[end:]) + array.nbytes
        before = np.flatnonzero(received[:start] != sent[:start]) - start
        for offsets, where in ((after, "past the end"), (before[::-1], "before the start")):
            if offsets.size:
                size = f"{array.size} element{'s' * (array.size != 1)} of {array.dtype}"
                return f"wrote {where} of `{self._name}` ({size}), at index {offsets[0] // array.itemsize}"
        return None
