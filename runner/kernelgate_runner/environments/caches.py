"""The caches of one side of a job. It writes only its own scope's, and may read its base branch's."""

import asyncio
import subprocess
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from kernelgate.model.files import CacheScope
from kernelgate.model.protocol import CloneSource
from kernelgate_runner.environments.workdir import WorkDir, folder_name


@dataclass(frozen=True)
class ScopedCaches:
    work: WorkDir
    source: CloneSource
    scope: CacheScope | None
    folder: Path
    """The job's own, which holds the caches of a job that has no scope."""
    held: AsyncExitStack
    """Keeps the entries from being trimmed until the job ends."""

    @property
    def is_branch(self) -> bool:
        return self.scope is not None and self.scope.branch is None

    async def own(self, what: str) -> Path:
        if self.scope:
            return await self._entry(what, self.scope.own)
        (self.folder / what).mkdir(parents=True, exist_ok=True)
        return self.folder / what

    async def of_branch(self, what: str) -> Path | None:
        """Return the base branch's cache, which the job must not be able to write."""
        return await self._entry(what, self.scope.branch) if self.scope and self.scope.branch else None

    async def seeded(self, what: str) -> Path:
        """Return a cache for the job's tests, which begins as a copy of the base branch's."""
        own = self.work.cache(self._name(what, self.scope.own)) if self.scope else await self.own(what)
        branch = await self.of_branch(what)
        if branch and not any(own.iterdir()) and any(branch.iterdir()):
            # Into a folder that no job sees, since another job of this scope could put links in the way.
            async with self.work.temporary() as folder:
                command = ["cp", "-a", "--reflink=auto", "--", str(branch), str(folder / what)]
                copied = await asyncio.to_thread(subprocess.run, command, capture_output=True)
                for entry in (folder / what).iterdir() if copied.returncode == 0 else ():
                    with suppress(OSError):
                        entry.rename(own / entry.name)
        return own

    async def _entry(self, what: str, scope: str) -> Path:
        return await self.held.enter_async_context(self.work.cache_entry(self._name(what, scope)))

    def _name(self, what: str, scope: str) -> str:
        return folder_name(f"{what}-{self.source.repository}", self.source.clone_url, scope)
