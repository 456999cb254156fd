"""Shallow, blob-filtered copies of repositories. They hold nothing that cannot be fetched again."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from cachetools import LRUCache

from kernelgate.errors import GitError
from kernelgate.git.environment import config_variables, token_config
from kernelgate.git.repository import Repository
from kernelgate_bot.github.app import App
from kernelgate_bot.store.rows import Repo

T = TypeVar("T")

_PARSED_FILES = 400_000
_LIFETIME_SECONDS = 7 * 24 * 3600
_READY = "kernelgate-ready"


def _environment(repo: Repo, token: str) -> dict[str, str]:
    config = {"remote.origin.url": repo.clone_url, "core.hooksPath": os.devnull, "gc.autoDetach": "false"}
    return config_variables(config | token_config(repo.clone_url, token))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _fetch(mirror: Repository, commits: Collection[str]) -> None:
    if not (mirror.path / _READY).exists():
        shutil.rmtree(mirror.path, ignore_errors=True)
        mirror.path.mkdir()
        mirror.run("init", "--quiet", "--bare", "--template=")
        (mirror.path / _READY).touch()
    missing = [sha for sha in set(commits) if not (mirror.path / "refs" / "fetched" / sha).exists()]
    if missing:
        for left_by_a_kill in (*mirror.path.glob("*.lock"), *mirror.path.glob("refs/fetched/*.lock")):
            left_by_a_kill.unlink(missing_ok=True)
        specs = [f"+{sha}:refs/fetched/{sha}" for sha in missing]
        mirror.run("fetch", "--quiet", "--no-tags", "--depth=1", "--filter=blob:limit=1m", "origin", *specs)


class Mirrors:
    def __init__(self, folder: Path, app: App) -> None:
        self._folder = folder
        self._app = app
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._awaited: defaultdict[int, set[str]] = defaultdict(set)
        self._parsed: LRUCache[int, LRUCache[Hashable, Any]] = LRUCache(8)

    async def read(
        self, repo: Repo, commits: Collection[str], work: Callable[[Repository], T], *, write: bool = False
    ) -> T:
        """Fetch the commits, then run `work` in a thread. A repository serves one reader at a time.

        With `write`, `work` may push.
        """
        host = hashlib.sha256(repo.clone_url.split("/")[2].encode()).hexdigest()[:8]
        folder = self._folder / f"{host}-{repo.id}.git"
        cache = self._parsed.setdefault(repo.id, LRUCache(_PARSED_FILES))

        def fetch_and_work(token: str, wanted: Collection[str]) -> T:
            mirror = Repository(folder, _environment(repo, token), cache)
            with _locked(folder):
                _fetch(mirror, wanted)
                return work(mirror)

        async def token(renew: bool) -> str:
            return await (
                self._app.token(repo.installation_id, renew) if write else self._app.read_token(repo, renew)
            )

        self._awaited[repo.id].update(commits)
        async with self._turns[repo.id]:
            # One fetch serves all who are waiting. Should it fail, the cause may be another's commit.
            together = {*commits, *self._awaited.pop(repo.id, ())}
            try:
                return await asyncio.to_thread(fetch_and_work, await token(renew=False), together)
            except GitError:
                return await asyncio.to_thread(fetch_and_work, await token(renew=True), commits)

    def discard_old(self) -> None:
        """Mirrors only grow, so each is begun afresh after a week."""
        for ready in self._folder.glob(f"*.git/{_READY}"):
            if ready.stat().st_mtime < time.time() - _LIFETIME_SECONDS:
                with _locked(ready.parent):
                    shutil.rmtree(ready.parent, ignore_errors=True)
