"""The list of device back ends, and finding this machine's devices through them."""

import logging
from collections.abc import Callable, Iterator, Sequence

from kernelgate.errors import KernelgateError
from kernelgate_runner.devices import declared, detected
from kernelgate_runner.devices.base import UNKNOWN_VERSION, LocalDevice
from kernelgate_runner.settings import DeviceOptions, RunnerSettings

Backend = Callable[[RunnerSettings, str | None], Iterator[LocalDevice]]
"""Yields its devices, best first. When given an id, it may leave out the others."""

_BACKENDS: tuple[Backend, ...] = (declared.discover, detected.discover)
_log = logging.getLogger(__name__)


class NoDeviceError(KernelgateError):
    """This machine has no device at all."""


def all_devices(settings: RunnerSettings) -> list[LocalDevice]:
    return list(_each_device(settings))


def find_devices(settings: RunnerSettings) -> list[LocalDevice]:
    """Return the devices that can take a job, and log why any other cannot."""
    found = all_devices(settings)
    for local in found:
        if local.refusal:
            _log.warning("%s is left out: %s", local.device.id, local.refusal)
    return [local for local in found if not local.refusal]


def _each_device(settings: RunnerSettings, only: str | None = None) -> Iterator[LocalDevice]:
    """Yield the devices lazily. Where back ends share an id or an alias, the earlier one has it."""
    seen: set[str] = set()
    for discover in _BACKENDS:
        for local in discover(settings, only):
            if seen.isdisjoint(local.names):
                seen.update(local.names)
                yield local.with_options(DeviceOptions(features=settings.features))


def chosen_devices(settings: RunnerSettings, ids: Sequence[str] = ()) -> list[LocalDevice]:
    """Return the devices with these ids or aliases, or all. Raise KernelgateError if there is none."""
    found: list[LocalDevice] = []
    names: set[str] = set()
    for local in _each_device(settings):
        found.append(local)
        names.update(local.names)
        if ids and names >= set(ids):
            break
    if not found:
        raise NoDeviceError(
            "no device found: install an OpenCL driver, or declare `devices` in the runner's config"
        )
    here = ", ".join(local.device.id for local in found)
    if unknown := [name for name in ids if name not in names]:
        raise KernelgateError(f"no device has the id {unknown[0]!r}; this machine has {here}")
    if ids:
        return [local for local in found if not set(ids).isdisjoint(local.names)]
    for section, options in (("opencl", settings.opencl.devices), ("gpus", settings.gpus.devices)):
        for name in options.keys() - names:
            _log.warning("the config's `%s.devices` has %r, but this machine has %s", section, name, here)
    return found


def rediscover(local: LocalDevice, settings: RunnerSettings) -> LocalDevice:
    """Return the device as it is now, or unchanged if it does not answer: the health check judges that."""
    id = local.device.id
    now = next((found for found in _each_device(settings, id) if found.device.id == id), local)
    return local if now.device.driver_version == UNKNOWN_VERSION else now
