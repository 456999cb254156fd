"""Run git against one repository."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Hashable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from kernelgate.errors import GitError


@dataclass(frozen=True)
class Repository:
    """A folder in which git commands run, and the environment that they get."""

    path: Path
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cache: MutableMapping[Hashable, Any] = field(default_factory=dict, repr=False)
    """What was parsed from blobs. The bot shares one between commits."""
    isolated: bool = False
    """Whether to drop this process's GIT_* variables, except the TLS ones. See also `NO_USER_CONFIG`."""

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,), timeout: float = 1800) -> bytes:
        """Run a git command and return its output. Raise GitError unless its exit code is in `ok`."""
        try:
            done = subprocess.run(
                self._command(args), input=stdin, capture_output=True, env=self._environment, timeout=timeout
            )
        except subprocess.TimeoutExpired:
            raise _timed_out(args, timeout) from None
        if done.returncode not in ok:
            raise _failure(args, done.stderr)
        return done.stdout

    async def run_async(self, *args: str | Path, stdin: bytes = b"", timeout: float = 1800) -> str:
        """Run a git command and return its output as text. Cancelling it kills git and git's children."""
        import asyncio  # Slow to import, and most commands never need it.

        pipe, words = subprocess.PIPE, tuple(map(str, args))
        start = asyncio.create_subprocess_exec(
            *self._command(words),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=self._environment,
            start_new_session=True,
        )
        starting = asyncio.ensure_future(start)
        try:
            async with asyncio.timeout(timeout):
                # Cancelled while it starts, asyncio would kill git alone and wait for git's children.
                process = await asyncio.shield(starting)
                output, errors = await process.communicate(stdin)
        except BaseException as error:
            process = await starting
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
            if isinstance(error, TimeoutError):
                raise _timed_out(words, timeout) from None
            raise
        if process.returncode:
            raise _failure(words, errors or output)
        return os.fsdecode(output)

    @contextmanager
    def stream(self, *args: str, stdin: bytes) -> Iterator[IO[bytes]]:
        """Yield a command's output as a stream, which the caller must read to its end."""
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
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not self.isolated or not name.startswith("GIT_") or name.startswith("GIT_SSL_")
        }
        return {**inherited, "GIT_TERMINAL_PROMPT": "0", **self.env}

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

    @cached_property
    def has_work_tree(self) -> bool:
        return self.line("rev-parse", "--is-inside-work-tree") == "true"


def _failure(args: tuple[str, ...], stderr: bytes) -> GitError:
    return GitError(f"git {args[0]}: {stderr.decode(errors='replace').strip()}")


def _timed_out(args: tuple[str, ...], timeout: float) -> GitError:
    return GitError(f"git {args[0]} did not finish in {timeout:g} s")


def open_repository(folder: Path) -> Repository:
    """Return the repository that holds `folder`, opened at its root."""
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
        _include_hidden_edits(overlay)
        overlay.run("-c", "core.sparseCheckout=false", "add", "--all")
        yield overlay, overlay.line("write-tree")


def _include_hidden_edits(overlay: Repository) -> None:
    """Clear the assume-unchanged and skip-worktree flags, since tests read those files too."""
    rows = overlay.run("ls-files", "-v", "-z").split(b"\0")[:-1]
    marked = [(row[:1], row[2:]) for row in rows if row[:1] in b"hsS"]
    hidden = [path for tag, path in marked if tag == b"h" or (overlay.path / os.fsdecode(path)).exists()]
    for option in ("--no-assume-unchanged", "--no-skip-worktree") if hidden else ():
        overlay.run("update-index", option, "-z", "--stdin", stdin=b"\0".join(hidden))
