"""Running git against one repository."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Hashable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from kernelgate.errors import GitError


@dataclass(frozen=True)
class Repository:
    path: Path
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cache: MutableMapping[Hashable, Any] = field(default_factory=dict, repr=False)
    """What was parsed from blobs. The bot shares one between commits."""

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,), timeout: float = 1800) -> bytes:
        try:
            done = subprocess.run(
                self._command(args), input=stdin, capture_output=True, env=self._environment, timeout=timeout
            )
        except subprocess.TimeoutExpired:
            raise GitError(f"git {args[0]} did not finish in {timeout:g} s") from None
        if done.returncode not in ok:
            raise _failure(args, done.stderr)
        return done.stdout

    @contextmanager
    def stream(self, *args: str, stdin: bytes) -> Iterator[IO[bytes]]:
        """The output as it comes, so that git works while the caller does. Read it to its end."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(stdin)
            given.seek(0)
            with subprocess.Popen(
                self._command(args), stdin=given, stdout=subprocess.PIPE, stderr=errors, env=self._environment
            ) as process:
                assert process.stdout
                yield process.stdout
            if process.returncode:
                errors.seek(0)
                raise _failure(args, errors.read())

    def _command(self, args: tuple[str, ...]) -> list[str]:
        return ["git", "-C", str(self.path), *args]

    @property
    def _environment(self) -> dict[str, str]:
        return {**os.environ, "GIT_TERMINAL_PROMPT": "0", **self.env}

    def line(self, *args: str) -> str:
        return os.fsdecode(self.run(*args)).strip()

    def commit(self, revision: str) -> str:
        try:
            return self.line("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except GitError:
            raise GitError(f"{revision!r} names no commit in {self.path}; fetch it first") from None

    def merge_base(self, base: str, head: str) -> str:
        found = self.run("merge-base", self.commit(base), self.commit(head), ok=(0, 1)).decode().strip()
        if not found:
            raise GitError(f"{base} and {head} share no history here; in a shallow clone, fetch more of it")
        return found

    @property
    def has_work_tree(self) -> bool:
        return self.line("rev-parse", "--is-inside-work-tree") == "true"


def _failure(args: tuple[str, ...], stderr: bytes) -> GitError:
    return GitError(f"git {args[0]}: {stderr.decode(errors='replace').strip()}")


def open_repository(folder: Path) -> Repository:
    """The repository that holds `folder`, seen from its root."""
    repository = Repository(folder)
    root = "--show-toplevel" if repository.has_work_tree else "--absolute-git-dir"
    return Repository(Path(repository.line("rev-parse", root)))


@contextmanager
def snapshot_work_tree(repository: Repository) -> Iterator[tuple[Repository, str]]:
    """Store the work tree as a git tree, in a scratch object folder so that the repository is untouched."""
    objects, index = (
        repository.path / repository.line("rev-parse", "--git-path", n) for n in ("objects", "index")
    )
    with tempfile.TemporaryDirectory(prefix="kernelgate-") as scratch:
        if index.exists():
            shutil.copy2(index, f"{scratch}/index")
        overlay = replace(
            repository,
            env={
                **repository.env,
                "GIT_INDEX_FILE": f"{scratch}/index",
                "GIT_OBJECT_DIRECTORY": scratch,
                "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(objects),
            },
        )
        _notice_hidden_edits(overlay)
        overlay.run("-c", "core.sparseCheckout=false", "add", "--all")
        yield overlay, overlay.line("write-tree")


def _notice_hidden_edits(overlay: Repository) -> None:
    """Tests read any file that is there, even one marked assume-unchanged or skip-worktree."""
    rows = overlay.run("ls-files", "-v", "-z").split(b"\0")[:-1]
    marked = [(row[:1], row[2:]) for row in rows if row[:1] in b"hsS"]
    hidden = [path for tag, path in marked if tag == b"h" or (overlay.path / os.fsdecode(path)).exists()]
    for option in ("--no-assume-unchanged", "--no-skip-worktree") if hidden else ():
        overlay.run("update-index", option, "-z", "--stdin", stdin=b"\0".join(hidden))
