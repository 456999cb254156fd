"""The runner's work folder, which several runner processes on one host may share.

mirrors/   a bare repository for each repository
caches/    a folder for each entry, which is trimmed as a whole; its mtime is its last use
jobs/      a folder for each runner process, holding its running jobs
locks/
"""

import asyncio
import fcntl
import hashlib
import logging
import os
import re
import subprocess
import tempfile
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from kernelgate.errors import KernelgateError
from kernelgate_runner.processes.usage import current_usage

_LOCK_POLL_SECONDS = 0.05
_log = logging.getLogger(__name__)


def folder_name(label: str, *identity: str) -> str:
    """Return a readable, safe file name that differs for different arguments."""
    digest = hashlib.sha256("\0".join((label, *identity)).encode()).hexdigest()[:16]
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', label)[:60]}-{digest}"


@dataclass(frozen=True)
class WorkDir:
    root: Path
    own: Path
    """This process's part of `jobs/`."""

    def cache(self, *names: str) -> Path:
        """Return a cache for the running job's tests. It is held until the job ends, and then checked."""
        entry, usage = self.root / "caches" / names[0], current_usage()
        if self.is_spoiled(entry):  # Another job still holds it, so this one gets a cache that is not kept.
            self.spoil(entry := entry.with_name(uuid.uuid4().hex))
        while not (hold := try_lock(self.use_lock(entry), shared=True)):
            time.sleep(0.001)  # A trim holds it only for a rename.
        usage.holds.enter_context(hold)
        usage.holds.callback(mark_used, entry)
        usage.folders.add(entry)
        usage.caches.add(folder := entry.joinpath(*names[1:]))
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def spoil(self, folder: Path) -> None:
        """Have the next trim remove the cache entry that holds this folder."""
        self.spoiled_mark(self.root / folder.relative_to(self.root / "caches").parts[0]).touch()

    def is_spoiled(self, entry: Path) -> bool:
        return self.spoiled_mark(entry).exists()

    def spoiled_mark(self, entry: Path) -> Path:
        return self.lock_file(f"{entry.name}.spoiled")

    @asynccontextmanager
    async def cache_entry(self, name: str, *, exclusive: bool = False) -> AsyncIterator[Path]:
        """Hold the folder `caches/NAME`, which is made if missing, and keep it from being trimmed.

        Any number may hold an entry. `exclusive` also keeps out other exclusive holders, and may be asked
        for inside a plain hold, to fill the entry. Between holds, the entry may vanish as a whole.
        """
        folder = self.root / "caches" / name
        async with locked(self.use_lock(folder), shared=True), AsyncExitStack() as held:
            if exclusive:
                await held.enter_async_context(locked(self.write_lock(folder)))
            folder.mkdir(exist_ok=True)
            held.callback(mark_used, folder)
            mark_used(folder)
            current_usage().folders.add(folder)
            yield folder

    def use_lock(self, entry: Path) -> Path:
        return self.lock_file(f"{entry.name}.use")

    def write_lock(self, entry: Path) -> Path:
        return self.lock_file(f"{entry.name}.write")

    def lock_file(self, name: str) -> Path:
        return self.root / "locks" / name

    @asynccontextmanager
    async def temporary(self) -> AsyncIterator[Path]:
        folder = Path(tempfile.mkdtemp(prefix="", dir=self.own))
        current_usage().folders.add(folder)
        try:
            yield folder
        finally:
            await remove_tree(folder)


@asynccontextmanager
async def open_work_dir(path: Path) -> AsyncIterator[WorkDir]:
    """Open the work folder, and remove what killed runners left in it."""
    root = path.resolve()
    try:
        for name in ("mirrors", "caches", "jobs", "locks"):
            (root / name).mkdir(mode=0o700, parents=True, exist_ok=True)
        work = WorkDir(root, root / "jobs" / uuid.uuid4().hex[:8])
        work.lock_file(work.own.name).touch()
    except OSError as error:
        raise KernelgateError(
            f"cannot use the work folder {path}: {error.strerror}; set `work_dir`"
        ) from None
    async with locked(work.lock_file(work.own.name)):
        for other in list(work.own.parent.iterdir()):
            if re.fullmatch("[0-9a-f]{8}", other.name) and not is_locked(work.lock_file(other.name)):
                await _retire(work, other)
        work.own.mkdir()
        try:
            yield work
        finally:
            await _retire(work, work.own)


async def _retire(work: WorkDir, folder: Path) -> None:
    await remove_tree(folder)
    work.lock_file(folder.name).unlink(missing_ok=True)


async def remove_tree(folder: Path) -> None:
    """Remove a folder of any depth, even if a job made it read-only, and follow no symlink."""
    script = 'rm -rf -- "$1" 2>/dev/null || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }'
    command = ["/bin/sh", "-c", script, "sh", str(folder)]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, start_new_session=True)
    if done.returncode:
        _log.warning("cannot remove %s: %s", folder, done.stderr.decode(errors="replace")[:500])


def mark_used(entry: Path) -> None:
    with suppress(FileNotFoundError):
        os.utime(entry)


def try_lock(path: Path, *, shared: bool = False) -> IO[bytes] | None:
    """Take a lock, which lasts until the returned file is closed. Return None if it is held.

    Whoever holds a lock alone may delete its file.
    """
    with ExitStack() as opened:
        file = opened.enter_context(path.open("ab"))
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                opened.pop_all()
                return file
    return None


def is_locked(path: Path) -> bool:
    with try_lock(path) or nullcontext() as file:
        return file is None


@asynccontextmanager
async def locked(path: Path, *, shared: bool = False) -> AsyncIterator[None]:
    """Hold a lock against other tasks and processes. The kernel frees it if this process dies."""
    while not (file := try_lock(path, shared=shared)):
        await asyncio.sleep(_LOCK_POLL_SECONDS)
    with file:
        yield
