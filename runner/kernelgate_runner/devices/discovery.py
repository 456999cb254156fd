"""The list of device back ends, and finding this machine's devices through them."""

import logging
from collections.abc import Callable, Iterator, Sequence

from kernelgate.errors import KernelgateError
from kernelgate_runner.devices import declared
from kernelgate_runner.devices.base import UNKNOWN_VERSION, LocalDevice
from kernelgate_runner.devices.opencl import backend as opencl
from kernelgate_runner.settings import DeviceOptions, RunnerSettings

Backend = Callable[[RunnerSettings, str | None], Iterator[LocalDevice]]
"""Yields its devices, best first. When given an id, it may leave out the others."""

_BACKENDS: tuple[Backend, ...] = (declared.discover, opencl.discover)
_log = logging.getLogger(__name__)


def find_devices(settings: RunnerSettings) -> list[LocalDevice]:
    return list(_each_device(settings))


def _each_device(settings: RunnerSettings, only: str | None = None) -> Iterator[LocalDevice]:
    """Yield the devices lazily. Where back ends share an id, the earlier one has it."""
    seen = set()
    for discover in _BACKENDS:
        for local in discover(settings, only):
            if local.device.id not in seen:
                seen.add(local.device.id)
                yield local.with_options(DeviceOptions(features=settings.features))


def chosen_devices(settings: RunnerSettings, ids: Sequence[str] = ()) -> list[LocalDevice]:
    """Return the devices with these ids, or all. Raise KernelgateError if there is none."""
    found: dict[str, LocalDevice] = {}
    for local in _each_device(settings):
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


def rediscover(local: LocalDevice, settings: RunnerSettings) -> LocalDevice:
    """Return the device as it is now, or unchanged if it does not answer: the health check judges that."""
    id = local.device.id
    now = next((found for found in _each_device(settings, id) if found.device.id == id), local)
    return local if now.device.driver_version == UNKNOWN_VERSION else now
