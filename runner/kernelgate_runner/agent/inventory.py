"""The devices and the sandbox that a runner started here would offer."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kernelgate.model.protocol import DeviceStatus
from kernelgate_runner.devices.discovery import find_devices
from kernelgate_runner.environments.sandbox import sandbox_problem
from kernelgate_runner.environments.sandboxed import Host
from kernelgate_runner.environments.workdir import open_work_dir
from kernelgate_runner.settings import RunnerSettings


@dataclass(frozen=True)
class Inventory:
    devices: tuple[DeviceStatus, ...]
    sandbox_problem: str | None


async def take_inventory(settings: RunnerSettings) -> Inventory:
    """Find and check the devices. This may run as root, so it stays out of the runner's work folder."""
    problem, found = await asyncio.gather(
        sandbox_problem(settings), asyncio.to_thread(find_devices, settings)
    )
    with TemporaryDirectory(prefix="kernelgate-") as folder:
        async with open_work_dir(Path(folder)) as work:
            host = Host(settings, work, sandboxed=not problem)
            health = await asyncio.gather(*map(host.check_health, found))
    statuses = (DeviceStatus(device=d.device, sickness=s) for d, s in zip(found, health, strict=True))
    return Inventory(tuple(statuses), problem)
