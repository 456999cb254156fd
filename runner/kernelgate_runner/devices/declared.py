"""The back end for devices that the operator declares in the runner's config."""

import logging
import os
import platform
import subprocess
from collections.abc import Iterator

from kernelgate.model.jobs import Device
from kernelgate_runner.devices.base import COMMAND_SECONDS, UNKNOWN_VERSION, LocalDevice
from kernelgate_runner.settings import DeclaredDevice, RunnerSettings

_log = logging.getLogger(__name__)


def discover(settings: RunnerSettings, only: str | None = None) -> Iterator[LocalDevice]:
    for id, declared in settings.devices.items():
        if only in (None, id):
            device = Device(
                id=id,
                name=declared.name or id,
                driver=declared.driver,
                driver_version=_driver_version(declared),
                features=(declared.driver, platform.system().lower()),
            )
            yield LocalDevice(device, declared.env, declared.paths, declared.health).with_options(declared)


def _driver_version(declared: DeclaredDevice) -> str:
    """Return the first line that the version command prints."""
    try:
        done = subprocess.run(
            declared.version,
            shell=True,
            env={**os.environ, **declared.env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=COMMAND_SECONDS,
        )
        if not done.returncode and done.stdout.strip():
            return done.stdout.strip().splitlines()[0].strip()
        _log.warning(
            "`%s` gave no version (exit %d) %s", declared.version, done.returncode, done.stderr.strip()
        )
    except subprocess.TimeoutExpired:
        _log.warning("`%s` did not finish in %d s", declared.version, COMMAND_SECONDS)
    return UNKNOWN_VERSION
