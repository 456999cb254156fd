"""What a runner started here would offer."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kernelgate.protocol import DeviceStatus
from kernelgate_runner.devices import find_devices
from kernelgate_runner.sandbox import sandbox_problem
from kernelgate_runner.settings import RunnerSettings
from kernelgate_runner.station import Host
from kernelgate_runner.workdir import open_work_dir


@dataclass(frozen=True)
class Survey:
    devices: tuple[DeviceStatus, ...]
    sandbox_problem: str | None


async def survey(settings: RunnerSettings) -> Survey:
    """Leaves the work folder alone: it may belong to the runner's user, and this may be root."""
    problem, found = await asyncio.gather(
        sandbox_problem(settings), asyncio.to_thread(find_devices, settings)
    )
    with TemporaryDirectory(prefix="kernelgate-") as folder:
        async with open_work_dir(Path(folder)) as work:
            host = Host(settings, work, sandboxed=not problem)
            health = await asyncio.gather(*map(host.sickness, found))
    statuses = (DeviceStatus(device=d.device, sickness=s) for d, s in zip(found, health, strict=True))
    return Survey(tuple(statuses), problem)
