"""Making a device of a card and of the OpenCL drivers that show it."""

import platform
from dataclasses import replace

from kernelgate.model.jobs import Device
from kernelgate_runner.devices.base import UNKNOWN_VERSION
from kernelgate_runner.devices.checks import DetectedDevice, KernelCheck
from kernelgate_runner.devices.gpus.card import Card, model_feature, runtime_command
from kernelgate_runner.devices.opencl.backend import opencl_device
from kernelgate_runner.devices.opencl.drivers import Found

_PROVES = {"cuda": "ran a kernel", "hip": "filled memory", "level_zero": "opened the driver"}


def card_device(card: Card, found: Found | None) -> DetectedDevice:
    """Return the card under its vendor's driver. `found` is that driver's OpenCL device, if there is one."""
    through_opencl = opencl_device(found, held_by_vendor=True) if found else None
    said = through_opencl.device if through_opencl else None
    name = card.name or (said.name if said else f"{card.vendor} GPU at {card.pci_address}")
    features = ["gpu", card.vendor, card.driver, *([card.api] if card.runtime else []), *card.features]
    features += [*model_feature(name), *(said.features if said else [platform.system().lower()])]
    version = card.driver_version or (said.driver_version if said else UNKNOWN_VERSION)
    # ROCm's OpenCL driver has a build number of its own.
    build = [(card.driver, said.driver_version)] if said and said.driver_version != version else []
    device = Device(
        id=card.id,
        name=name,
        driver=card.driver,
        driver_version=version,
        features=tuple(dict.fromkeys(features)),
        versions=(*card.versions, *build),
    )
    local = through_opencl or DetectedDevice(device)
    return _on_card(replace(local, device=device, checks=(*_runtime_checks(card), *local.checks)), card)


def other_driver_device(card: Card, found: Found) -> DetectedDevice:
    """Return the card under another OpenCL driver than its vendor's, such as rusticl."""
    local = opencl_device(found, pci_address=card.pci_address)
    device = local.device.model_copy(update={"id": f"{found.driver.name}-{card.serial}"})
    return _on_card(replace(local, device=device), card)


def _runtime_checks(card: Card) -> list[KernelCheck]:
    if not card.runtime:
        return []
    # A partition's PCI function differs between the kernel and the runtime.
    identity = card.uuid.partition("-")[2] if card.api == "cuda" else card.pci_address.partition(".")[0]
    argv = runtime_command(card.api, card.runtime, "check")
    return [KernelCheck(card.api, argv, (identity,), _PROVES[card.api])]


def _on_card(local: DetectedDevice, card: Card) -> DetectedDevice:
    return replace(
        local,
        env={**local.env, **card.env},
        sandbox_env=card.sandbox_env,
        paths=(*local.paths, *card.driver_paths, *card.nodes),
        hardware=card.id,
        reset_env={"KERNELGATE_PCI_ADDRESS": card.pci_address},
        refusal=card.refusal or local.refusal,
    )
