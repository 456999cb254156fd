"""A suite's `setup`, which runs once for each content of its inputs.

It sees a copy of its inputs, and no other file of the repository, no device and no variant. So what it
leaves depends on its key alone, and can serve any commit that has that key.
"""

import asyncio
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from kernelgate import limits
from kernelgate.config.models import Setup
from kernelgate.errors import KernelgateError
from kernelgate.globs import path_matcher
from kernelgate_runner.environments.contained import read_inside
from kernelgate_runner.environments.errors import DoubtfulError, SuiteError
from kernelgate_runner.environments.network import lacked_network
from kernelgate_runner.environments.sandbox import Folders
from kernelgate_runner.environments.workdir import WorkDir, folder_name, remove_tree
from kernelgate_runner.processes.launcher import Finished, Launcher

VARIABLE = "KERNELGATE_ENV"
_IN_SANDBOX = Path("/kernelgate")
_KEPT = ("env", "data")
"""The environment, and XDG_DATA_HOME, where tools such as uv put the Python that it links to."""
_INPUT_BYTES = 512 * limits.MIB
_LOG_CHARACTERS = 20_000

Inputs = Mapping[str, tuple[bytes, bool]]
"""Each input's content, and whether it is executable, by its path."""


def read_inputs(setup: Setup, root: Path, paths: Iterable[str]) -> Inputs:
    """Read those of the checkout's `paths` that are inputs. A symlink stands for the file that it names."""
    found, left = {}, _INPUT_BYTES
    for path in sorted(filter(path_matcher(setup.inputs), paths)):
        if not os.path.lexists(root / path) or (root / path).is_dir():
            continue
        try:
            found[path] = (read_inside(root, Path(path), left), bool((root / path).stat().st_mode & 0o100))
        except KernelgateError as error:
            raise SuiteError(f"`setup` cannot have an input: {error}") from None
        left -= len(found[path][0])
    return found


def files_under(root: Path) -> Iterator[str]:
    """Yield the paths of a new checkout's files."""
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        yield from (os.path.normpath(f"{folder}/{name}"[len(str(root)) + 1 :]) for name in files)


def content_key(setup: Setup, inputs: Inputs) -> str:
    files = [(path, hashlib.sha256(content).hexdigest(), runs) for path, (content, runs) in inputs.items()]
    return hashlib.sha256(ascii((setup.run, files)).encode()).hexdigest()


@dataclass(frozen=True)
class Installed:
    """An environment in the cache."""

    entry: Path
    guarded: bool
    """Whether a sandbox keeps later steps from changing it."""

    @property
    def folder(self) -> Path:
        """The folder in which `setup` works."""
        return self.entry / "files"

    @property
    def seen(self) -> Path:
        """That folder, as a job's programs see it."""
        return _IN_SANDBOX if self.guarded else self.folder

    def shown_in(self, folders: Folders) -> Folders:
        """Return the folders with the environment, read-only."""
        kept = {self.folder / name: _IN_SANDBOX / name for name in _KEPT}
        return replace(folders, readable=(*folders.readable, *kept), moved={**folders.moved, **kept})

    def is_intact(self) -> bool:
        """Return whether its setup ended well, and nothing has changed it since."""
        seal = self.entry / "seal"
        return seal.exists() and seal.read_text() == self._stamp()

    def seal(self) -> None:
        (self.entry / "seal").write_text(self._stamp())

    def _stamp(self) -> str:
        if self.guarded:
            return "guarded"
        found = hashlib.sha256()
        for path in sorted(path for path in files_under(self.folder) if "__pycache__" not in path):
            status = os.lstat(f"{self.folder}/{path}")
            found.update(os.fsencode(f"{path} {status.st_size} {status.st_mtime_ns}\0"))
        return found.hexdigest()


@dataclass(frozen=True)
class Installer:
    work: WorkDir
    launcher: Callable[[Folders], Launcher]
    confined: bool
    no_network: str | None
    """Why `setup` has no network, if it has none."""
    seconds: float

    async def provide(
        self, setup: Setup, inputs: Inputs, key: str, scopes: Sequence[str], held: AsyncExitStack
    ) -> Installed:
        """Return the environment with this key from any of the scopes, or make it in the first."""
        own, *others = (folder_name("env", scope, key) for scope in scopes)
        for name in (*others, own):
            if name == own or (self.work.root / "caches" / name).exists():
                found = Installed(await held.enter_async_context(self.work.cache_entry(name)), self.confined)
                if await asyncio.to_thread(found.is_intact):
                    return found
        async with self.work.cache_entry(own, exclusive=True):
            if not await asyncio.to_thread(found.is_intact):
                await self._install(setup, inputs, found)
        return found

    async def _install(self, setup: Setup, inputs: Inputs, into: Installed) -> None:
        (into.entry / "seal").unlink(missing_ok=True)
        await remove_tree(into.folder)
        for name in (*_KEPT, "inputs"):
            (into.folder / name).mkdir(parents=True)
        try:
            done = await self._run(setup, inputs, into)
            if done.exit_code:
                raise self._failure(done, inputs)
            # What is mounted later must not be a link to a folder of this machine.
            if any((kept := into.folder / name).is_symlink() or not kept.is_dir() for name in _KEPT):
                raise SuiteError(f"The setup step must leave ${VARIABLE} and $XDG_DATA_HOME as folders")
            await remove_tree(into.folder / "inputs")
            await asyncio.to_thread(into.seal)
        except BaseException:
            await remove_tree(into.folder)
            raise

    async def _run(self, setup: Setup, inputs: Inputs, into: Installed) -> Finished:
        source = into.folder / "inputs"
        for path, (content, executable) in inputs.items():
            (source / path).parent.mkdir(parents=True, exist_ok=True)
            (source / path).write_bytes(content)
            (source / path).chmod(0o755 if executable else 0o644)
        env = {VARIABLE: str(into.seen / "env"), "XDG_DATA_HOME": str(into.seen / "data")}
        async with self.work.temporary() as home:
            # The folder above the environment is mounted, since some installers remove theirs first.
            folders = Folders(
                home=home, cache=home, writable=(into.folder,), moved={into.folder: _IN_SANDBOX}
            )
            argv = ["sh", "-ec", setup.run]
            return await self.launcher(folders).run(argv, cwd=source, env=env, timeout=self.seconds)

    def _failure(self, done: Finished, inputs: Inputs) -> SuiteError:
        seen = ", ".join(list(inputs)[:20]) or "none"
        log = f"{done.output[-_LOG_CHARACTERS:]}\nThe only files that `setup` sees are its `inputs`: {seen}"
        if done.timed_out:
            summary = f"The setup step did not finish in {self.seconds:g} s (`build_timeout`)"
            return SuiteError(summary, log, in_code=False)
        if lacked_network(done.output):
            why = self.no_network or "a server did not answer"
            return SuiteError(f"The setup step failed for want of the network: {why}", log, in_code=False)
        lines = [line.strip() for line in done.output.splitlines() if line.strip()]
        errors = [line for line in lines if line.lower().startswith(("error", "fatal"))]
        cause = (errors or lines or [f"it exited with {done.exit_code}"])[-1][:300]
        # A quiet tool does not say that it could not connect.
        maybe = f" (it had no network: {self.no_network})" if self.no_network else ""
        return DoubtfulError(f"The setup step failed: {cause}{maybe}", log)
