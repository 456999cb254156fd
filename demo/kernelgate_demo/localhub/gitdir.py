"""The local GitHub's bare repositories."""

import asyncio
import os
from dataclasses import dataclass, field
from pathlib import Path

from kernelgate.errors import GitError
from kernelgate.git.environment import NO_USER_CONFIG
from kernelgate.git.repository import Repository

ZERO = "0" * 40


async def git(
    folder: Path, *args: str | Path, stdin: bytes = b"", author: str = "localhub", **env: str
) -> str:
    """Run git without the user's settings or proxy, and return its output."""
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": author, f"GIT_{role}_EMAIL": f"{author}@example.invalid"}
    env |= {**NO_USER_CONFIG, "HOME": os.devnull, "XDG_CONFIG_HOME": os.devnull, "no_proxy": "*"}
    return await Repository(folder, env, isolated=True).run_async(*args, stdin=stdin)


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    parents: str
    name: str
    email: str
    date: str
    message: str


@dataclass
class GitDir:
    """A bare repository. Refs and commits are cached, so that reading them starts no process."""

    path: Path
    refs: dict[str, str] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    _commits: dict[str, Commit] = field(default_factory=dict)
    _ranges: dict[tuple[str, str], list[Commit]] = field(default_factory=dict)

    async def run(self, *args: str | Path, author: str = "localhub") -> str:
        return (await git(self.path, *args, author=author)).strip()

    async def create(self, source: Path | None) -> str:
        """Create it empty, or from a repository's branches or a folder's files. Return its branch."""
        self.path.mkdir(parents=True)
        if source and ((source / ".git").exists() or (source / "HEAD").is_file()):
            await self.run("clone", "-q", "--bare", "--template=", source, ".")
            if await self.run("branch", "--show-current") == "":
                await self.run("update-ref", "refs/heads/main", "HEAD")
                await self.run("symbolic-ref", "HEAD", "refs/heads/main")
        else:
            await self.run("init", "-q", "--bare", "--template=", "-b", "main")
            if source is None:
                return "main"
            await self.run("--work-tree", source, "add", "-A")
            await self.run("--work-tree", source, "commit", "-q", "--allow-empty", "-m", "First commit")
        self.refs = await self.read_refs()
        return await self.run("branch", "--show-current")

    async def read_refs(self) -> dict[str, str]:
        listing = await self.run(
            "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags"
        )
        return dict(line.split(" ") for line in listing.splitlines())

    def branch(self, name: str) -> str | None:
        return self.refs.get(f"refs/heads/{name}")

    async def _log(self, *revisions: str) -> list[Commit]:
        form = "--format=%H%n%T%n%P%n%an%n%ae%n%cI%n%B"
        listing = await self.run("log", "-z", "--reverse", form, *revisions, "--")
        commits = [Commit(*entry.removesuffix("\n").split("\n", 6)) for entry in listing.split("\0") if entry]
        self._commits |= {commit.sha: commit for commit in commits}
        return commits

    async def commit(self, revision: str) -> Commit | None:
        sha = self.branch(revision.removeprefix("heads/")) or self.refs.get(revision, revision)
        if sha in self._commits:
            return self._commits[sha]
        try:
            return (await self._log("-1", "--end-of-options", f"{sha}^{{commit}}"))[0]
        except GitError:
            return None

    async def between(self, base: str, head: str) -> list[Commit]:
        """Return the commits that `head` has and `base` lacks, oldest first. Both must be SHAs."""
        if base != head and (base, head) not in self._ranges:
            self._ranges[base, head] = await self._log(f"{base}..{head}")
        return self._ranges.get((base, head), [])

    async def merge(self, base: str, head: str, message: str, author: str, *, squash: bool = False) -> str:
        """Create a merge commit on no branch, and return its SHA. Raise GitError on a conflict."""
        tree = await self.run("merge-tree", "--write-tree", base, head)
        parents = ["-p", base] if squash else ["-p", base, "-p", head]
        return await self.run("commit-tree", tree, *parents, "-m", message, author=author)
