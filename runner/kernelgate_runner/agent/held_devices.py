"""The devices that one leased job holds: the lease's own, and more of its host for a `device_count`."""

import logging
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager

from kernelgate.engine.fleet import matches
from kernelgate.model.protocol import Lease
from kernelgate_runner.agent.slot import DeviceSlot
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.devices.groups import choose_members, combine

_log = logging.getLogger(__name__)


class HeldDevices:
    def __init__(self, slot: DeviceSlot, slots: Sequence[DeviceSlot], lease: Lease) -> None:
        """Choose the members, idle ones first. Raise KernelgateError if the host has too few."""
        self.host, self._members = slot.host, [slot]
        if (count := lease.spec.device_count) > 1:
            fit = [
                each for each in slots if not each.health_error and matches(each.local.device, lease.match)
            ]
            by_id = {each.id: each for each in sorted(fit, key=lambda each: each.is_busy)}
            chosen = choose_members(slot.local, (each.local for each in by_id.values()), count)
            self._members += [by_id[local.device.id] for local in chosen[1:]]

    @property
    def local(self) -> LocalDevice:
        return combine([member.local for member in self._members])

    def turn(self) -> AbstractAsyncContextManager[None]:
        """Lock every member. A job that is leased to one of them meanwhile waits, and keeps its lease."""
        return self._members[0].turn(member.local.lock_name for member in self._members)

    async def check_health(self) -> str | None:
        """Check each member, and then that a job sees them together. Return the first error, if any."""
        for member in self._members:
            if error := await member.check_health():
                return error
        if self._members[1:] and (error := await self.host.check_health(self.local)):
            _log.warning("%s fail together: %s", ", ".join(member.id for member in self._members), error)
        return error

    async def refresh(self) -> bool:
        """Return whether any member's driver has changed."""
        return any([await member.refresh() for member in self._members])
