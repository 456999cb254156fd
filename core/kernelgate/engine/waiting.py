"""What becomes of queued jobs while they wait for other jobs or for a device."""

from kernelgate.engine.builds import builds_itself
from kernelgate.engine.fleet import ONLINE_SECONDS
from kernelgate.engine.run import Purpose, Run
from kernelgate.engine.state import RunState
from kernelgate.model.jobs import BuildSpec, Job, JobState
from kernelgate.model.results import AnyReport, Problem

_LOOK_AGAIN_SECONDS = 3 * ONLINE_SECONDS


def review_queued(state: RunState[Run]) -> list[Job]:
    """Return the queued jobs that change: released, ended, or with another deadline."""
    reviewed = (
        (job, _after_needs(job, state) if job.needs else _with_deadline(job, state))
        for job in state.jobs
        if job.state is JobState.QUEUED
    )
    return [new for old, new in reviewed if new is not old]


def look_again_at(state: RunState[Run]) -> float | None:
    """Return when a queued job's deadline passes, or its device may have gone offline."""
    latest = state.now + _LOOK_AGAIN_SECONDS
    queued = (job for job in state.jobs if job.state is JobState.QUEUED)
    return min((min(job.deadline or latest, latest) for job in queued), default=None)


def _after_needs(job: Job, state: RunState[Run]) -> Job:
    """Release a job once all that it needs has succeeded. Otherwise it ends with their problems.

    The base's build only has to end: the job reports its failure, if it comes to need the base.
    """
    needed = [
        other for other in state.jobs if other.key in job.needs and other.state is not JobState.HANDED_ON
    ]
    if builds_itself(job, state) and all(other.state is JobState.QUEUED for other in needed):
        return job.model_copy(update={"needs": ()})
    vital = [other for other in needed if not (isinstance(other.spec, BuildSpec) and other.spec.of_base)]
    if any(other.unfinished for other in vital):
        return job
    if not job.rule.required and any(other.state is JobState.NO_DEVICE for other in vital):
        return job.model_copy(update={"state": JobState.NO_DEVICE})
    problems = [problem for other in vital for problem in other.report.problems]
    undone = {other.key: _why_undone(other) for other in vital if other.state is not JobState.DONE}
    undone |= dict.fromkeys(set(job.needs) - {other.key for other in needed}, "did not run")
    problems += [
        Problem(summary=f"it waits for a {key.kind} job of {key.cell.suite}, which {why}", in_code=False)
        for key, why in sorted(undone.items())
    ]
    if problems:
        return job.model_copy(update={"state": JobState.DONE, "report": AnyReport(problems=tuple(problems))})
    return job if any(other.unfinished for other in needed) else job.model_copy(update={"needs": ()})


def _why_undone(job: Job) -> str:
    if isinstance(job.spec, BuildSpec) and job.state is JobState.NO_DEVICE:
        return f"found no runner with a sandbox that matches `build_on: {job.rule.match}`"
    return "did not run"


def _with_deadline(job: Job, state: RunState[Run]) -> Job:
    """Give a job a deadline while no runner offers its device. Behind other jobs it waits for ever."""
    fleet, rule, now = state.fleet, job.rule, state.now
    offered = fleet.builders if isinstance(job.spec, BuildSpec) else fleet.devices
    suitable = [each for each in offered if each.can_take(rule.match, job.spec.requires, trusted=job.trusted)]
    deadline = None
    if fleet.local:
        deadline = None if suitable else now
    elif state.run.purpose is not Purpose.PROBE and not any(each.is_online(now) for each in suitable):
        deadline = job.deadline or now + (60 * rule.wait_minutes if rule.required or rule.workflow else 0)
        deadline = max(deadline, fleet.heard_by) if suitable else deadline
    if deadline is not None and deadline <= now:
        return job.model_copy(update={"state": JobState.NO_DEVICE})
    return job if deadline == job.deadline else job.model_copy(update={"deadline": deadline})
