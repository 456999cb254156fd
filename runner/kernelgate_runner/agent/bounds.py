"""Stopping a job that takes more memory or disk than the runner allows."""

import asyncio
import time
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar

from kernelgate.model.protocol import STOPPED_AT_LIMIT
from kernelgate_runner.environments import space
from kernelgate_runner.environments.sandboxed import Host
from kernelgate_runner.environments.space import GIB
from kernelgate_runner.processes.racing import running
from kernelgate_runner.processes.usage import Usage, machine_memory

_T = TypeVar("_T")
_LOOK_SECONDS = 0.25
_MEASURE_SECONDS = 5
"""Files are also measured now and then, since what others delete can hide a fall in free space."""
_MEMORY_SHARE = 0.8


class PastBoundError(Exception):
    """Its text is the job's problem."""


class Bounds:
    """One job's bounds. They are watched, since the kernel's limits need root or break GPU drivers."""

    def __init__(self, host: Host, usage: Usage) -> None:
        self._work, self._usage, settings = host.work, usage, host.settings
        self._free = space.free_bytes(host.work.root)
        self._memory = (settings.sandbox.memory_gib or 0) * GIB or _MEMORY_SHARE * machine_memory()
        self._floor = settings.min_free_gib * GIB / 2
        self._disk = settings.sandbox.disk_gib * GIB
        self._measure_at = usage.started + _MEASURE_SECONDS
        self._written = 0
        """The most that the job can have written: its last measure, plus each fall in free space since."""

    async def enforce(self, work: Coroutine[Any, Any, _T]) -> _T:
        """Return the work's result. Past a bound, cancel it and raise PastBoundError."""
        async with running(work) as task:
            while True:
                done, _ = await asyncio.wait([task], timeout=_LOOK_SECONDS)
                if passed := await asyncio.to_thread(self._passed):
                    raise PastBoundError(f"{STOPPED_AT_LIMIT} of {passed}")
                if done:
                    return task.result()

    def _passed(self) -> str | None:
        if self._usage.exceeds_memory(self._memory):
            return f"{self._memory / GIB:.3g} GiB of memory (`sandbox.memory_gib`)"
        before, self._free = self._free, space.free_bytes(self._work.root)
        self._written += max(0, before - self._free)
        self._usage.space_taken += max(0, before - self._free)
        is_full = self._free < min(before, self._floor)
        if not (is_full or self._written > self._disk or time.time() > self._measure_at):
            return None
        sizes = self._measure()
        if not (is_full or self._written > self._disk):
            return None
        for folder, size in sizes.items():
            if folder.parent.name == "caches" and size * len(sizes) >= self._written:
                self._work.spoil(folder)
        if is_full:
            return "disk space: less than half of `min_free_gib` was left"
        return f"{self._disk / GIB:g} GiB of disk (`sandbox.disk_gib`)"

    def _measure(self) -> dict[Path, int]:
        """Return what has been written to each of the job's folders since it started."""
        began = time.time()
        sizes = {each: space.size(each, since=self._usage.started) for each in set(self._usage.folders)}
        self._written = sum(sizes.values())
        self._measure_at = time.time() + max(_MEASURE_SECONDS, 100 * (time.time() - began))
        return sizes
