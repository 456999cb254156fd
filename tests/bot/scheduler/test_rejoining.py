"""Tests that are split over shards or workers run together when they leave new state behind."""

import pytest

from kernelgate.model.protocol import CAPABILITIES, Ending
from tests.bot.scheduler.test_spreading import TESTS, begun
from tests.support.bench import FILES, open_bench, report_of
from tests.support.in_process import in_process  # noqa: F401

LOCK = "import pathlib\nlock = pathlib.Path(__file__).with_name('lock')\n"
LEAKING = f"{LOCK}def test_one(): lock.touch()\n"
VICTIM = f"{LOCK}def test_one(): assert not lock.exists()\n"


@pytest.mark.usefixtures("in_process")
async def test_state_that_one_shard_leaves_breaks_the_test_of_another(hub, tmp_path, monkeypatch):
    given = FILES | {"tests/test_b.py": VICTIM}
    ids = ["tests/test_a.py::test_one", "tests/test_b.py::test_one"]
    shares = [{"shard": True, "exclude": (ids[1],)}, {"shard": True, "only": (ids[1],)}]
    monkeypatch.setattr(  # Tests that are long enough to split would take half a minute.
        "kernelgate_bot.scheduler.sharding._shards",
        lambda spec, *_: ([spec] if spec.together else [spec.model_copy(update=s) for s in shares], 0),
    )
    async with open_bench(hub, tmp_path, given | {"tests/test_a.py": "def test_one(): pass\n"}) as bench:
        await bench.wire(capabilities=CAPABILITIES)  # It looks idle, and takes nothing.
        await bench.wire(capabilities=CAPABILITIES)
        await bench.runner()
        number = await bench.pull({"tests/test_a.py": LEAKING, "tests/test_b.py": VICTIM + "# Edited.\n"})
        assert (await bench.verdict(number)).conclusion == "failure"
        comment = await bench.comment(number)
        assert "ran again in one job, because a shard left changes to `tests/lock`" in comment
        assert f"fails after `{ids[0]}`" in comment


async def test_a_failure_in_a_shard_waits_for_its_retest_and_then_all_run_together(bench):
    wires = [await bench.wire(capabilities=CAPABILITIES) for _ in range(2)]
    number = await bench.pull()
    await wires[0].send(await wires[0].lease(), begun(20))
    for wire, status in zip(wires, ("passed", "failed"), strict=True):
        lease = await wire.lease()
        first, *rest = filter(lease.spec.share(), TESTS)
        report = report_of({first: status, **dict.fromkeys(rest, "passed")}, leaked=["$MODE"])
        await wire.send(lease, report, Ending.DONE)
    assert (await bench.check(number)).conclusion == "failure"

    await bench.say(number, "/retest failed")
    await wires[0].work(report_of({first: "passed"}))
    assert (await bench.check(number)).status == "in_progress"
    lease = await wires[0].lease()
    assert all(map(lease.spec.share(), TESTS))
    assert await wires[0].send(lease, begun(20)) == 204, "it is not split again"
    await wires[0].send(lease, report_of(dict.fromkeys(TESTS[2:], "passed")), Ending.DONE)
    assert (await bench.check(number)).conclusion == "success"


async def test_a_runner_that_would_not_watch_for_state_gets_no_shard(bench):
    old, _, _ = await bench.wire(), await bench.wire(), await bench.wire(capabilities=CAPABILITIES)
    await bench.pull()
    assert await old.send(await old.lease(), begun(20)) == 204
