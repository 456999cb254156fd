"""The back end for the devices that need no config: GPUs, and whatever else OpenCL drivers show."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.devices.gpus import amd, intel, nvidia
from kernelgate_runner.devices.gpus.backend import card_device, other_driver_device
from kernelgate_runner.devices.gpus.card import Card
from kernelgate_runner.devices.nodes import gpu_nodes
from kernelgate_runner.devices.opencl.backend import opencl_device
from kernelgate_runner.devices.opencl.drivers import Found, find_devices
from kernelgate_runner.settings import DeviceOptions, RunnerSettings

_VENDOR_DRIVERS = {"nvidia": "NVML", "rocm": "/sys/class/kfd", "neo": "/sys/class/drm"}
_HIDING = {"nvidia": {"CUDA_VISIBLE_DEVICES": "-1"}, "amd": {"ROCR_VISIBLE_DEVICES": "-1"}}


def discover(settings: RunnerSettings, only: str | None = None) -> Iterator[LocalDevice]:
    if settings.opencl.enabled:
        with ThreadPoolExecutor(1) as pool:
            cards = pool.submit(find_cards, Path("/"))
            yield from assemble(find_devices(settings.opencl.icds), cards.result(), settings)


def find_cards(root: Path) -> list[Card]:
    """Return the GPUs that this process was given, of the machine whose /sys and /dev are under `root`."""
    return [card for vendor in (nvidia, amd, intel) for card in vendor.find_cards(root)]


def assemble(shown: Sequence[Found], cards: Sequence[Card], settings: RunnerSettings) -> list[LocalDevice]:
    """Return a device for each card and driver, and then for each OpenCL device that is no card."""
    left = list(shown)
    placed = [(local, card) for card in cards for local in _devices_of(card, shown, left)]
    placed = [(_configured(local, settings, settings.gpus.reset), card) for local, card in placed]
    devices = [replace(local, reset_peers=_reset_peers(card, placed)) for local, card in placed]
    # Where a vendor's back end works, a GPU that it left out is not ours to use.
    known = {card.driver for card in cards}
    hiding = {name: value for card in cards for name, value in _HIDING.get(card.vendor, {}).items()}
    others = [_cardless(found, hiding) for found in left if found.description.driver not in known]
    devices = [replace(local, env={**hiding, **local.env}) for local in devices]
    return [*devices, *(_configured(local, settings) for local in others)]


def _devices_of(card: Card, shown: Sequence[Found], left: list[Found]) -> Iterator[LocalDevice]:
    """Yield the card's devices, and take their OpenCL devices out of `left`."""
    by_driver: dict[str, Found] = {}
    for found in left:
        address = found.description.pci_address
        if address and card.pci_address.endswith(address):
            by_driver.setdefault(found.driver.name, found)
    left[:] = [found for found in left if found not in by_driver.values()]
    own = next((found for found in by_driver.values() if found.description.driver == card.driver), None)
    if own:
        yield _with_alias(card_device(card, own), own.id)
    else:
        # OpenCL lists only one MIG instance at a time, and old drivers give no address.
        sibling = next((found for found in shown if found.description.driver == card.driver), None)
        is_shown = sibling and ("mig" in card.features or not sibling.description.pci_address)
        if card.runtime or is_shown:
            yield card_device(card, sibling if is_shown else None)
    for found in by_driver.values():
        if found is not own:
            yield _with_alias(other_driver_device(card, found), found.id)


def _with_alias(local: LocalDevice, alias: str) -> LocalDevice:
    return replace(local, device=local.device.model_copy(update={"aliases": (alias,)}))


def _cardless(found: Found, hiding: dict[str, str]) -> LocalDevice:
    """Return a CPU or a simulator, which sees no GPU, or a device whose nodes are unknown, which sees all."""
    local = opencl_device(found)
    if found.description.kind in ("cpu", "simulator"):
        return replace(local, env={**hiding, **local.env})
    local = replace(local, paths=(*local.paths, *gpu_nodes()))
    if found.has_siblings and (source := _VENDOR_DRIVERS.get(found.description.driver)):
        why = f"there are several GPUs, and a job cannot be held to one that {source} does not show"
        return replace(local, refusal=why)
    return local


def _configured(local: LocalDevice, settings: RunnerSettings, reset: str | None = None) -> LocalDevice:
    local = local.with_options(DeviceOptions(reset=reset))
    for options in (settings.opencl.devices, settings.gpus.devices):
        for name in reversed(local.names):
            local = local.with_options(options.get(name, DeviceOptions()))
    return local


def _reset_peers(card: Card, placed: Sequence[tuple[LocalDevice, Card]]) -> tuple[str, ...]:
    domain = card.reset_domain
    peers = (local for local, other in placed if other is card or (domain and other.reset_domain == domain))
    return tuple(sorted({local.lock_name for local in peers}))
