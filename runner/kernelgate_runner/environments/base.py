"""What an environment gives a job: folders to work in, and a way to launch programs there."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Literal, Protocol

from kernelgate.config.models import Suite
from kernelgate.model.jobs import AnySpec, TestSpec
from kernelgate_runner.devices.base import LocalDevice as LocalDevice
from kernelgate_runner.environments.build_site import BuildSite
from kernelgate_runner.environments.images.naming import JobImages
from kernelgate_runner.environments.mounts import FIXED_ROOT
from kernelgate_runner.processes.launcher import Launcher

Side = Literal["head", "base"]


def suite_of(spec: AnySpec, side: Side) -> Suite | None:
    """Return the suite's definition on one side of a job."""
    return spec.suite if side == "head" else spec.base_suite if isinstance(spec, TestSpec) else None


@dataclass(frozen=True)
class Checkout:
    root: Path
    scratch: Path
    """A writable folder outside `root`, at the same path inside the sandbox."""
    launcher: Launcher
    work_tree: Path | None = None
    """The user's work tree, if `root` is a scratch copy of it and so lacks the ignored files."""
    pass_env: tuple[str, ...] = ()
    """The runner's variables that its operator wants every test to get."""
    python: str | None = None
    """The interpreter that `setup` or `image` provides."""
    toolset: str = ""
    """Differs for other contents of `setup` and `image`, so it belongs in the key of anything built here."""
    outside_image: Launcher | None = None
    """With `image`: a launcher for the same folders on this machine's own system."""
    setup_is_intact: Callable[[], bool] = lambda: True
    """Whether the cached environment is as `setup` left it. Only a sandbox can keep it so."""
    build_site: BuildSite | None = None
    """Where `configure` and `build` run, in a sandbox. Without one they run as tests do."""
    before_cleaning: Callable[[], Awaitable[None]] | None = None
    """Is awaited before the files that tests have made are removed."""

    def located(self, listing: bytes) -> bytes:
        """Return a tool's JSON with the paths that a build has recorded as this machine has them."""
        root = json.dumps(str(self.root))[1:-1].encode()
        return listing.replace(bytes(FIXED_ROOT), root) if self.build_site else listing

    def expanded(self, path: str) -> str:
        """Return a path from the config with the folder of `setup` in place of `$KERNELGATE_ENV`."""
        return Template(path).safe_substitute(self.launcher.defaults)


class Environment(Protocol):
    images: JobImages

    @property
    def device(self) -> LocalDevice: ...

    async def checkout(self, side: Side, *, early: bool = False) -> Checkout:
        """Return that side's checkout, made on first use. With `early`, the device may not be used yet.

        Raise KernelgateError if it cannot be fetched, and SuiteError if its `image` or `setup` fails.
        """

    async def check_health(self) -> str | None:
        """Run the device's health check, and return its error, if any."""
