"""Measuring the work folder, and trimming its caches and mirrors by age and size."""

import asyncio
import logging
import os
import stat
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from kernelgate_runner.environments.workdir import WorkDir, remove_tree, try_lock
from kernelgate_runner.settings import RunnerSettings

GIB = 1 << 30
_DAY = 24 * 3600
_FILE_BYTES = 4096
"""What a file counts for at least."""
_log = logging.getLogger(__name__)


def free_bytes(folder: Path) -> int:
    """Return a disk's free space, or less if a smaller share of its inodes is free."""
    status = os.statvfs(folder)
    free = status.f_bavail * status.f_frsize
    if not status.f_files:  # It has no fixed number of inodes.
        return free
    return min(free, status.f_blocks * status.f_frsize * status.f_favail // status.f_files)


def statuses(folder: Path) -> Iterator[os.stat_result]:
    """Yield the status of a folder and of all that can be read in it, following no link."""
    paths = [str(folder)]
    while paths:
        with suppress(OSError):
            status = os.lstat(path := paths.pop())
            yield status
            if stat.S_ISDIR(status.st_mode):
                paths += [entry.path for entry in os.scandir(path)]


def size(folder: Path, *, since: float = 0) -> int:
    """Return the bytes on disk of the files that were written at `since` or later."""
    sizes = {s.st_ino: max(s.st_blocks * 512, _FILE_BYTES) for s in statuses(folder) if s.st_ctime >= since}
    return sum(sizes.values())


@lru_cache(maxsize=4096)
def _size_at(entry: Path, _last_use: float) -> int:
    return size(entry)


async def shortage(work: WorkDir, settings: RunnerSettings) -> str | None:
    """Return why there is too little space for a job even after a trim, or None."""
    if free_bytes(work.root) < settings.min_free_gib * GIB:
        await trim(work, settings)
    if free_bytes(work.root) >= settings.min_free_gib * GIB:
        return None
    return f"the disk of `work_dir` has less than {settings.min_free_gib:g} GiB free (`min_free_gib`)"


async def trim(work: WorkDir, settings: RunnerSettings) -> None:
    """Remove the caches and mirrors that are too old, then the least recently used until the rest fit."""
    entries = await asyncio.to_thread(_entries, work)
    total, oldest = sum(size for *_, size in entries), time.time() - settings.cache_days * _DAY
    lacking = settings.min_free_gib * GIB - free_bytes(work.root)
    most = min(settings.cache_gib * GIB, total - lacking)
    # Those that must go anyway go first, so that they do not push the others out.
    unfit = {
        entry for _, entry, taken in entries if taken > settings.cache_gib * GIB or work.is_spoiled(entry)
    }
    for used, entry, taken in sorted(entries, key=lambda each: (each[1] not in unfit, each)):
        if (entry in unfit or used < oldest or total > most) and await discard(work, entry):
            total -= taken


def _entries(work: WorkDir) -> list[tuple[float, Path, int]]:
    """Return the last use, the path and the size of each cache entry and mirror."""
    found = []
    for entry in (*work.root.glob("caches/*"), *work.root.glob("mirrors/*")):
        with suppress(OSError):
            if entry.is_dir() and not (entry.parent.name == "mirrors" and entry.suffix):
                used = entry.stat().st_mtime
                found.append((used, entry, _size_at(entry, used)))
    return found


async def discard(work: WorkDir, entry: Path) -> bool:
    """Remove a cache entry or a mirror unless it is in use, and return whether it is gone."""
    lock = entry.with_suffix(".lock") if entry.parent.name == "mirrors" else work.use_lock(entry)
    trash = work.own / uuid.uuid4().hex
    try:
        if not (held := try_lock(lock)):
            return False
        with held:
            entry.chmod(0o700)  # Moving a folder needs the right to write to it.
            entry.rename(trash)  # In one step, so that nobody finds half of it.
            for file in (work.write_lock(entry), work.spoiled_mark(entry), lock):
                file.unlink(missing_ok=True)
    except OSError as error:
        _log.warning("cannot remove %s: %s", entry, error.strerror)
        return False
    await remove_tree(trash)
    _log.info("removed %s/%s", entry.parent.name, entry.name)
    return True
