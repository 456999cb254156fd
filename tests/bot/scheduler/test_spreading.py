"""Splitting a running job that has no recorded durations."""

from hypothesis import given, settings
from hypothesis import strategies as st

from kernelgate.config.models import DeviceRule, Suite
from kernelgate.engine.verdict.cells import CellRuns
from kernelgate.model.jobs import Cell, JobState, Selection, TestJob, TestSpec
from kernelgate.model.protocol import CAPABILITIES, STOPPED_AT_LIMIT, Ending
from kernelgate.model.results import AnyReport, ListedTest, Problem, Result, TestReport
from kernelgate_bot.scheduler.sharding import split_running
from kernelgate_bot.store.rows import CellHistory
from kernelgate_runner.jobs.selection import Choice
from tests.support.bench import ALREADY_FAILING, GPU, report_of

SUITE = Suite(type="pytest", root=".")
SPEC = TestSpec(
    cell=Cell("unit", "cpu", "default"),
    suite=SUITE,
    base_suite=SUITE,
    selection=Selection(everything=True),
    compare=True,
)
TESTS = [f"tests/test_{file}.py::test_{n}" for file in "abcdef" for n in range(4)]


def begun(seconds, status="passed"):
    results = [Result(id=test, status=status, seconds=seconds) for test in TESTS[:2]]
    return AnyReport(planned=report_of(dict.fromkeys(TESTS, "passed")).planned, results=results)


async def test_a_job_that_proves_long_is_spread_over_the_idle_devices_that_match(bench):
    wires = [await bench.wire(capabilities=CAPABILITIES) for _ in range(3)]
    await bench.wire(GPU, capabilities=CAPABILITIES)
    number = await bench.pull()
    lease = await wires[0].lease()

    assert await wires[0].send(lease, begun(20)) == 410

    leases = [await wire.lease() for wire in wires]
    shares = [list(filter(lease.spec.share(), TESTS)) for lease in leases]
    assert [len(share) for share in shares] == [8, 8, 8]
    for wire, lease, share in zip(wires, leases, shares, strict=True):
        assert (await bench.check(number)).status == "in_progress"
        await wire.send(lease, report_of(dict.fromkeys(share, "passed")), Ending.DONE)
    assert (await bench.check(number)).title == "24 tests passed"


def test_a_job_goes_on_if_it_is_short_or_has_seen_a_failure():
    reports = [begun(20), begun(0.5), begun(20, "failed")]
    assert [len(split_running(SPEC, report, CellHistory(), 0, 3)) for report in reports] == [3, 1, 1]


LISTINGS = st.dictionaries(
    st.sampled_from(TESTS), st.sampled_from(["", "", "", "", "x", "y"]), min_size=2
).map(lambda ties: [ListedTest(id=id, path=id.partition("::")[0], tie=tie) for id, tie in ties.items()])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(seen=LISTINGS, head=LISTINGS, base=LISTINGS, devices=st.integers(2, 6))
def test_shards_run_each_test_once_and_miss_every_test_that_only_the_base_has(seen, head, base, devices):
    started = TestReport(planned=seen, results=[Result(id=seen[0].id, status="passed", seconds=100)])
    shards = split_running(SPEC, started, CellHistory(), 100, devices)

    jobs = []
    for shard in shards:
        choice = Choice(shard, listing=head)
        taken = choice.taken(head, SUITE)
        report = TestReport(
            planned=taken,
            results=[Result(id=test.id, status="passed") for test in taken],
            compared=True,
            base_planned=choice.taken(base, SUITE),
        )
        jobs.append(
            TestJob(spec=shard, rule=DeviceRule(match="cpu"), commit="", state=JobState.DONE, report=report)
        )

    runs = CellRuns(SPEC, True, True, (), jobs)
    assert len(shards) <= devices
    assert sorted(r.id for job in jobs for r in job.report.results) == sorted(test.id for test in head)
    assert runs.base.keys() - runs.head.keys() == {t.id for t in base} - {t.id for t in head}
    assert not list(runs.gaps())
    for left_out in range(len(jobs)):
        assert list(CellRuns(SPEC, True, True, (), jobs[:left_out] + jobs[left_out + 1 :]).gaps())
    for shard in shards:
        inside, outside = ([t for t in seen if shard.share()(t.id) is mine] for mine in (True, False))
        assert {t.path for t in inside}.isdisjoint(t.path for t in outside)
        assert {t.tie for t in inside if t.tie}.isdisjoint(t.tie for t in outside)


async def test_a_job_that_was_stopped_at_a_bound_is_incomplete_and_teaches_later_jobs_nothing(bench):
    wire = await bench.wire()
    number = await bench.pull()
    stopped = Problem(summary=f"{STOPPED_AT_LIMIT} of 1 GiB of memory (`sandbox.memory_gib`)", in_code=False)
    await wire.work(ALREADY_FAILING.model_copy(update={"problems": (stopped,)}))
    assert (await bench.check(number)).title.startswith("Incomplete")
    assert "memory_gib" in (await bench.comment(number)).replace("\\", "")

    await bench.pull()
    assert (await wire.lease()).hints.base_results == ()
