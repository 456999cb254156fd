"""Trying each device as a job would get it, for `kernelgate doctor --devices`."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kernelgate_runner.agent.inventory import trial_host
from kernelgate_runner.devices.base import COMMAND_SECONDS, LocalDevice
from kernelgate_runner.devices.checks import DetectedDevice, KernelCheck
from kernelgate_runner.devices.discovery import all_devices
from kernelgate_runner.devices.launches import LaunchCounter
from kernelgate_runner.devices.nodes import gpu_nodes
from kernelgate_runner.environments.sandbox import Folders, sandbox_problem
from kernelgate_runner.environments.sandboxed import Host
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.settings import RunnerSettings

_PRINT_EXISTING = 'for path; do if test -e "$path"; then echo "$path"; fi; done'


class ApiTrial(NamedTuple):
    check: KernelCheck
    error: str | None
    launches: dict[str, int] | None


@dataclass(frozen=True)
class DeviceTrial:
    local: LocalDevice
    apis: tuple[ApiTrial, ...]
    error: str | None
    """Why the device is refused, or its health command's error."""
    visible_nodes: tuple[Path, ...]
    hidden_nodes: tuple[Path, ...]

    @property
    def foreign_nodes(self) -> tuple[Path, ...]:
        return tuple(node for node in self.visible_nodes if node not in self.local.paths)


async def try_devices(settings: RunnerSettings) -> tuple[list[DeviceTrial], str | None]:
    """Return a trial of each device, and why there is no sandbox, if there is none."""
    problem, found = await asyncio.gather(sandbox_problem(settings), asyncio.to_thread(all_devices, settings))
    async with trial_host(settings, sandboxed=not problem) as host:
        return [await _try(local if problem else local.in_sandbox(), host) for local in found], problem


async def _try(local: LocalDevice, host: Host) -> DeviceTrial:
    async with host.work.temporary() as scratch:
        launcher = host.launcher(Folders(home=scratch, cache=scratch, readable=local.paths))
        checks = local.checks if isinstance(local, DetectedDevice) and not local.refusal else ()
        apis = [await _try_api(check, local, launcher, scratch) for check in checks]
        error = None if checks else await local.check_health(launcher, scratch)
        nodes = gpu_nodes()
        argv = ["/bin/sh", "-c", _PRINT_EXISTING, "sh", *map(str, nodes)]
        listed = await launcher.run(argv, cwd=scratch, env={}, timeout=COMMAND_SECONDS)
    # A listing that failed proves no node hidden.
    visible = tuple(node for node in nodes if listed.exit_code or str(node) in listed.output.splitlines())
    return DeviceTrial(local, tuple(apis), error, visible, tuple(n for n in nodes if n not in visible))


async def _try_api(check: KernelCheck, local: LocalDevice, launcher: Launcher, scratch: Path) -> ApiTrial:
    with LaunchCounter(local) as counter:
        env = {**local.env, **counter.listen(scratch)}
        done = await launcher.run(check.argv, cwd=scratch, env=env, timeout=COMMAND_SECONDS)
        return ApiTrial(check, check.judge(done), counter.take())
