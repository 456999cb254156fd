"""The environment of `kernelgate test` and `probe`: this machine, as the user, with no sandbox."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from kernelgate.config.models import Suite
from kernelgate.errors import GitError, KernelgateError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Tree
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.environments import redirect
from kernelgate_runner.environments.base import Checkout, Side
from kernelgate_runner.processes.launcher import Launcher, inherited_environment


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
    last_health_error: str | None = None
    _checkouts: dict[Side, Checkout] = field(default_factory=dict)

    async def checkout(self, side: Side) -> Checkout:
        if side not in self._checkouts:
            source = self.sides[side]
            if source is None:
                raise KernelgateError("there is no merge base; pass --base REV")
            scratch = self.folder / side / "scratch"
            scratch.mkdir(parents=True, exist_ok=True)
            if isinstance(source, Path) and self.own_build:
                root = self.folder / side / "source"
                _copy_work_tree(source, root)
                launcher = _BaseLauncher(source, root, root.with_name("redirect"))
                self._checkouts[side] = Checkout(root, scratch, launcher, source)
            elif isinstance(source, Path):
                self._checkouts[side] = Checkout(source, scratch, Launcher())
            else:
                self._checkouts[side] = self._exported(source, side, scratch)
        return self._checkouts[side]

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
    device: LocalDevice, head: Path | Tree, base: Tree | None = None, *, own_build: bool = False
) -> Iterator[LocalEnvironment]:
    """Open an environment. A folder is used in place, unless `own_build`; a tree gets a scratch copy."""
    with tempfile.TemporaryDirectory(prefix="kernelgate-", ignore_cleanup_errors=True) as folder:
        yield LocalEnvironment(device, {"head": head, "base": base}, Path(folder).resolve(), own_build)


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
            with suppress(GitError):  # That commit was never fetched; the build will say what it lacks.
                _export(Tree(Repository(tree.repository.path / path), entry.blob), root / path, index)
