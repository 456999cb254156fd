"""The runners, as `kernelgate runners list` shows them."""

from collections.abc import Sequence
from typing import Literal

from kernelgate.model.jobs import Device
from kernelgate.model.protocol import FIRST_CAPABILITIES
from kernelgate.model.record import Record
from kernelgate_bot.store import runners
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import RunnerDevice

DeviceState = Literal["online", "offline", "sick"]


class ListedDevice(Device):
    state: DeviceState


class ListedRunner(Record):
    name: str
    repositories: list[str]
    devices: list[ListedDevice]


def with_states(devices: Sequence[RunnerDevice], now: float) -> list[tuple[RunnerDevice, DeviceState]]:
    """Give each device its state. One is sick only while its runner is there to say so."""
    heard = {each.runner_id for each in devices if each.is_online(now)}

    def state_of(device: RunnerDevice) -> DeviceState:
        if not device.health_error:
            return "online" if device.is_online(now) else "offline"
        # The first release's runner reports a sickness once, and is then heard only for its other devices.
        reports_once = set(device.capabilities) <= set(FIRST_CAPABILITIES)
        return "sick" if device.is_online(now) or (reports_once and device.runner_id in heard) else "offline"

    return [(each, state_of(each)) for each in devices]


async def read_roster(tx: Transaction) -> list[ListedRunner]:
    now = tx.now()
    return [
        ListedRunner(
            name=runner.name,
            repositories=await runners.granted_names(tx, runner.id),
            devices=[
                ListedDevice(state=state, **dict(each.device))
                for each, state in with_states(await runners.devices_of(tx, runner.id), now)
            ],
        )
        for runner in await runners.in_service(tx)
    ]
