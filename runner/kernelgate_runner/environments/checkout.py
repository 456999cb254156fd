"""Fetching one commit into a folder, through a warm mirror.

The folder gets a repository of its own, with that commit alone. git never runs there once a job has.
"""

import base64
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from kernelgate.errors import GitError
from kernelgate.git.environment import NO_USER_CONFIG, config_variables, token_config
from kernelgate.git.repository import Repository
from kernelgate.git.submodules import url_on
from kernelgate.model.protocol import CloneSource
from kernelgate_runner.environments.workdir import folder_name, locked, mark_used, remove_tree, try_lock

_GIT_SECONDS = 3600
_ALWAYS = {
    "checkout.workers": "0",
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "gc.autoDetach": "false",
}
_FETCHING = {
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "300",
    "maintenance.auto": "false",
    "gc.auto": "0",
}


def offline(folder: Path) -> Repository:
    """Open a folder for commands that use no network, without the operator's config or outer repositories."""
    env = config_variables(_ALWAYS) | NO_USER_CONFIG | {"GIT_CEILING_DIRECTORIES": str(folder.parent)}
    return Repository(folder, env, isolated=True)


async def _git(folder: Path, *args: str, stdin: bytes = b"") -> str:
    return await offline(folder).run_async(*args, stdin=stdin, timeout=_GIT_SECONDS)


async def init_repository(folder: Path, sha: str, *options: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    await _git(
        folder, "init", "-q", "--template=", f"--object-format=sha{1 if len(sha) == 40 else 256}", *options
    )


async def _write_files(sha: str, root: Path) -> None:
    (root / ".git/shallow").write_text(f"{sha}\n")
    await _git(root, "checkout", "-q", "--detach", sha)
    # git leaves out a file whose object it cannot read, and may still exit with 0.
    if lacking := await _git(root, "ls-files", "--deleted"):
        raise GitError(f"git could not write {lacking.splitlines()[0]}")
    if (root / ".git/HEAD").read_text().strip() != sha:
        raise GitError(f"{sha} is not a commit")


@dataclass(frozen=True)
class Mirror:
    source: CloneSource
    url: str
    folder: Path
    """The folder that holds the mirrors of all repositories."""
    granted: bool = False
    """`url` is another private repository, which the source's token was made to read."""

    @property
    def path(self) -> Path:
        # By the job's repository too: naming another project as a submodule must not open that one's mirror.
        # And by the grant, so that what was fetched with one is out of reach once the bot refuses it.
        return self.folder / folder_name(self.source.repository, self.url, *["granted"] * self.granted)

    async def check_out(self, sha: str, root: Path, *, merged: bool = False) -> None:
        """Check out a commit, or with `merged` the source's test merge of it.

        After a failure it tries a new mirror, and keeps that one if it works: the old one was damaged.
        """
        lock = self.path.with_suffix(".lock")
        try:
            await init_repository(root, sha)
            async with locked(lock):  # Only the copy needs the mirror, so shards write their files at once.
                commit = await self._copy(sha, root, merged)
            await _write_files(commit, root)
        except GitError:
            async with locked(lock):
                fresh = replace(self, folder=self.path.with_suffix(".new"))
                try:
                    await remove_tree(root)
                    await remove_tree(fresh.folder)
                    await init_repository(root, sha)
                    await _write_files(await fresh._copy(sha, root, merged), root)
                    await remove_tree(self.path)
                    fresh.path.rename(self.path)
                finally:
                    await remove_tree(fresh.folder)

    async def collect_garbage(self) -> None:
        """Let git drop old commits, when enough have gathered, unless another job is using the mirror."""
        if self.path.exists() and (lock := try_lock(self.path.with_suffix(".lock"))):
            with lock, suppress(GitError, OSError):  # It may just have been trimmed.
                await _git(self.path, "-c", "gc.pruneExpire=now", "gc", "--auto", "--quiet")

    async def _copy(self, sha: str, root: Path, merged: bool) -> str:
        """Give the repository at `root` the objects of one commit, and return that commit."""
        await self._bring(sha)
        if merged and self.source.merge and self.source.base:
            await self._bring(self.source.base)
            await _git(self.path, "unpack-objects", "-q", stdin=base64.b64decode(self.source.merge.pack))
            sha = self.source.merge.commit
        pack = str(root / ".git/objects/pack/pack")
        await _git(self.path, "pack-objects", "-q", "--revs", "--window=0", pack, stdin=f"{sha}\n".encode())
        mark_used(self.path)
        return sha

    async def _bring(self, sha: str) -> None:
        # Sixteen recent commits keep a ref, so that a fetch brings only what differs from them.
        ref = f"refs/recent/{sha[0]}"
        if not self.path.exists():
            await init_repository(self.path, sha, "--bare")
        if (await _git(self.path, "for-each-ref", "--format=%(objectname)", ref)).strip() != sha:
            options = ("-q", "--depth=1", "--no-tags", "--no-recurse-submodules")
            await self.contact("fetch", *options, "--", self.url, f"+{sha}:{ref}")

    async def contact(self, *args: str, config: Mapping[str, str] = {}) -> None:
        """Run a git command that talks to `url`. Only the job's own GitHub is told who is asking."""
        settings = _ALWAYS | _FETCHING | dict(config)
        env = {"GIT_ALLOW_PROTOCOL": "http:https", "GIT_ASKPASS": "", "GIT_DIR": str(self.path)}
        if url_on([self.source.clone_url], self.url):
            settings |= token_config(self.url, self.source.token)
        else:  # The operator's own logins would open private repositories to every job.
            env |= NO_USER_CONFIG | {"HOME": os.devnull, "NETRC": os.devnull}
        git = Repository(self.folder, config_variables(settings) | env, isolated=True)
        try:
            await git.run_async(*args, timeout=_GIT_SECONDS)
        except GitError as error:
            raise GitError(str(error).replace(":", f" from {self.url}:", 1)) from None
