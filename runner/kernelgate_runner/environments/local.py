"""The environment of `kernelgate test` and `probe`: this machine, as the user, with no sandbox."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from kernelgate.errors import GitError, KernelgateError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Tree
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.environments import redirect
from kernelgate_runner.environments.base import Checkout, Side
from kernelgate_runner.processes.launcher import Launcher, inherited_environment


class _BaseLauncher(Launcher):
    """A launcher that redirects the user's paths from the work tree to the merge base."""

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
    last_health_error: str | None = None
    _checkouts: dict[Side, Checkout] = field(default_factory=dict)

    async def checkout(self, side: Side) -> Checkout:
        if side not in self._checkouts:
            source = self.sides[side]
            if source is None:
                raise KernelgateError("there is no merge base; pass --base REV")
            scratch = self.folder / side / "scratch"
            scratch.mkdir(parents=True, exist_ok=True)
            if isinstance(source, Path):
                self._checkouts[side] = Checkout(source, scratch, Launcher())
            else:
                self._checkouts[side] = self._exported(source, side, scratch)
        return self._checkouts[side]

    def _exported(self, tree: Tree, side: Side, scratch: Path) -> Checkout:
        root = self.folder / side / "source"
        _export(tree, root, self.folder / side / "index")
        work_tree = tree.repository.path if tree.repository.has_work_tree else None
        if work_tree and side == "base":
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
    device: LocalDevice, head: Path | Tree, base: Tree | None = None
) -> Iterator[LocalEnvironment]:
    """Open an environment. A folder is used in place; a tree is exported on first use to a scratch copy."""
    with tempfile.TemporaryDirectory(prefix="kernelgate-", ignore_cleanup_errors=True) as folder:
        yield LocalEnvironment(device, {"head": head, "base": base}, Path(folder).resolve())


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
