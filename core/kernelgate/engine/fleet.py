"""The devices that a run can use, and which of them can take which job."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from kernelgate.digest import digest
from kernelgate.features import satisfies
from kernelgate.model.jobs import DEVICES, BuildSpec, Device
from kernelgate.model.protocol import CAPABILITIES
from kernelgate.model.record import Record

ONLINE_SECONDS = 90
"""A runner polls or sends a heartbeat more often than this."""
RECONNECT_SECONDS = 10
"""A runner that could not reach the bot has tried again by then."""


def kind_feature(device: Device) -> str:
    """Return a feature that only devices with this driver, driver version and features have."""
    return f"kind-{digest(device.driver, device.driver_version, sorted(device.features))}"


def id_feature(device: Device) -> str:
    """Return a feature that no other device of this runner has."""
    return f"id-{digest(device.id)}"


def driver_feature(device: Device, version: str | None = None) -> str:
    """Return a feature that only this model of device has, with this driver and version."""
    return f"driver-of-{digest(device.name, device.driver, version or device.driver_version)}"


@lru_cache(maxsize=4096)
def matches(device: Device, expression: str, previous_version: str | None = None) -> bool:
    """Return whether a device satisfies an expression. An updated driver answers for the one it replaced."""
    drivers = driver_feature(device), driver_feature(device, previous_version)
    return satisfies((*device.features, kind_feature(device), id_feature(device), *drivers), expression)


class FleetDevice(Record):
    """A device, with what its runner last said."""

    device: Device
    sandboxed: bool = False
    capabilities: tuple[str, ...] = CAPABILITIES
    health_error: str | None = None
    seen_at: float = 0
    previous_version: str | None = None
    version_since: float = 0
    peers: tuple[Device, ...] = ()
    """The other devices of its host that a job could hold with it."""

    def among(self, host: Iterable["FleetDevice"]) -> Self:
        """Return it with its `peers`, given all the devices of its host."""
        peers = tuple(
            each.device
            for each in host
            if each.device.id != self.device.id
            and each.device.driver == self.device.driver
            and each.is_online(self.seen_at)
            and not each.health_error
        )
        return self.model_copy(update={"peers": peers}) if peers else self

    @property
    def is_builder(self) -> bool:
        """Whether it is no device, but the place at which a runner takes build jobs."""
        return BuildSpec.kind in self.capabilities

    def is_online(self, now: float) -> bool:
        return now - self.seen_at < ONLINE_SECONDS

    def can_take(self, match: str, requires: frozenset[str], *, trusted: bool) -> bool:
        """Return whether it suits a job, whenever it is online."""
        allowed = (trusted or self.sandboxed) and all(self._offers(each, match) for each in requires)
        return allowed and not self.health_error and matches(self.device, match, self.previous_version)

    def _offers(self, requirement: str, match: str) -> bool:
        capability, _, count = requirement.partition(":")
        if (
            capability == DEVICES
            and count
            and 1 + sum(matches(peer, match) for peer in self.peers) < int(count)
        ):
            return False
        return capability in self.capabilities


@dataclass(frozen=True)
class Fleet:
    devices: Sequence[FleetDevice] = ()
    local: bool = False
    """These are one machine's devices: all are online, no other will join, and no workflow starts one."""
    heard_by: float = 0
    """Until then a device may only look offline, because the bot or its database was."""
    builders: Sequence[FleetDevice] = ()
    """The runners that take build jobs."""
