"""Finding NVIDIA GPUs and MIG instances through NVML."""

import json
import logging
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kernelgate_runner.devices.base import COMMAND_SECONDS
from kernelgate_runner.devices.gpus.card import Card, allotted, read_text, runtime_command
from kernelgate_runner.devices.nodes import drm_nodes
from kernelgate_runner.devices.opencl.drivers import ANSWER

_CUDA = "libcuda.so.1"
_SHARED_NODES = ("nvidiactl", "nvidia-uvm", "nvidia-uvm-tools", "nvidia-modeset", "dxg")
_NO_UVM = (
    "/dev/nvidia-uvm does not exist, and a sandbox cannot make it; "
    "run `nvidia-modprobe -u -c=0` as root at each boot"
)
# Importing pynvml takes longer than finding that there is no driver.
_IF_INSTALLED = """
import ctypes, os, sys
try: ctypes.CDLL("libnvidia-ml.so.1")
except OSError: print([])
else: os.execv(sys.executable, [sys.executable, "-P", sys.argv[1]])
"""
_log = logging.getLogger(__name__)


class _Gpu(NamedTuple):
    """An entry of ask_nvml.py's answer."""

    uuid: str
    name: str
    pci_address: str
    minor: int | None
    capability: list[int] | None
    driver_version: str
    cuda_version: int | None
    mig: list[int] | None = None
    """The ids of its GPU instance and its compute instance."""


def find_cards(root: Path) -> list[Card]:
    gpus = _ask_nvml()
    if gpus:
        make_uvm_node(root)
    cards = [_card(gpu, root) for gpu in gpus]
    return allotted(cards, _visible_uuids(cards))


def make_uvm_node(root: Path) -> None:
    """Have /dev/nvidia-uvm made if the driver is loaded. CUDA does so on first use, but not in a sandbox."""
    if (root / "proc/driver/nvidia").exists() and not (root / "dev/nvidia-uvm").exists():
        with suppress(OSError, subprocess.SubprocessError):
            _run("nvidia-modprobe", "-u", "-c=0")


def _run(*argv: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        argv, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=COMMAND_SECONDS
    )


def _ask_nvml() -> list[_Gpu]:
    try:
        done = _run(sys.executable, "-ISc", _IF_INSTALLED, str(Path(__file__).with_name("ask_nvml.py")))
    except subprocess.TimeoutExpired:
        _log.warning("NVML did not answer in %d s", COMMAND_SECONDS)
        return []
    if done.returncode or done.stderr:
        _log.warning("NVML: %s", done.stderr.strip()[-500:] or f"died with status {done.returncode}")
    return [] if done.returncode else [_Gpu(**fields) for fields in json.loads(done.stdout.splitlines()[-1])]


def _visible_uuids(cards: list[Card]) -> str | None:
    """Return the runner's own CUDA_VISIBLE_DEVICES, with UUIDs for indexes, which only CUDA can resolve."""
    given = os.environ.get("CUDA_VISIBLE_DEVICES")
    if not (cards and given and re.search(r"(^|,)\s*\d", given)):
        return given
    with suppress(subprocess.TimeoutExpired, ValueError):
        listed = json.loads(_run(*runtime_command("cuda", _CUDA, "list")).stdout.rpartition(ANSWER)[2])
        return ",".join(c.uuid for each in listed for c in cards if c.uuid.endswith(each["identity"]))
    return given


def _card(gpu: _Gpu, root: Path) -> Card:
    short_uuid = gpu.uuid.partition("-")[2][:8]
    capability, cuda = tuple(gpu.capability or ()), gpu.cuda_version
    features = ["fp64", *(["sm_{}{}".format(*capability)] if capability else [])]
    has_uvm = any((root / "dev" / name).exists() for name in ("nvidia-uvm", "dxg"))
    return Card(
        vendor="nvidia",
        serial=f"mig-{short_uuid}" if gpu.mig else short_uuid,
        name=gpu.name,
        driver="nvidia",
        driver_version=gpu.driver_version,
        pci_address=gpu.pci_address,
        env={"CUDA_VISIBLE_DEVICES": gpu.uuid},
        nodes=_nodes(gpu, root),
        api="cuda",
        runtime=_CUDA,
        uuid=gpu.uuid,
        features=(*features, "mig") if gpu.mig else tuple(features),
        versions=(("cuda", f"{cuda // 1000}.{cuda % 1000 // 10}"),) if cuda else (),
        reset_domain=gpu.pci_address,
        refusal=None if has_uvm else _NO_UVM,
    )


def _nodes(gpu: _Gpu, root: Path) -> tuple[Path, ...]:
    names = [*_SHARED_NODES, *([] if gpu.minor is None else [f"nvidia{gpu.minor}"])]
    if gpu.mig:
        instance = f"gpu{gpu.minor}/gi{gpu.mig[0]}"
        lines = read_text(root / "proc/driver/nvidia-caps/mig-minors").splitlines()
        minors = dict(line.split() for line in lines)
        needed = (f"{instance}/access", f"{instance}/ci{gpu.mig[1]}/access")
        names += [f"nvidia-caps/nvidia-cap{minors[name]}" for name in needed if name in minors]
    rendering = () if gpu.mig else drm_nodes(root, root / "sys/bus/pci/devices" / gpu.pci_address)
    return (*(root / "dev" / name for name in names), *rendering)
