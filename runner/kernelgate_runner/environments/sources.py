"""Fetching what a commit only points to: its Git LFS files and its submodules."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kernelgate.errors import GitError
from kernelgate.git.submodules import MOST_SUBMODULES, Submodule, sibling_name, submodules, url_on
from kernelgate.model.protocol import SubmoduleToken
from kernelgate_runner.environments.checkout import Mirror, offline
from kernelgate_runner.environments.lfs import check_out_lfs_files

TokenFor = Callable[[str | None], Awaitable[SubmoduleToken]]
"""Asks the bot for a token with which to fetch the repository of that name, or else the job's own."""

_PRIVATE = (
    "A private submodule needs a private repository, the same installation of the App and, "
    "in an outsider's pull request, a base branch that names it."
)


@dataclass(frozen=True)
class Sources:
    mirror: Mirror
    """Of the job's own repository."""
    other_hosts: Sequence[str]
    submodule_mirrors: Path
    token_for: TokenFor

    @property
    def _hosts(self) -> tuple[str, ...]:
        return (self.mirror.url, *self.other_hosts)

    async def complete(self, root: Path) -> None:
        """Fetch the LFS files and submodules of the checkout at `root`, recursively, or raise GitError."""
        await check_out_lfs_files(self.mirror, root, self._hosts)
        wanted = await _submodules(self.mirror, root)
        for folder, submodule in wanted:
            if len(wanted) > MOST_SUBMODULES:
                raise GitError(f"a commit may have {MOST_SUBMODULES} submodules")
            try:
                wanted += await _submodules(await self._check_out(submodule, folder), folder)
            except GitError as error:
                raise GitError(f"cannot fetch the submodule {folder.relative_to(root)}: {error}") from None

    async def _check_out(self, submodule: Submodule, folder: Path) -> Mirror:
        url = url_on(self._hosts, submodule.url)
        if url is None:
            raise GitError("it is not on the repository's own host, or on one of the runner's `git_hosts`")
        if folder.resolve() != folder:
            raise GitError("its path goes through a symlink")
        mirror = replace(self.mirror, url=url, folder=self.submodule_mirrors)
        if name := sibling_name(self.mirror.url, url):
            answer = await self.token_for(name)
            source = mirror.source.model_copy(update={"token": answer.token})
            mirror = replace(mirror, source=source, granted=answer.granted)
        try:
            # The mirror may have the commit already, from a time when the repository was public.
            await mirror.contact("ls-remote", "--heads", "--", url, "HEAD")
        except GitError as error:
            raise GitError(f"{error}\n{_PRIVATE}" if name and not mirror.granted else str(error)) from None
        await mirror.check_out(submodule.commit, folder)
        await check_out_lfs_files(mirror, folder, self._hosts)
        return mirror


async def _submodules(mirror: Mirror, root: Path) -> list[tuple[Path, Submodule]]:
    if not (root / ".gitmodules").exists():
        return []
    git = offline(root)
    listed = await asyncio.to_thread(lambda: submodules(git, git.commit("HEAD"), mirror.url))
    return [(root / each.path, each) for each in listed]
