"""Shallow, blob-filtered copies of repositories. They hold nothing that cannot be fetched again."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from cachetools import LRUCache

from kernelgate.errors import GitError
from kernelgate.git.environment import config_variables, token_config
from kernelgate.git.repository import Repository
from kernelgate_bot.github.app import App
from kernelgate_bot.store.rows import Repo

T = TypeVar("T")
R = TypeVar("R")

_PARSED_FILES = 400_000
_LIFETIME_SECONDS = 7 * 24 * 3600
_READERS = 3
"""Of one repository at a time: enough to get past a huge pull request, and to leave threads for others."""
_READY = "kernelgate-ready"


def _environment(repo: Repo, token: str) -> dict[str, str]:
    config = {"remote.origin.url": repo.clone_url, "core.hooksPath": os.devnull, "gc.autoDetach": "false"}
    return config_variables(config | token_config(repo.clone_url, token))


@contextmanager
def _locked(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with path.open("w") as lock:
        fcntl.flock(lock, mode)
        yield


def _in_use(folder: Path, mode: int) -> AbstractContextManager[None]:
    """Lock a mirror: shared among those who read or fetch, and exclusive to remove it."""
    return _locked(folder.with_suffix(".use"), mode)


def _missing(mirror: Repository, commits: Collection[str]) -> list[str]:
    return [sha for sha in set(commits) if not (mirror.path / "refs" / "fetched" / sha).exists()]


def _fetch(mirror: Repository, commits: Collection[str]) -> None:
    with _locked(mirror.path.with_suffix(".lock")):
        if not (mirror.path / _READY).exists():
            shutil.rmtree(mirror.path, ignore_errors=True)
            mirror.path.mkdir()
            mirror.run("init", "--quiet", "--bare", "--template=")
            (mirror.path / _READY).touch()
        if missing := _missing(mirror, commits):
            for left_by_a_kill in (*mirror.path.glob("*.lock"), *mirror.path.glob("refs/fetched/*.lock")):
                left_by_a_kill.unlink(missing_ok=True)
            specs = [f"+{sha}:refs/fetched/{sha}" for sha in missing]
            mirror.run(
                "fetch", "--quiet", "--no-tags", "--depth=1", "--filter=blob:limit=1m", "origin", *specs
            )


def _replace(mirror: Repository, commits: Collection[str]) -> None:
    """Fetch a new mirror beside one that may be damaged. If that fails too, the old one was not the cause."""
    with tempfile.TemporaryDirectory(dir=mirror.path.parent) as scratch:
        fresh = replace(mirror, path=Path(scratch, "fresh.git"))
        _fetch(fresh, commits)
        with _in_use(mirror.path, fcntl.LOCK_EX):
            shutil.rmtree(mirror.path, ignore_errors=True)
            fresh.path.rename(mirror.path)
            mirror.cache.clear()


class _Parsed(LRUCache[Hashable, Any]):
    """What was parsed from one repository, which several threads share."""

    def __init__(self) -> None:
        super().__init__(_PARSED_FILES)
        self._lock = threading.RLock()

    def __getitem__(self, key: Hashable) -> Any:
        with self._lock:
            return super().__getitem__(key)

    def __setitem__(self, key: Hashable, value: Any) -> None:
        with self._lock:
            super().__setitem__(key, value)


class Mirrors:
    def __init__(self, folder: Path, app: App) -> None:
        self._folder = folder
        self._app = app
        self._fetching: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._reading: defaultdict[int, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_READERS))
        self._awaited: defaultdict[int, set[str]] = defaultdict(set)
        self._parsed: LRUCache[int, _Parsed] = LRUCache(8)

    async def read(
        self, repo: Repo, commits: Collection[str], work: Callable[[Repository], T], *, write: bool = False
    ) -> T:
        """Fetch the commits, then run `work` in a thread, beside other readers. With `write`, it may push."""
        try:
            return await self._attempt(await self._open(repo, write), repo, commits, work, together=True)
        except GitError:  # The cause may be the token, or a commit that another reader wanted.
            mirror = await self._open(repo, write, renew=True)
        try:
            return await self._attempt(mirror, repo, commits, work)
        except GitError:
            if write or not commits:
                raise
        await asyncio.to_thread(_replace, mirror, commits)
        return await self._attempt(mirror, repo, commits, work)

    async def _open(self, repo: Repo, write: bool, renew: bool = False) -> Repository:
        token = await (
            self._app.token(repo.installation_id, renew) if write else self._app.read_token(repo, renew)
        )
        host = hashlib.sha256(repo.clone_url.split("/")[2].encode()).hexdigest()[:8]
        folder = self._folder / f"{host}-{repo.id}.git"
        return Repository(folder, _environment(repo, token), self._parsed.setdefault(repo.id, _Parsed()))

    async def _attempt(
        self,
        mirror: Repository,
        repo: Repo,
        commits: Collection[str],
        work: Callable[[Repository], T],
        *,
        together: bool = False,
    ) -> T:
        def holding(wanted: Collection[str], then: Callable[[Repository], R]) -> R:
            with _in_use(mirror.path, fcntl.LOCK_SH):
                if _missing(mirror, wanted) or not (mirror.path / _READY).exists():
                    _fetch(mirror, wanted)
                return then(mirror)

        if together and _missing(mirror, commits):  # One fetch serves all who are waiting.
            self._awaited[repo.id].update(commits)
            async with self._fetching[repo.id]:
                await asyncio.to_thread(holding, self._awaited.pop(repo.id, ()), lambda _: None)
        async with self._reading[repo.id]:
            return await asyncio.to_thread(holding, commits, work)

    def discard_old(self) -> None:
        """Remove each mirror that is a week old, since mirrors only grow."""
        for ready in self._folder.glob(f"*.git/{_READY}"):
            if ready.stat().st_mtime < time.time() - _LIFETIME_SECONDS:
                with _in_use(ready.parent, fcntl.LOCK_EX):
                    shutil.rmtree(ready.parent, ignore_errors=True)
