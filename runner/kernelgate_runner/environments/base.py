"""Where a job runs. The agent provides fetched, sandboxed checkouts; `kernelgate test` the work tree."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from kernelgate.model.jobs import Device
from kernelgate_runner.processes.launcher import Launcher

Side = Literal["head", "base"]


@dataclass(frozen=True)
class LocalDevice:
    device: Device
    env: Mapping[str, str] = field(default_factory=dict)
    """Makes a process use this device and no other."""
    paths: tuple[Path, ...] = ()
    """Driver files outside the system's folders, which the sandbox must show."""
    health_command: str | None = None
    """For a device that the operator declared. OpenCL devices run a known-answer kernel."""
    reset_command: str | None = None
    hardware: str | None = None
    """Devices with the same value are one piece of hardware, reached through different drivers."""


@dataclass(frozen=True)
class Checkout:
    root: Path
    scratch: Path
    """A writable folder outside `root`, at the same path inside the sandbox."""
    launcher: Launcher
    work_tree: Path | None = None
    """For a scratch copy on a user's machine, which lacks what git ignores there."""


class Environment(Protocol):
    @property
    def device(self) -> LocalDevice: ...

    async def checkout(self, side: Side) -> Checkout:
        """Made on first use. Raises KernelgateError when it cannot be had."""

    async def check_health(self) -> str | None:
        """Run the device's health check, and say what is wrong."""
