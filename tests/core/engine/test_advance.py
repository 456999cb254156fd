"""A run's life on the pure engine, where time is only a number."""

from dataclasses import replace

import pytest

from kernelgate.config.models import Config, DeviceRule
from kernelgate.engine.advance import advance
from kernelgate.engine.fleet import Fleet, FleetDevice
from kernelgate.engine.plan.planning import plan_everything
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.model.jobs import Job, JobState, NewJob
from kernelgate.model.results import AnyReport, Problem
from tests.support.bench import CPU, FAILING, GPU, ONE, PASSING, TWO, report_of

START = 1000
INCOMPLETE = "Incomplete: tests that should have run did not"


def settled(state, **changes):
    """Return the state once the changes are made and every step is carried out."""
    state = replace(state, **changes)
    while not (step := advance(state)).settled:
        updated = {job.id: job for job in step.update}
        jobs = [updated.get(job.id, job) for job in state.jobs]
        jobs += [Job.queued(new, "head", state.now, id=len(jobs) + n) for n, new in enumerate(step.queue)]
        state = replace(state, run=state.run.model_copy(update=step.run_changes), jobs=jobs)
    return state


def started(online=(CPU,), **rules):
    """Return a run of one suite on `cpu`, and on a device for each of `rules`."""
    suite = {"type": "pytest", "root": "tests", "devices": ["cpu", *rules]}
    devices = {name: {"match": name, **rule} for name, rule in rules.items()}
    config = Config.model_validate({"suites": {"unit": suite}, "devices": devices})
    run = Run(head_sha="head", config=config, plan=plan_everything(config))
    fleet = Fleet([FleetDevice(device=device, seen_at=START) for device in online])
    return settled(RunState(run, [], START, fleet))


def reported(state, report, device="cpu"):
    done = {"state": JobState.DONE, "report": report}
    jobs = [job.model_copy(update=done) if job.spec.cell.device == device else job for job in state.jobs]
    return settled(state, jobs=jobs)


@pytest.mark.parametrize(
    ("report", "summary"),
    [
        (PASSING, ("success", "2 tests passed")),
        (AnyReport(), ("failure", INCOMPLETE)),
        (PASSING.model_copy(update={"results": PASSING.results[:1]}), ("failure", INCOMPLETE)),
        (report_of({ONE: "skipped", TWO: "skipped"}), ("failure", INCOMPLETE)),
        (
            AnyReport(problems=[Problem(summary="build failed: a.c:1: error")]),
            ("failure", "A suite could not be built or run"),
        ),
    ],
    ids=["whole", "empty", "truncated", "all skipped", "no build"],
)
def test_a_job_is_green_only_if_it_ran_its_tests(report, summary):
    assert advance(reported(started(), report)).summary == summary


def test_a_missing_device_is_awaited_until_its_deadline():
    state = reported(started(gpu={"wait_minutes": 2}), PASSING)

    waiting = advance(settled(state, now=START + 119))
    assert waiting.summary == (None, "Waiting for a runner with device gpu")
    assert waiting.look_again_at == START + 120
    given_up = advance(settled(state, now=START + 120))
    assert given_up.summary == ("timed_out", "Incomplete: no runner with device gpu")


def test_an_optional_device_that_no_runner_offers_is_not_awaited():
    state = started(gpu={"required": False})

    assert advance(reported(state, PASSING)).summary.conclusion == "success"


def test_an_optional_device_that_a_runner_offers_is_awaited_and_counts():
    state = reported(started((CPU, GPU), gpu={"required": False}), PASSING)

    assert advance(state).summary == (None, "Testing")
    assert advance(reported(state, FAILING, "gpu")).summary.conclusion == "failure"


def with_follower(state, **fields):
    """Add a job on `gpu` that needs the run's first job."""
    (first,) = state.jobs
    spec = first.spec.model_copy(update={"cell": first.spec.cell._replace(device="gpu")})
    new = NewJob(spec=spec, device=DeviceRule(match="gpu"), needs=[first.key], **fields)
    return settled(state, jobs=[first, Job.queued(new, "head", START, id=9)])


def test_a_job_is_released_once_what_it_needs_has_ended_well():
    state = with_follower(started(online=(CPU, GPU)))
    assert state.jobs[1].needs

    follower = reported(state, PASSING).jobs[1]
    assert (follower.state, follower.needs) == (JobState.QUEUED, ())


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ({"state": JobState.DONE, "report": AnyReport(problems=[Problem(summary="build failed")])}, "fail"),
        ({"state": JobState.ABANDONED}, "incomplete"),
    ],
)
def test_a_job_never_starts_if_what_it_needs_went_wrong(ending, verdict):
    state = with_follower(started(online=(CPU, GPU)))

    state = settled(state, jobs=[state.jobs[0].model_copy(update=ending), state.jobs[1]])

    assert not state.jobs[1].unfinished
    assert [cell.verdict for cell in state.judgement.cells] == [verdict, verdict]


def test_results_at_another_commit_are_judged_apart():
    state = reported(with_follower(started(online=(CPU, GPU)), commit="older"), PASSING)

    state = reported(state, FAILING, "gpu")

    assert advance(state).summary == ("success", "2 tests passed")
    assert state.judgement_at("older").verdict == "fail"
