"""Only the device and driver that showed a failure can show that it is gone."""

import pytest

from kernelgate.model.protocol import CAPABILITIES, STOPPED_AT_LIMIT, Ending
from kernelgate.model.results import AnyReport, Problem
from tests.support.bench import CPU, FAILING, GPU, ONE, PASSING, report_of

NEWER = CPU.model_copy(update={"driver_version": "3.1"})


async def reword(bench, branch="change"):
    await bench.maintainer.push(branch, {"NOTES.md": bench.edit()["tests/test_a.py"]})
    await bench.settle()


@pytest.mark.parametrize("command", ["/retest failed", "/retest", "/retest device=cpu", "/retest everything"])
async def test_a_retest_goes_to_the_driver_that_failed(bench, command):
    failing, other = await bench.wire(CPU), await bench.wire(NEWER)
    number = await bench.pull()
    await failing.work(FAILING)
    assert "--device cpu --driver 'pocl 3.0'" in await bench.comment(number)

    await bench.say(number, command)
    await bench.say(number, command)

    assert await other.poll() is None
    await failing.work(PASSING)
    assert (await bench.check(number)).title == "2 tests passed, 1 failure cleared by a retest"
    assert f"retested by `{bench.maintainer.login}`" in await bench.comment(number)


async def test_an_updated_driver_answers_for_the_one_that_it_replaced(bench):
    wire = await bench.wire(CPU)
    number = await bench.pull()
    await wire.work(FAILING)
    await bench.say(number, "/retest failed")

    wire.device = NEWER
    await wire.work(PASSING)

    assert (await bench.check(number)).conclusion == "success"


async def test_a_failure_on_a_device_that_was_asked_for_outlasts_new_commits(bench):
    cpu, gpu = await bench.wire(CPU), await bench.wire(GPU)
    number = await bench.pull(branch="change")
    await cpu.work(PASSING)
    await bench.say(number, "/retest device=gpu")
    await gpu.work(FAILING)

    await reword(bench)
    assert (await bench.check(number)).title == "1 of 2 tests failed"
    assert "reused from" in await bench.comment(number)

    for _ in range(2):
        await bench.maintainer.push("change", bench.edit())
        await bench.settle()
    await cpu.work(PASSING)
    assert (await bench.check(number)).conclusion is None
    await gpu.work(PASSING)
    assert (await bench.check(number)).title == "2 tests passed across 2 devices"


async def test_a_push_gets_past_a_failing_driver_that_has_left(bench):
    number = await bench.pull(branch="change")
    await (await bench.wire(CPU)).work(FAILING)
    await bench.settle()
    bench.skip(120)
    other = await bench.wire(NEWER)

    await bench.maintainer.push("change", bench.edit())
    await other.work(PASSING)

    assert (await bench.check(number)).conclusion == "success"


async def test_retest_everything_runs_unaffected_tests_and_what_it_finds_stays(bench):
    wire = await bench.wire()
    number = await bench.pull({"README.md": "Words.\n"}, branch="change")
    assert (await bench.check(number)).title == "No test is affected"

    await bench.say(number, "/retest everything")
    lease = await wire.work(report_of({"tests/test_b.py::test_one": "failed"}))
    assert (lease.spec.selection.everything, lease.hints.distrust_caches) == (True, True)
    assert (await bench.check(number)).conclusion == "failure"

    await reword(bench)
    assert (await bench.check(number)).conclusion is None
    assert (await wire.lease()).spec.selection.everything


async def test_a_job_that_ran_out_of_time_is_not_tried_again(bench):
    wire = await bench.wire()
    number = await bench.pull()
    stopped = Problem(summary=f"{STOPPED_AT_LIMIT} of 360 minutes", in_code=False)

    await wire.send(await wire.lease(), AnyReport(problems=[stopped]), Ending.DONE)

    assert (await bench.check(number)).title.startswith("Incomplete")
    assert "limit of 360 minutes" in await bench.comment(number)


@pytest.mark.parametrize("commands", [["/retest", "/retest"], ["/retest everything"], ["/retest failed"]])
async def test_shards_that_failed_on_two_drivers_are_retested_on_both(bench, commands):
    wires = [
        await bench.wire(CPU, capabilities=CAPABILITIES),
        await bench.wire(NEWER, capabilities=CAPABILITIES),
    ]
    tests = (ONE, "tests/test_b.py::test_one")
    both = bench.edit() | {"tests/test_b.py": "def test_one(): 1\n"}
    passing = report_of(dict.fromkeys(tests, "passed"))
    await bench.pull(both)
    slow = tuple(result.model_copy(update={"seconds": 100}) for result in passing.results)
    await wires[0].work(passing.model_copy(update={"results": slow}))
    number = await bench.pull(both)
    for wire, lease in [(wire, await wire.lease()) for wire in wires]:
        shard = filter(lease.spec.share(), tests)
        await wire.send(lease, report_of(dict.fromkeys(shard, "failed")), Ending.DONE)

    for command in commands:
        await bench.say(number, command)

    await wires[0].work(passing)
    assert (await bench.check(number)).conclusion != "success"
    await wires[1].work(passing)
    assert (await bench.check(number)).title == "2 tests passed, 2 failures cleared by a retest"


@pytest.mark.parametrize("by_push", [True, False], ids=["push", "retest"])
async def test_a_failure_at_a_runner_that_cannot_merge_goes_back_there_unmerged(bench, by_push):
    old, new = await bench.wire(CPU), await bench.wire(NEWER, capabilities=CAPABILITIES)
    number = await bench.pull(branch="change")
    await old.work(FAILING)
    await bench.maintainer.push("main", {"README.md": "Moved on.\n"})

    await (bench.maintainer.push("change", bench.edit()) if by_push else bench.say(number, "/retest"))
    await bench.settle()

    assert await new.poll() is None
    assert (await old.work(PASSING)).source.merge is None
