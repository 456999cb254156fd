"""Git, run without blocking the event loop and without the user's own git settings."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

ZERO = "0" * 40


class GitFailed(Exception):
    pass


def environment(author: str = "localhub") -> dict[str, str]:
    identity = {"NAME": author, "EMAIL": f"{author}@example.invalid"}
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
        **{f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in identity.items()},
    }


def settings(*pairs: tuple[str, str]) -> dict[str, str]:
    """Git settings as environment variables, which keeps tokens off the command line."""
    env = {"GIT_CONFIG_COUNT": str(len(pairs))}
    for index, (key, value) in enumerate(pairs):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env


async def git(folder: Path, *args: str | Path, env: Mapping[str, str] | None = None) -> str:
    process = await asyncio.create_subprocess_exec(
        "git", *args, cwd=folder, env={**environment(), **(env or {})},
        stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.PIPE,
    )  # fmt: skip
    out, err = await process.communicate()
    if process.returncode:
        raise GitFailed(f"git {args[0]}: {(err or out).decode(errors='replace').strip()}")
    return out.decode(errors="replace").strip()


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
    """A bare repository. Refs and commits are remembered, so that reading them starts no process."""

    path: Path
    refs: dict[str, str] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    _commits: dict[str, Commit] = field(default_factory=dict)

    async def run(self, *args: str | Path, author: str = "localhub") -> str:
        return await git(self.path, *args, env=environment(author))

    async def create(self, source: Path | None) -> str:
        """Start empty, from a repository's branches or from a folder's files; gives the default branch."""
        self.path.mkdir(parents=True)
        if source and ((source / ".git").exists() or (source / "HEAD").is_file()):
            await self.run("clone", "-q", "--bare", "--template=", source, ".")
            if await self.run("branch", "--show-current") == "":
                await self.run("update-ref", "refs/heads/main", "HEAD")
                await self.run("symbolic-ref", "HEAD", "refs/heads/main")
        else:
            await self.run("init", "-q", "--bare", "--template=", "-b", "main")
            if source:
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

    async def log(self, *revisions: str) -> list[Commit]:
        """Oldest first."""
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
            return (await self.log("-1", "--end-of-options", f"{sha}^{{commit}}"))[0]
        except GitFailed:
            return None

    async def count(self, base: str, head: str) -> int:
        return int(await self.run("rev-list", "--count", f"{base}..{head}"))

    async def merge(self, base: str, head: str, message: str, author: str, *, squash: bool = False) -> str:
        """A new commit on no branch. Raises GitFailed on a conflict."""
        tree = await self.run("merge-tree", "--write-tree", base, head)
        parents = ["-p", base] if squash else ["-p", base, "-p", head]
        return await self.run("commit-tree", tree, *parents, "-m", message, author=author)
