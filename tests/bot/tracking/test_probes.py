import shutil

import pytest
from sqlalchemy import update

from kernelgate.disabled.probes import OUT_OF_TIME
from kernelgate.model.protocol import Ending
from kernelgate.model.results import AnyReport, ProbeResult
from kernelgate_bot.store import runners, schema, tracking
from tests.bot.tracking.scenes import (
    OFF,
    UNSCHEDULED,
    disabled,
    names,
    own,
    probe,
    push,
    queued_probes,
    section,
    sweep,
)
from tests.support.bench import CONFIG, CPU, GPU, SUITE
from tests.support.hub import eventually
from tests.support.opencl import DEBIAN, WHEEL, need_device
from tests.support.repos import ROOT

READY, CLEARED = "Ready to re-enable", "Blocker cleared"
NEWER = CPU.model_copy(update={"driver_version": "3.1"})


async def test_a_cleared_blocker_is_probed_in_every_variant_and_the_issue_carries_the_patch(bench):
    config = UNSCHEDULED[CONFIG].replace("[cpu]", "[cpu], variants: {default: {}, debug: {}}")
    wire, number = await bench.wire(), await bench.maintainer.open_issue("Wrong")
    source = disabled(test_fixed=f"#{number}", test_broken=f"#{number}", test_other=None)
    tip = await push(bench, {CONFIG: config, OFF: source})
    assert await queued_probes(bench) == []

    await bench.maintainer.close(number)

    assert [job.spec.idle for job in await queued_probes(bench)] == [True, True]
    first = await probe(bench, wire)
    assert (first.source.head, names(first)) == (tip, ["test_fixed", "test_broken"])
    assert await section(bench, READY) == ""
    second = await probe(bench, wire, test_broken="fails")
    assert {first.spec.cell.variant, second.spec.cell.variant} == {"default", "debug"}
    ready = await section(bench, READY)
    assert "test_broken` at" not in ready
    assert '\n-@pytest.mark.disabled(until="#1", reason="broken")\n def test_fixed' in ready
    assert "still fails on" in await section(bench, f"{CLEARED} but still failing")
    assert await queued_probes(bench) == []
    assert await own(bench, pulls=True) == []

    await push(bench, {OFF: source.replace("pass", "assert False", 1)})

    assert await section(bench, READY) == "", "the pass was of other code"
    assert all("test_fixed" in names(job) for job in await queued_probes(bench))


async def test_a_new_driver_is_probed_on_itself_and_its_pass_hides_no_failure_on_the_old(bench):
    old = await bench.wire()
    await push(bench, {OFF: disabled(test_nan="pocl >= 3.1")})
    await probe(bench, old, "fails")
    await push(bench, UNSCHEDULED)

    new = await bench.wire(NEWER)

    assert len(await queued_probes(bench)) == 1
    assert await old.poll() is None
    await probe(bench, new)
    assert "still fails on cpu with pocl 3.0" in (await section(bench, "Waiting")).replace("`", "")
    async with bench.database.read() as tx:
        (group,) = await tracking.by_blocker(tx, bench.project.repo.id)
    assert [each.result.outcome for each in group.markers[0].probes] == ["fails", "passes"]

    old.device = NEWER
    await old.hello()
    await probe(bench, new)
    assert "every device concerned has this driver version" in await section(bench, READY)


async def test_a_device_that_nobody_offers_holds_up_no_probe_and_proves_nothing(bench):
    wire = await bench.wire()
    await push(bench, {CONFIG: SUITE.replace("[cpu]", "[gpu, cpu]"), OFF: disabled(test_a=None)})
    await probe(bench, wire)
    assert "not probed on gpu" in await section(bench, "No blocker")
    assert await queued_probes(bench) == []

    await probe(bench, await bench.wire(GPU))

    assert "test_a" in await section(bench, "Passing when probed")


async def test_scheduled_probes_keep_to_their_period_and_budget(bench):
    async def shift(table, **days):
        async with bench.database.write() as tx:
            await tx.execute(update(table).values({c: table.c[c] - 86400 * n for c, n in days.items()}))
        await sweep(bench)

    wire = await bench.wire()
    await push(bench, {OFF: disabled(test_a=None, test_b="ACME-1")})
    lease = await wire.lease()
    assert (lease.spec.probe_seconds, lease.spec.probe_runs) == (3600, 10)
    await shift(schema.jobs, started_at=1 / 24)
    a, b = ({"path": m.path, "line": m.line, "test": m.test} for m in lease.spec.probes)
    results = [ProbeResult(**a, outcome="fails"), ProbeResult(**b, outcome="not_probed", message=OUT_OF_TIME)]
    await wire.send(lease, AnyReport(probes=results), Ending.DONE)
    assert await queued_probes(bench) == []

    await shift(schema.jobs, started_at=1, ended_at=1)
    assert names(await probe(bench, wire, "fails")) == ["test_b"]
    assert await queued_probes(bench) == []

    await shift(schema.probes, ended_at=7)
    assert names(await probe(bench, wire, "fails")) == ["test_a", "test_b"]


async def test_a_probe_follows_the_tip_and_a_job_without_results_is_not_repeated(bench):
    wire = await bench.wire()
    await push(bench, {OFF: disabled(test_a="2020-01-01")})
    tip = await push(bench, bench.edit())

    lease = await wire.work(AnyReport())

    assert lease.source.head == tip
    assert "its runner gave no result" in await section(bench, CLEARED)
    assert await queued_probes(bench) == []


@pytest.mark.slow
async def test_the_nan_test_fails_on_pocl_3_0_and_is_ready_once_only_pocl_3_1_is_left(bench):
    need_device(WHEEL)
    need_device(DEBIAN)

    copy = bench.folder / "kernels"
    shutil.copytree(ROOT / "kernels", copy, ignore=shutil.ignore_patterns("__pycache__", "test_[!s]*.py"))
    files = {str(p.relative_to(bench.folder)): p.read_bytes() for p in copy.rglob("*") if p.is_file()}
    config = "suites: {kernels: {type: pytest, root: kernels}}\ndisabled: {probe_runs: 2}\n"
    await push(bench, {**files, CONFIG: config})

    async def says(title, text):
        async def found():
            return text in (await section(bench, title)).replace("`", "")

        await eventually(found, timeout=120)

    old = await bench.runner([WHEEL], opencl={"enabled": True})
    await says("Waiting", "still fails on any with pocl 3.0")
    await bench.runner([DEBIAN], opencl={"enabled": True})
    await says("Waiting", "passed every run on any with pocl 3.1")
    await says("Waiting", "still fails on any with pocl 3.0")

    old.cancel()
    async with bench.database.write() as tx:
        await runners.revoke(tx, (await runners.in_service(tx))[0].name)
    await sweep(bench)

    await says(READY, '-@pytest.mark.disabled(on="pocl", until="pocl >= 3.1"')


async def test_a_marker_that_may_reach_two_suites_waits_for_both(bench):
    config = SUITE + "  more: {type: pytest, root: more, devices: [cpu]}\n"
    wire = await bench.wire()
    await push(bench, {CONFIG: config, "common/base.py": disabled(test_shared="2020-01-01")})

    await probe(bench, wire)
    assert await section(bench, READY) == ""

    await probe(bench, wire)
    assert "test_shared" in await section(bench, READY)


async def test_a_marker_that_no_probe_will_reach_says_so(bench):
    await bench.wire()
    await push(bench, {OFF: disabled(test_a="2020-01-01").replace("until", 'on="gpu", until')})
    assert "not probed: no runner offers" in await section(bench, CLEARED)
