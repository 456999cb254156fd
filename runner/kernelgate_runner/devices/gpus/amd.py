"""Finding AMD GPUs through the topology that the kernel's KFD driver publishes."""

import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from kernelgate_runner.devices.gpus.card import Card, allotted, find_library, read_text


def find_cards(root: Path) -> list[Card]:
    folders = sorted(root.glob("sys/class/kfd/kfd/topology/nodes/[0-9]*"), key=lambda path: int(path.name))
    # A node without SIMDs is a CPU, and one that cannot be read belongs to someone else's job.
    gpus = [gpu for gpu in map(_properties, folders) if gpu.get("simd_count")]
    # ROCm counts only the GPUs whose render nodes it finds.
    gpus = [gpu for gpu in gpus if (root / f"dev/dri/renderD{gpu['drm_render_minor']}").exists()]
    unique_ids = Counter(gpu.get("unique_id", 0) for gpu in gpus)
    cards = [_card(gpu, index, root) for index, gpu in enumerate(gpus)]
    for index, gpu in enumerate(gpus):
        # Many Radeons have no UUID, and the partitions of one Instinct may share theirs.
        if (unique_id := gpu.get("unique_id")) and unique_ids[unique_id] == 1:
            cards[index] = _with_uuid(cards[index], f"{unique_id:016x}")
    cards = allotted(cards, os.environ.get("ROCR_VISIBLE_DEVICES"))
    return allotted(cards, os.environ.get("HIP_VISIBLE_DEVICES", os.environ.get("GPU_DEVICE_ORDINAL")))


def _properties(node: Path) -> dict[str, int]:
    return {name: int(value) for name, value in re.findall(r"(\w+) (\d+)", read_text(node / "properties"))}


def _card(gpu: dict[str, int], index: int, root: Path) -> Card:
    location, render = gpu["location_id"], f"renderD{gpu['drm_render_minor']}"
    address = f"{gpu.get('domain', 0):04x}:{location >> 8:02x}:{location >> 3 & 31:02x}.{location & 7}"
    target = gpu.get("gfx_target_version")
    architecture = f"gfx{target // 10000}{target // 100 % 100:x}{target % 100:x}" if target else ""
    rocm = os.environ.get("ROCM_PATH", "/opt/rocm").strip("/")
    hip = find_library(root, "libamdhip64", f"{rocm}/lib", "opt/rocm-*/lib")
    return Card(
        vendor="amd",
        serial=address.replace(":", "-"),
        name=read_text(root / "sys/class/drm" / render / "device/product_name"),
        driver="rocm",
        driver_version=_rocm_release(root / rocm, hip),
        pci_address=address,
        # The last two count among the devices that the first leaves, and override inherited values.
        env={"ROCR_VISIBLE_DEVICES": str(index), "HIP_VISIBLE_DEVICES": "0", "GPU_DEVICE_ORDINAL": "0"},
        sandbox_env={"ROCR_VISIBLE_DEVICES": "0"},
        nodes=(root / "dev/kfd", root / "dev/dri" / render),
        api="hip",
        runtime=str(hip) if hip else None,
        features=("fp64", architecture) if architecture else ("fp64",),
        driver_paths=(root / rocm,),
        reset_domain=f"xgmi-{gpu['hive_id']}" if gpu.get("hive_id") else address.partition(".")[0],
    )


def _with_uuid(card: Card, unique_id: str) -> Card:
    uuid = f"GPU-{unique_id}"
    env = {**card.env, "ROCR_VISIBLE_DEVICES": uuid}
    return replace(card, serial=unique_id, uuid=uuid, env=env, sandbox_env={"ROCR_VISIBLE_DEVICES": uuid})


def _rocm_release(prefix: Path, hip: Path | None) -> str:
    """Return ROCm's release. A distribution's packages show it only in the name of HIP's library."""
    written = read_text((hip.parents[1] if hip else prefix) / ".info/version").partition("-")[0]
    named = re.search(r"\.so\.(\d+\.\d+)", hip.name) if hip else None
    return written or (named[1] if named else "")
