"""Disabled tests on a bench."""

from kernelgate.model.protocol import Ending
from kernelgate.model.results import AnyReport, ProbeResult
from kernelgate_bot.store import jobs, runs, tracking
from tests.support.bench import CONFIG, SUITE

OFF = "tests/test_off.py"
UNSCHEDULED = {CONFIG: SUITE + "disabled: {probe_budget_minutes: 0}\n"}
OFFERING = {CONFIG: SUITE + "disabled: {probe_budget_minutes: 0, open_pull_requests: true}\n"}


def disabled(**blockers):
    """A test file, from each test's name and what it waits for."""
    return "import pytest\n" + "".join(
        "\n\n@pytest.mark.disabled("
        + (f'until="{until}", ' if until else "")
        + f'reason="broken")\ndef {name}():\n    pass\n'
        for name, until in blockers.items()
    )


async def push(bench, files):
    sha = await bench.maintainer.push("main", files)
    await bench.settle()
    return sha


async def sweep(bench):
    """The pass that the schedule would bring."""
    await bench.settle()
    async with bench.database.write() as tx:
        await tracking.wake(tx, [bench.project.repo.id])
    await bench.settle()


async def own(bench, state="all", pulls=False):
    await bench.settle()
    return [
        each for each in await bench.maintainer.issues(state, pulls=pulls) if each.author.endswith("[bot]")
    ]


async def section(bench, title):
    """One part of the one tracking issue; empty when it has none of that title."""
    (issue,) = await own(bench)
    return issue.body.partition(f"### {title} (")[2].partition("### ")[0]


async def queued_probes(bench):
    await bench.settle()
    async with bench.database.read() as tx:
        current = await runs.current_in(tx, bench.project.repo.id)
        return [
            job
            for run in current
            for job in await jobs.of_run(tx, run.id)
            if (job.spec.kind, job.state) == ("probe", "queued")
        ]


def probed(lease, outcome="passes", **by_test):
    outcomes = [by_test.get(marker.test, outcome) for marker in lease.spec.probes]
    runs = lease.spec.probe_runs
    return AnyReport(
        probes=[
            ProbeResult(
                path=m.path,
                line=m.line,
                test=m.test,
                outcome=each,
                runs=runs,
                failures=runs * (each == "fails"),
            )
            for m, each in zip(lease.spec.probes, outcomes, strict=True)
        ]
    )


async def probe(bench, wire, outcome="passes", **by_test):
    """Take the next job, which must be a probe, and finish it."""
    await bench.settle()
    lease = await wire.lease()
    assert lease.spec.probes
    assert await wire.send(lease, probed(lease, outcome, **by_test), Ending.DONE) == 204
    await bench.settle()
    return lease


def names(job):
    return [marker.test for marker in job.spec.probes]
