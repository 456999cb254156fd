"""The environment of `kernelgate test` and `probe`: this machine, as the user, with no sandbox."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from kernelgate.config.models import Suite
from kernelgate.errors import GitError, KernelgateError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Tree
from kernelgate.model.jobs import AnySpec
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.devices.nodes import gpu_nodes
from kernelgate_runner.environments import redirect
from kernelgate_runner.environments.base import Checkout, Side, suite_of
from kernelgate_runner.environments.images.naming import JobImages
from kernelgate_runner.environments.permits import Permits
from kernelgate_runner.environments.sandbox import Folders
from kernelgate_runner.environments.setup import files_under
from kernelgate_runner.environments.space import trim
from kernelgate_runner.environments.toolsets import Toolsets, with_own_python
from kernelgate_runner.environments.workdir import WorkDir, open_work_dir
from kernelgate_runner.processes.launcher import Launcher, inherited_environment
from kernelgate_runner.settings import RunnerSettings, SandboxSettings


def needs_own_build(suite: Suite | None) -> bool:
    """Return whether a build in the work tree could mix this suite's variants, or one with the user's."""
    if suite is None or not (suite.configure or suite.build):
        return False
    return len(suite.variants) > 1 or any(each.env or each.features for each in suite.variants.values())


class _BaseLauncher(Launcher):
    """A launcher that redirects the user's paths from the work tree to an exported tree."""

    def __init__(self, work_tree: Path, base: Path, folder: Path) -> None:
        self._redirect, self._folder = redirect.Redirect(work_tree.resolve(), base), folder
        folder.mkdir()
        shutil.copy(redirect.__file__, folder / "sitecustomize.py")
        (folder / "work-tree").symlink_to(work_tree.resolve())
        (folder / "base").symlink_to(base)

    def command(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> tuple[Sequence[str], Mapping[str, str]]:
        inherited = inherited_environment()
        whole = {name: ":".join(map(self._redirect.moved, v.split(":"))) for name, v in inherited.items()}
        whole |= env
        search = ":".join(filter(None, (str(self._folder), whole.get("PYTHONPATH"))))
        return argv, {**whole, "PYTHONPATH": search, "KERNELGATE_REDIRECT": str(self._folder)}


@dataclass
class LocalEnvironment:
    device: LocalDevice
    sides: dict[Side, Path | Tree | None]
    folder: Path
    own_build: bool = False
    """Whether a work tree is copied instead of used in place."""
    suites: Mapping[Side, Suite | None] = field(default_factory=dict)
    images: JobImages = field(default_factory=lambda: JobImages(None, bool(shutil.which("bwrap"))))
    held: AsyncExitStack = field(default_factory=AsyncExitStack)
    """Keeps the job's images and environments in the cache until it is closed."""
    last_health_error: str | None = None
    _checkouts: dict[Side, Checkout] = field(default_factory=dict)

    async def checkout(self, side: Side, *, early: bool = False) -> Checkout:
        if side not in self._checkouts:
            self._checkouts[side] = await self._equipped(self._plain(side), side)
        return self._checkouts[side]

    def _plain(self, side: Side) -> Checkout:
        source = self.sides[side]
        if source is None:
            raise KernelgateError("there is no merge base; pass --base REV")
        scratch = self.folder / side / "scratch"
        scratch.mkdir(parents=True, exist_ok=True)
        if not isinstance(source, Path):
            return self._exported(source, side, scratch)
        if not self.own_build:
            return Checkout(source, scratch, Launcher())
        root = self.folder / side / "source"
        _copy_work_tree(source, root)
        return Checkout(root, scratch, _BaseLauncher(source, root, root.with_name("redirect")), source)

    async def _equipped(self, checkout: Checkout, side: Side) -> Checkout:
        """Add the suite's tools. The user has the network and any registry, and a cache of their own."""
        suite, root = self.suites.get(side), checkout.root
        if not (suite and (suite.setup or suite.image)):
            return with_own_python(checkout, suite)
        settings = RunnerSettings(sandbox=SandboxSettings(network=True))
        work = await self.held.enter_async_context(open_work_dir(settings.work_dir.with_name("local")))
        self.held.push_async_callback(_trim_daily, work, settings)
        toolsets = Toolsets(
            settings, work, Permits("", ["local"], None), lambda *_: Launcher(), self.images, self.held
        )
        home = self.folder / side / "home"
        home.mkdir(exist_ok=True)
        # The device's variables were made for a machine that shows every card.
        readable = (*self.device.paths, *gpu_nodes())
        folders = Folders(home=home, cache=home, writable=(root, checkout.scratch), readable=readable)
        files = _work_tree_files if root == self.sides[side] else files_under
        return await toolsets.equip(checkout, suite, folders, self.device, lambda: files(root))

    def _exported(self, tree: Tree, side: Side, scratch: Path) -> Checkout:
        root = self.folder / side / "source"
        _export(tree, root, self.folder / side / "index")
        work_tree = tree.repository.path if tree.repository.has_work_tree else None
        if work_tree and self.sides["base"]:
            return Checkout(
                root, scratch, _BaseLauncher(work_tree, root, root.with_name("redirect")), work_tree
            )
        return Checkout(root, scratch, Launcher(), work_tree)

    async def check_health(self) -> str | None:
        scratch = self.folder / "health"
        scratch.mkdir(exist_ok=True)
        self.last_health_error = await self.device.check_health(Launcher(), scratch)
        return self.last_health_error


@contextmanager
def local_environment(
    device: LocalDevice,
    head: Path | Tree,
    base: Tree | None = None,
    *,
    own_build: bool = False,
    spec: AnySpec | None = None,
) -> Iterator[LocalEnvironment]:
    """Open an environment. A folder is used in place, unless `own_build`; a tree gets a scratch copy."""
    with tempfile.TemporaryDirectory(prefix="kernelgate-", ignore_cleanup_errors=True) as folder:
        sides: dict[Side, Path | Tree | None] = {"head": head, "base": base}
        suites = {side: suite_of(spec, side) for side in sides} if spec else {}
        yield LocalEnvironment(device, sides, Path(folder).resolve(), own_build, suites)


async def _trim_daily(work: WorkDir, settings: RunnerSettings) -> None:
    """Trim the cache, but not for every job, since that reads all of it."""
    mark = work.root / "trimmed"
    if not mark.exists() or time.time() - mark.stat().st_mtime > 24 * 3600:
        mark.touch()
        await trim(work, settings)


def _work_tree_files(root: Path) -> Iterator[str]:
    """Yield the paths of the files that git does not ignore, with those of submodules."""
    listed = Repository(root).run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in set(os.fsdecode(listed).split("\0")) - {""}:
        if (root / name / ".git").exists() and not (root / name).is_symlink():
            yield from (f"{name.rstrip('/')}/{path}" for path in _work_tree_files(root / name))
        else:
            yield name


def _copy_work_tree(source: Path, root: Path) -> None:
    """Copy the files that git does not ignore, with a repository of their own for builds that ask git."""
    git = Repository(source)
    git.run("clone", "--quiet", "--shared", "--no-checkout", str(source), str(root))
    Repository(root).run("reset", "--quiet")
    listed = git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in set(os.fsdecode(listed).split("\0")) - {""}:
        file, copy = source / name, root / name
        is_build = any((source / folder / "CMakeCache.txt").exists() for folder in Path(name).parents[:-1])
        if is_build or name == "CMakeCache.txt" or not os.path.lexists(file):
            continue  # A build folder that git does not ignore must stay behind too.
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.is_symlink() or file.is_file():
            shutil.copy2(file, copy, follow_symlinks=False)
        elif (file / ".git").exists():
            _copy_work_tree(file, copy)


def _export(tree: Tree, root: Path, index: Path) -> None:
    """Write the tree's files to `root`. `git archive` would leave out those marked `export-ignore`."""
    root.mkdir(parents=True, exist_ok=True)
    env = {**tree.repository.env, "GIT_INDEX_FILE": str(index), "GIT_WORK_TREE": str(root)}
    git = replace(tree.repository, env=env)
    git.run("-c", "core.sparseCheckout=false", "read-tree", tree.revision)
    git.run("checkout-index", "--all", "--force")
    for path, entry in tree.submodules.items():
        if (tree.repository.path / path / ".git").exists():
            with suppress(GitError):  # That commit was never fetched, which the command reports.
                _export(Tree(Repository(tree.repository.path / path), entry.blob), root / path, index)
