"""What a running agent does for a device between jobs."""

from kernelgate.model.jobs import Device
from kernelgate_runner.agent.inventory import trial_host
from kernelgate_runner.agent.loop import run_agent
from kernelgate_runner.agent.slot import DeviceSlot
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.processes.racing import running
from kernelgate_runner.settings import RunnerSettings
from tests.runner.agent.loopback_bot import RUNNER_TOKEN, until


async def test_a_device_that_breaks_while_idle_is_reported(bot, tmp_path):
    settings = RunnerSettings(
        url=bot.url,
        work_dir=tmp_path / "work",
        opencl={"enabled": False},
        sandbox={"enabled": False},
        devices={"card": {"health": f"! cat {tmp_path}/sick 2>/dev/null", "version": "echo 1"}},
    )
    async with running(run_agent(settings, RUNNER_TOKEN, poll_seconds=0.05)):
        await until(lambda: bot.polls)
        (tmp_path / "sick").write_text("fell off the bus")
        await until(lambda: bot.hellos[-1].devices[0].sickness)
    assert bot.hellos[-1].devices[0].sickness.endswith("fell off the bus")


async def test_a_reset_holds_the_turn_of_every_device_that_it_interrupts(tmp_path):
    def local(id, **more):
        return LocalDevice(Device(id=id, name=id, driver="d", driver_version="1", features=()), **more)

    reset = f"touch {tmp_path}/started; until test -e {tmp_path}/go; do sleep 0.02; done"
    devices = [local("sick", reset_command=reset, reset_peers=("peer",)), local("peer"), local("apart")]
    async with trial_host(RunnerSettings(), sandboxed=False) as host:
        slots = [DeviceSlot(host, each, announce=None) for each in devices]
        async with running(slots[0].reset()) as resetting:
            await until((tmp_path / "started").exists)
            assert [slot.is_busy for slot in slots] == [True, True, False]
            (tmp_path / "go").touch()
            await resetting
