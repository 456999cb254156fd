"""The runner's work folder, which several runner processes on one host may share.

mirrors/   a bare repository for each repository
caches/    compile caches of trusted jobs, and of health checks
jobs/      a folder for each runner process, holding its running jobs
locks/
"""

import asyncio
import fcntl
import hashlib
import logging
import re
import subprocess
import tempfile
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from kernelgate.errors import KernelgateError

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
        folder = self.root.joinpath("caches", *names)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def lock_file(self, name: str) -> Path:
        return self.root / "locks" / name

    @asynccontextmanager
    async def temporary(self) -> AsyncIterator[Path]:
        folder = Path(tempfile.mkdtemp(prefix="", dir=self.own))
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


def _take(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_locked(path: Path) -> bool:
    with path.open("ab") as file:
        return not _take(file)


@asynccontextmanager
async def locked(path: Path) -> AsyncIterator[None]:
    """Hold a lock against other tasks and processes. The kernel frees it if this process dies."""
    with path.open("ab") as file:
        while not _take(file):
            await asyncio.sleep(_LOCK_POLL_SECONDS)
        yield
