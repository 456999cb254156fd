"""Counting the kernels that a test launches, on devices where they can be seen."""

import os
import struct
import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from kernelgate.model.results import CountedFor, Result
from kernelgate_runner.devices.base import LocalDevice

UNNAMED = "(other kernels)"
_UNCOUNTED_APIS = frozenset({"cuda", "hip", "level_zero"})
# The layout of `struct table` in opencl/layer.c.
_HEADER, _ROW, _ROWS = struct.Struct("=IIQ"), struct.Struct("=Q248s"), 4096


class LaunchCounter(ExitStack):
    """Counts the launches of every program that gets the variables of `listen`."""

    def __init__(self, local: LocalDevice) -> None:
        super().__init__()
        self._local = local
        self._file: int | None = None
        self._taken: Counter[str] = Counter()

    def listen(self, scratch: Path) -> dict[str, str]:
        """Open a table until the counter is closed, and return the variables that count into it."""
        if not self._local.counts_launches:
            return {}
        self._file, path = tempfile.mkstemp(prefix="launches-", dir=scratch)
        self.callback(os.close, self._file)
        self.callback(Path(path).unlink, missing_ok=True)
        os.ftruncate(self._file, _HEADER.size + _ROWS * _ROW.size)
        return {"KERNELGATE_LAUNCHES": path}

    def take(self) -> dict[str, int] | None:
        """Return the launches since the last call, by kernel name, or None if they cannot be seen.

        An empty result is a claim that there were none. So it needs a layer that has loaded, and a device
        with no other way to launch.
        """
        if self._file is None:
            return None
        loaded, incomplete, used = _HEADER.unpack(_read(self._file, 0, _HEADER.size))
        total: Counter[str] = Counter()
        for count, name in _ROW.iter_unpack(_read(self._file, _HEADER.size, min(used, _ROWS) * _ROW.size)):
            total[name.partition(b"\0")[0].decode(errors="replace") or UNNAMED] += count
        launches, self._taken = dict(total - self._taken), total
        sees_all = loaded and not incomplete and _UNCOUNTED_APIS.isdisjoint(self._local.device.features)
        return launches if launches or sees_all else None

    def added_to(self, results: Iterable[Result], counted_for: CountedFor) -> list[Result]:
        """Return the results, with the launches since the last call on those that ran."""
        counted = {} if self._file is None else {"launches": self.take(), "counted_for": counted_for}
        return [result.model_copy(update=counted) if result.status.ran else result for result in results]


def _read(file: int, offset: int, size: int) -> bytes:
    """Read exactly `size` bytes, even if the job has cut the file short."""
    return os.pread(file, size, offset).ljust(size, b"\0")
