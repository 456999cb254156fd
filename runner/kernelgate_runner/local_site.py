"""Running a job on this machine, as the user and without a sandbox."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from kernelgate.config.models import DeviceRule
from kernelgate.errors import KernelgateError
from kernelgate.features import satisfies
from kernelgate.trees import Tree
from kernelgate_runner.devices import sickness
from kernelgate_runner.process import Launcher
from kernelgate_runner.site import Checkout, LocalDevice, Side


def pick_device(rule: DeviceRule, devices: Sequence[LocalDevice]) -> LocalDevice | None:
    """The first device that satisfies the rule, and never another."""
    return next((local for local in devices if satisfies(local.device.features, rule.match)), None)


@dataclass
class LocalSite:
    device: LocalDevice
    sides: dict[Side, Path | Tree | None]
    folder: Path
    last_sickness: str | None = None
    _checkouts: dict[Side, Checkout] = field(default_factory=dict)

    async def checkout(self, side: Side) -> Checkout:
        if side not in self._checkouts:
            source = self.sides[side]
            if source is None:
                raise KernelgateError("there is no merge base; pass --base REV")
            scratch = self.folder / side / "scratch"
            scratch.mkdir(parents=True, exist_ok=True)
            root = source if isinstance(source, Path) else _export(source, self.folder / side)
            self._checkouts[side] = Checkout(root, scratch, Launcher())
        return self._checkouts[side]

    async def sickness(self) -> str | None:
        scratch = self.folder / "health"
        scratch.mkdir(exist_ok=True)
        self.last_sickness = await sickness(self.device, Launcher(), scratch)
        return self.last_sickness


@contextmanager
def local_site(device: LocalDevice, head: Path | Tree, base: Tree | None = None) -> Iterator[LocalSite]:
    """A folder is used in place. A tree is exported on first use, to a scratch copy that may be edited."""
    with tempfile.TemporaryDirectory(prefix="kernelgate-", ignore_cleanup_errors=True) as folder:
        yield LocalSite(device, {"head": head, "base": base}, Path(folder).resolve())


def _export(tree: Tree, folder: Path) -> Path:
    """Not `git archive`, which leaves out what is marked `export-ignore`."""
    root = folder / "source"
    root.mkdir(exist_ok=True)
    env = {**tree.repository.env, "GIT_INDEX_FILE": str(folder / "index"), "GIT_WORK_TREE": str(root)}
    git = replace(tree.repository, env=env)
    git.run("-c", "core.sparseCheckout=false", "read-tree", tree.revision)
    git.run("checkout-index", "--all", "--force")
    return root
