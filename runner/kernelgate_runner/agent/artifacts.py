"""Keeping the files that a suite names as `artifacts`."""

import asyncio
import hashlib
import logging
import stat
from collections.abc import Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate.model.files import FileKind
from kernelgate_runner.agent.transfers import Transfers
from kernelgate_runner.environments.archives import printable, scan
from kernelgate_runner.environments.contained import read_inside

LEFT_OUT = "left-out.txt"
"""The artifact that names the files which were not kept."""
_NOTE_BYTES = 64 * 1024
_log = logging.getLogger(__name__)


class Artifacts:
    """A file that cannot be kept is named in LEFT_OUT, and has no bearing on the verdict."""

    def __init__(self, transfers: Transfers, root: Path, globs: Sequence[str], spool: Path) -> None:
        self._transfers, self._root, self._spool = transfers, root, spool
        self._wanted = GitIgnoreSpec.from_lines(f"/{glob}" for glob in globs)
        self._kept: set[tuple[str, bytes]] = set()
        self._left_out: dict[str, str] = {}
        self._room = limits.ARTIFACT_BYTES - _NOTE_BYTES

    async def collect(self) -> None:
        """Keep each matching file that is new, or that a rerun has changed."""
        try:
            found = await asyncio.to_thread(scan, self._root)
        except OSError as error:
            found, self._left_out["all"] = {}, f"a folder cannot be read: {error.strerror}"
        for name in sorted(self._wanted.match_files(filter(printable, found))):
            if not stat.S_ISDIR(found[name].mode):
                try:
                    await self._keep(name)
                except KernelgateError as error:
                    self._left_out[name] = str(error)

    async def _keep(self, name: str) -> None:
        content = read_inside(self._root, Path(name), limits.ARTIFACT_BYTES)
        if (version := (name, hashlib.sha256(content).digest())) in self._kept:
            return
        if len(self._kept) + 1 >= limits.ARTIFACTS_PER_JOB or len(content) > self._room:
            sizes = f"{limits.ARTIFACTS_PER_JOB} files of {limits.ARTIFACT_BYTES // limits.MIB} MiB in all"
            raise KernelgateError(f"a job keeps at most {sizes}")
        self._kept.add(version)
        self._room -= len(content)
        await self._send(name, content)

    async def finish(self) -> None:
        await self.collect()
        if note := "".join(f"{name}: {why}\n" for name, why in self._left_out.items()):
            try:
                await self._send(LEFT_OUT, note.encode(errors="replace")[:_NOTE_BYTES])
            except KernelgateError as error:
                _log.warning("artifacts were not kept: %s", error)

    async def _send(self, name: str, content: bytes) -> None:
        self._spool.write_bytes(content)
        await self._transfers.upload(FileKind.ARTIFACT, name, self._spool)
