"""Jobs that hold several devices, and tests that stop using theirs, through the bot."""

from kernelgate.model.protocol import CAPABILITIES
from kernelgate.model.results import Result
from tests.support.bench import ONE, PASSING
from tests.support.judged import CONFIG

PAIR = "suites: {unit: {type: pytest, root: tests, devices: [cpu], device_count: 2}}\n"
SEES_BOTH = """\
import os
def test_one(): assert sorted(os.environ["CUDA_VISIBLE_DEVICES"].split(",")) == ["a", "b"]
def test_two(): pass
"""


async def test_a_job_waits_for_a_host_with_enough_devices_and_then_sees_them_all(bench):
    await bench.maintainer.push("main", {CONFIG: PAIR})
    single = await bench.wire(capabilities=CAPABILITIES)
    await bench.wire(single.device.model_copy(update={"id": "elsewhere"}), capabilities=CAPABILITIES)
    number = await bench.pull({"tests/test_a.py": SEES_BOTH})
    assert await single.poll() is None
    assert "No runner with 2 healthy `cpu` devices is online" in await bench.comment(number)

    card = {"features": ["cpu"], "health": "true", "version": "echo 1"}
    devices = {name: card | {"env": {"CUDA_VISIBLE_DEVICES": name}} for name in "ab"}
    await bench.runner(opencl={"enabled": False}, devices=devices)
    assert (await bench.verdict(number)).conclusion == "success"
    assert "kernel launches cannot be seen" in await bench.comment(number)


async def test_a_test_that_stopped_using_the_device_blocks_until_it_is_overridden(bench):
    wire, number = await bench.wire(), await bench.pull()
    counted = tuple(r.model_copy(update={"launches": {}, "counted_for": "test"}) for r in PASSING.results)
    before = Result(id=ONE, status="passed", launches={"twice": 1}, counted_for="test")
    lease = await wire.work(PASSING.model_copy(update={"results": counted, "left_device": (before,)}))
    assert "device_count" not in lease.model_dump_json()

    assert (await bench.verdict(number)).conclusion == "action_required"
    comment = await bench.comment(number)
    assert "1 test stopped using the device" in comment
    assert "it launched twice" in comment
    assert "0 of 2 used the device" in comment
    await bench.say(number, "/override the host is faster")
    assert (await bench.verdict(number)).conclusion == "success"
