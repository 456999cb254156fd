"""The back end for devices that the operator declares in the runner's config."""

import logging
import os
import platform
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from kernelgate.model.jobs import Device
from kernelgate_runner.devices.base import COMMAND_SECONDS, UNKNOWN_VERSION, LocalDevice
from kernelgate_runner.devices.detected import find_cards
from kernelgate_runner.devices.gpus.nvidia import make_uvm_node
from kernelgate_runner.devices.nodes import gpu_nodes
from kernelgate_runner.settings import DeclaredDevice, RunnerSettings

_log = logging.getLogger(__name__)


def discover(settings: RunnerSettings, only: str | None = None) -> Iterator[LocalDevice]:
    if settings.devices:
        make_uvm_node(Path("/"))
    for id, declared in settings.devices.items():
        if only in (None, id):
            device = Device(
                id=id,
                name=declared.name or id,
                driver=declared.driver,
                driver_version=_driver_version(declared),
                features=(declared.driver, platform.system().lower()),
            )
            names_nodes = any(path.is_char_device() for path in declared.paths)
            paths = declared.paths if names_nodes else (*declared.paths, *gpu_nodes())
            refusal = None if names_nodes else _refusal(declared)
            local = LocalDevice(device, declared.env, paths, declared.health, refusal=refusal)
            yield local.with_options(declared)


def _refusal(declared: DeclaredDevice) -> str | None:
    """Refuse a GPU that nothing tells from this machine's others."""
    if declared.env or "gpu" not in declared.features:
        return None
    cards = Counter(card.vendor for card in find_cards(Path("/")) if card.runtime)
    if max(cards.values(), default=0) < 2:
        return None
    return "there are several GPUs, and a job cannot be held to this one; give it an `env` that selects it"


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
