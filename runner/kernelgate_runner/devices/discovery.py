"""This machine's devices: those that the operator declares, and those that OpenCL shows."""

import asyncio
import logging
import os
import platform
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import Device
from kernelgate_runner.devices.opencl import discovery, health
from kernelgate_runner.environments.base import LocalDevice
from kernelgate_runner.processes.launcher import Finished, Launcher
from kernelgate_runner.settings import DeclaredDevice, DeviceOptions, RunnerSettings

UNKNOWN_VERSION = "unknown"
_COMMAND_SECONDS = 60
_RESET_SECONDS = 600
_log = logging.getLogger(__name__)


def find_devices(settings: RunnerSettings) -> list[LocalDevice]:
    return list(each_device(settings))


def each_device(settings: RunnerSettings) -> Iterator[LocalDevice]:
    """The declared ones first, then OpenCL's best. Looks no further than the caller reads."""
    for name, declared in settings.devices.items():
        yield _with_options(_declared(name, declared), declared, settings.features)
    if settings.opencl.enabled:
        with ThreadPoolExecutor(1) as thread:  # The caller's may be running an event loop.
            discovered = thread.submit(asyncio.run, discovery.discover(settings.opencl.icds)).result()
        for found in discovered:
            # A declared device of the same id stands in its place.
            if found.device.id not in settings.devices:
                options = settings.opencl.devices.get(found.device.id, DeviceOptions())
                hardware = "cpu" if "cpu" in found.device.features else None
                yield _with_options(replace(found, hardware=hardware), options, settings.features)


def chosen_devices(settings: RunnerSettings, ids: Sequence[str] = ()) -> list[LocalDevice]:
    """Those with these ids, or all. Raises KernelgateError unless there is one at least."""
    found: dict[str, LocalDevice] = {}
    for local in each_device(settings):
        found[local.device.id] = local
        if ids and found.keys() >= set(ids):
            break
    if not found:
        raise KernelgateError(
            "no device found: install an OpenCL driver, or declare `devices` in the runner's config"
        )
    if unknown := [name for name in ids if name not in found]:
        raise KernelgateError(f"no device has the id {unknown[0]!r}; this machine has {', '.join(found)}")
    if not ids:
        for name in settings.opencl.devices.keys() - found.keys():
            _log.warning(
                "the config's `opencl.devices` has %r, but this machine has %s", name, ", ".join(found)
            )
    return [local for name, local in found.items() if name in ids or not ids]


def found_again(local: LocalDevice, settings: RunnerSettings) -> LocalDevice:
    """The device as it is now. One that does not answer stays as it was, for the health check to judge."""
    name = local.device.id
    declared = {name: settings.devices[name]} if name in settings.devices else {}
    candidates = each_device(settings.model_copy(update={"devices": declared}))
    now = next((found for found in candidates if found.device.id == name), local)
    return local if now.device.driver_version == UNKNOWN_VERSION else now


async def sickness(device: LocalDevice, launcher: Launcher, scratch: Path) -> str | None:
    """Run the health check, and say what is wrong."""
    if device.health_command is None:
        return await health.sickness(device, launcher, scratch)
    command = ["/bin/sh", "-c", device.health_command]
    return _failure(
        "health", await launcher.run(command, cwd=scratch, env=device.env, timeout=_COMMAND_SECONDS)
    )


async def reset(device: LocalDevice) -> str | None:
    """Run the operator's reset command, if there is one, and say what went wrong."""
    if device.reset_command is None:
        return None
    command = ["/bin/sh", "-c", device.reset_command]
    env = {**device.env, "KERNELGATE_DEVICE": device.device.id}
    return _failure("reset", await Launcher().run(command, cwd=Path("/"), env=env, timeout=_RESET_SECONDS))


def _failure(kind: str, finished: Finished) -> str | None:
    if not finished.exit_code:
        return None
    how = "did not finish" if finished.timed_out else f"exited with {finished.exit_code}"
    return f"the {kind} command {how}: {finished.output.strip()[-500:]}".removesuffix(": ")


def _declared(name: str, declared: DeclaredDevice) -> LocalDevice:
    device = Device(
        id=name,
        name=declared.name or name,
        driver=declared.driver,
        driver_version=driver_version(declared),
        features=(declared.driver, platform.system().lower()),
    )
    return LocalDevice(device, env=declared.env, paths=declared.paths, health_command=declared.health)


def driver_version(declared: DeclaredDevice) -> str:
    """The first line that the version command prints."""
    try:
        done = subprocess.run(
            ["/bin/sh", "-c", declared.version],
            env={**os.environ, **declared.env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        _log.warning("`%s` did not finish in %d s", declared.version, _COMMAND_SECONDS)
        return UNKNOWN_VERSION
    if done.returncode or not done.stdout.strip():
        _log.warning(
            "`%s` gave no version (exit %d) %s", declared.version, done.returncode, done.stderr.strip()
        )
        return UNKNOWN_VERSION
    return done.stdout.strip().splitlines()[0].strip()


def _with_options(found: LocalDevice, options: DeviceOptions, shared: Iterable[str]) -> LocalDevice:
    features = tuple(sorted({*found.device.features, *options.features, *shared}))
    return replace(
        found,
        device=found.device.model_copy(update={"features": features}),
        reset_command=options.reset,
        hardware=options.hardware or found.hardware,
    )
