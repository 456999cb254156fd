"""Fetching one commit into a folder, through a warm mirror.

The folder gets a repository of its own, with that commit alone. git never runs there once a job has.
"""

import base64
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from kernelgate.errors import GitError
from kernelgate.git.environment import NO_USER_CONFIG, config_variables, token_config
from kernelgate.git.repository import Repository
from kernelgate.model.protocol import CloneSource
from kernelgate_runner.environments.workdir import folder_name, locked, remove_tree

_GIT_SECONDS = 3600
_SUBMODULES = 200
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


def submodule_url(parent: str, written: str) -> str | None:
    """Return a submodule's URL if it is on its parent's host. The token may go nowhere else."""
    home = urlsplit(parent)
    origin = f"{home.scheme}://{home.netloc}/"
    if written.startswith(("./", "../")):
        written = urljoin(parent.rstrip("/") + "/", written)
    for start in (origin, f"git@{home.hostname}:", f"ssh://git@{home.hostname}/"):
        path = written.removeprefix(start).rstrip("/")
        if written.startswith(start) and re.fullmatch(r"\w[\w.-]*/(?!\.+$)[\w.-]+", path):
            return origin + path
    return None


async def _git(folder: Path, *args: str, stdin: bytes = b"") -> str:
    """Run a git command that uses no network, ignoring the operator's config and enclosing repositories."""
    env = config_variables(_ALWAYS) | NO_USER_CONFIG | {"GIT_CEILING_DIRECTORIES": str(folder.parent)}
    git = Repository(folder, env, isolated=True)
    return await git.run_async(*args, stdin=stdin, timeout=_GIT_SECONDS)


async def _init(folder: Path, sha: str, *options: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    await _git(
        folder, "init", "-q", "--template=", f"--object-format=sha{1 if len(sha) == 40 else 256}", *options
    )


@dataclass(frozen=True)
class Mirror:
    source: CloneSource
    url: str
    folder: Path
    """The folder that holds the mirrors of all repositories."""

    @property
    def path(self) -> Path:
        # By the job's repository too: naming another project as a submodule must not open that one's mirror.
        return self.folder / folder_name(self.source.repository, self.url)

    async def check_out(self, sha: str, root: Path, *, merged: bool = False) -> None:
        """Check out a commit, or with `merged` the source's test merge of it.

        After a failure it tries a new mirror, and keeps that one if it works: the old one was damaged.
        """
        async with locked(self.path.with_suffix(".lock")):
            try:
                await self._check_out(sha, root, merged)
            except GitError:
                fresh = replace(self, folder=self.path.with_suffix(".new"))
                try:
                    await remove_tree(root)
                    await remove_tree(fresh.folder)
                    await fresh._check_out(sha, root, merged)
                    await remove_tree(self.path)
                    fresh.path.rename(self.path)
                finally:
                    await remove_tree(fresh.folder)

    async def collect_garbage(self) -> None:
        """Let git drop old commits, when enough have gathered."""
        if self.path.exists():
            async with locked(self.path.with_suffix(".lock")):
                with suppress(GitError):
                    await _git(self.path, "-c", "gc.pruneExpire=now", "gc", "--auto", "--quiet")

    async def _check_out(self, sha: str, root: Path, merged: bool) -> None:
        await _init(root, sha)
        await self._bring(sha)
        if merged and self.source.merge and self.source.base:
            await self._bring(self.source.base)
            await _git(self.path, "unpack-objects", "-q", stdin=base64.b64decode(self.source.merge.pack))
            sha = self.source.merge.commit
        pack = str(root / ".git/objects/pack/pack")
        await _git(self.path, "pack-objects", "-q", "--revs", "--window=0", pack, stdin=f"{sha}\n".encode())
        (root / ".git/shallow").write_text(f"{sha}\n")
        await _git(root, "checkout", "-q", "--detach", sha)
        # git leaves out a file whose object it cannot read, and may still exit with 0.
        if lacking := await _git(root, "ls-files", "--deleted"):
            raise GitError(f"git could not write {lacking.splitlines()[0]}")
        if (root / ".git/HEAD").read_text().strip() != sha:
            raise GitError(f"{sha} is not a commit")

    async def _bring(self, sha: str) -> None:
        # Sixteen recent commits keep a ref, so that a fetch brings only what differs from them.
        ref = f"refs/recent/{sha[0]}"
        if not self.path.exists():
            await _init(self.path, sha, "--bare")
        if (await _git(self.path, "for-each-ref", "--format=%(objectname)", ref)).strip() != sha:
            await self._fetch(f"+{sha}:{ref}")

    async def _fetch(self, refspec: str) -> None:
        config = config_variables(_ALWAYS | _FETCHING | token_config(self.url, self.source.token))
        env = config | {"GIT_ALLOW_PROTOCOL": "http:https", "GIT_ASKPASS": "", "GIT_DIR": str(self.path)}
        git = Repository(self.path, env, isolated=True)
        options = ("-q", "--depth=1", "--no-tags", "--no-recurse-submodules")
        try:
            await git.run_async("fetch", *options, "--", self.url, refspec, timeout=_GIT_SECONDS)
        except GitError as error:
            raise GitError(str(error).replace("git fetch", f"git fetch from {self.url}", 1)) from None


async def check_out_submodules(mirror: Mirror, root: Path) -> list[str]:
    """Check out submodules recursively, and return a note for each one that was left empty."""
    notes = []
    wanted = await _submodules(mirror.url, root)
    for count, (folder, sha, url) in enumerate(wanted):
        try:
            if count >= _SUBMODULES:
                raise GitError(f"a commit may have {_SUBMODULES} submodules; the rest are left empty too")
            if url is None:
                raise GitError("only submodules on the repository's own host are fetched")
            if folder.resolve() != folder:
                raise GitError("its path goes through a symlink")
            await replace(mirror, url=url).check_out(sha, folder)
            wanted += await _submodules(url, folder)
        except GitError as error:
            notes.append(f"submodule {folder.relative_to(root)} was left empty: {error}")
            if count >= _SUBMODULES:
                break
    return notes


async def _submodules(parent_url: str, root: Path) -> list[tuple[Path, str, str | None]]:
    if not os.path.lexists(root / ".gitmodules"):
        return []
    try:
        listing = await _git(root, "config", "--no-includes", "--blob", "HEAD:.gitmodules", "-z", "--list")
    except GitError:
        listing = ""
    config = dict(entry.partition("\n")[::2] for entry in listing.split("\0"))
    urls = {
        path: config.get(key.removesuffix("path") + "url", "")
        for key, path in config.items()
        if key.endswith(".path")
    }
    links = re.findall(r"(?:^|\0)160000 (\w+) 0\t([^\0]+)", await _git(root, "ls-files", "--stage", "-z"))
    return [(root / path, sha, submodule_url(parent_url, urls.get(path, ""))) for sha, path in links]
