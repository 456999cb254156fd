"""Taking turns on devices, when one job holds several."""

import asyncio

from kernelgate_runner.agent.inventory import trial_host
from kernelgate_runner.agent.slot import DeviceSlot
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.settings import RunnerSettings
from tests.support.bench import CPU, GPU


async def test_jobs_for_both_devices_get_them_although_each_is_taken_again_at_once():
    using, done = [], asyncio.Event()

    async def single_jobs(slot):
        while not done.is_set():
            async with slot.turn():
                using.append(slot.id)
                await asyncio.sleep(0.01)
                using.remove(slot.id)

    async def double_job(slot, other):
        async with slot.turn([other.local.lock_name]):
            return list(using)

    async with trial_host(RunnerSettings(), sandboxed=False) as host, asyncio.TaskGroup() as tasks:
        a, b = (DeviceSlot(host, LocalDevice(device), None) for device in (CPU, GPU))
        for slot in (a, b):
            tasks.create_task(single_jobs(slot))
        found = await asyncio.wait_for(asyncio.gather(double_job(a, b), double_job(b, a)), 60)
        done.set()
    assert found == [[], []]
