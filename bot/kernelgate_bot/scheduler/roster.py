"""The runners, as `kernelgate runners list` shows them."""

from typing import Literal

from kernelgate.model.jobs import Device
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


def state_of(device: RunnerDevice, now: float) -> DeviceState:
    return "sick" if device.health_error else "online" if device.is_online(now) else "offline"


async def read_roster(tx: Transaction) -> list[ListedRunner]:
    now = tx.now()
    return [
        ListedRunner(
            name=runner.name,
            repositories=await runners.granted_names(tx, runner.id),
            devices=[
                ListedDevice(state=state_of(each, now), **dict(each.device))
                for each in await runners.devices_of(tx, runner.id)
            ],
        )
        for runner in await runners.in_service(tx)
    ]
