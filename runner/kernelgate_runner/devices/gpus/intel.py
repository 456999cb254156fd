"""Finding Intel GPUs through DRM's sysfs."""

import os
import re
from pathlib import Path

from kernelgate_runner.devices.gpus.card import Card, allotted, find_library, read_text
from kernelgate_runner.devices.nodes import drm_nodes

_INTEGRATED = "0000:00:02.0"
# By PCI device id, from the kernel's include/drm/intel/pciids.h.
_ARCHITECTURES = {
    "0x9a[4-7c-f]": "tgl",
    "0x490": "dg1",
    "0x56[9a-c]": "dg2",
    "0x0b[6d]": "pvc",
    "0x7d[45d]5": "mtl",
    "0x64[2ab]0": "lnl",
    "0xe2[0-2]": "bmg",
}


def find_cards(root: Path) -> list[Card]:
    devices = {link.resolve() for link in root.glob("sys/class/drm/renderD*/device")}
    ours = [
        device
        for device in devices
        if (device / "driver").resolve().name in ("i915", "xe")
        and any(map(Path.exists, drm_nodes(root, device)))
    ]
    # Level Zero's order, under ZE_ENABLE_PCI_ID_DEVICE_ORDER.
    ours.sort(key=lambda device: (device.name == _INTEGRATED, device.name))
    cards = [_card(device, index, root) for index, device in enumerate(ours)]
    return allotted(cards, os.environ.get("ZE_AFFINITY_MASK") or None)


def _card(device: Path, index: int, root: Path) -> Card:
    pci_id = read_text(device / "device")
    driver, loader = find_library(root, "libze_intel_gpu"), find_library(root, "libze_loader")
    return Card(
        vendor="intel",
        serial=device.name.replace(":", "-"),
        name="",
        driver="neo",
        driver_version="",
        pci_address=device.name,
        env={
            "ZE_AFFINITY_MASK": str(index),
            "ZE_ENABLE_PCI_ID_DEVICE_ORDER": "1",
            "ZE_FLAT_DEVICE_HIERARCHY": "COMPOSITE",  # Else the mask counts tiles.
        },
        sandbox_env={"ZE_AFFINITY_MASK": "0"},
        nodes=drm_nodes(root, device),
        api="level_zero",
        runtime=str(loader) if driver and loader else None,
        features=tuple(name for pattern, name in _ARCHITECTURES.items() if re.match(pattern, pci_id)),
        versions=(("level_zero", driver.name.partition(".so.")[2]),) if driver else (),
    )
