"""The devices and the sandbox that a runner started here would offer."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kernelgate.model.protocol import DeviceStatus
from kernelgate_runner.devices.discovery import all_devices
from kernelgate_runner.environments.sandbox import sandbox_problem
from kernelgate_runner.environments.sandboxed import Host
from kernelgate_runner.environments.workdir import open_work_dir
from kernelgate_runner.settings import RunnerSettings


@dataclass(frozen=True)
class Inventory:
    devices: tuple[DeviceStatus, ...]
    sandbox_problem: str | None


@asynccontextmanager
async def trial_host(settings: RunnerSettings, *, sandboxed: bool) -> AsyncIterator[Host]:
    """Open a host with a temporary work folder. This may run as root, so it stays out of the runner's."""
    with TemporaryDirectory(prefix="kernelgate-") as folder:
        async with open_work_dir(Path(folder)) as work:
            yield Host(settings, work, sandboxed)


async def take_inventory(settings: RunnerSettings) -> Inventory:
    """Find the devices and check their health."""
    problem, found = await asyncio.gather(sandbox_problem(settings), asyncio.to_thread(all_devices, settings))
    async with trial_host(settings, sandboxed=not problem) as host:
        health = await asyncio.gather(*(host.check_health(d if problem else d.in_sandbox()) for d in found))
    statuses = (DeviceStatus(device=d.device, sickness=s) for d, s in zip(found, health, strict=True))
    return Inventory(tuple(statuses), problem)
