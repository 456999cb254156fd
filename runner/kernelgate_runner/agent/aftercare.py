"""Keeping what one job has left in the caches from harming later jobs."""

import asyncio
import stat
import time
from contextlib import suppress
from pathlib import Path

from kernelgate.model.results import Report, Status, TestReport
from kernelgate_runner.agent.slot import DeviceSlot
from kernelgate_runner.environments import space
from kernelgate_runner.processes.usage import Usage

_TRIM_SECONDS = 600
_NOTABLE_SHARE = 0.01
"""A job that may have written this share of `cache_gib` is followed by a trim, however recent the last."""


def blames_caches(piece: Report) -> bool:
    """Return whether a test that failed has passed in a rerun, which has empty caches."""
    reruns = piece.reruns if isinstance(piece, TestReport) else ()
    return any(rerun.status is Status.PASSED and rerun.order for rerun in reruns)


async def tidy_caches(slot: DeviceSlot, usage: Usage, *, on_device: bool) -> None:
    """Give up the caches that a job has wrecked, let go of the others, and trim."""
    work, settings = slot.host.work, slot.host.settings
    with suppress(OSError):  # On a full disk, the next health check trims.
        try:
            for cache in usage.caches:
                if usage.distrusts_caches or await _is_wrecked(cache, slot, usage.started, on_device):
                    work.spoil(cache)
        finally:
            usage.holds.close()
        last = work.lock_file("trimmed")
        is_due = not last.exists() or time.time() > last.stat().st_mtime + _TRIM_SECONDS
        is_notable = usage.space_taken > _NOTABLE_SHARE * settings.cache_gib * space.GIB
        if is_due or is_notable or any(map(work.is_spoiled, usage.folders)):
            last.touch()
            await space.trim(work, settings)


async def _is_wrecked(cache: Path, slot: DeviceSlot, since: float, on_device: bool) -> bool:
    """Return whether a folder cannot be used, or the device fails its health check with this cache."""
    found = await asyncio.to_thread(lambda: list(space.statuses(cache)))
    if not cache.is_dir() or any(
        stat.S_ISDIR(each.st_mode) and ~each.st_mode & stat.S_IRWXU for each in found
    ):
        return True
    if not (on_device and found[1:] and any(each.st_ctime >= since for each in found)):
        return False
    async with slot.turn():
        return bool(await slot.host.check_health(slot.local, cache))
