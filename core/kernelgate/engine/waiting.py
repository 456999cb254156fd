"""What becomes of queued jobs while they wait for other jobs or for a device."""

from kernelgate.engine.fleet import ONLINE_SECONDS
from kernelgate.engine.run import Purpose, Run
from kernelgate.engine.state import RunState
from kernelgate.model.jobs import Job, JobState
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
    """Release a job once all that it needs has succeeded. Otherwise it ends with their problems."""
    needed = [
        other for other in state.jobs if other.key in job.needs and other.state is not JobState.HANDED_ON
    ]
    if any(other.unfinished for other in needed):
        return job
    problems = [problem for other in needed for problem in other.report.problems]
    undone = {other.key for other in needed if other.state is not JobState.DONE}
    undone |= set(job.needs) - {other.key for other in needed}
    problems += [
        Problem(
            summary=f"it waits for a {key.kind} job of {key.cell.suite}, which did not run", in_code=False
        )
        for key in sorted(undone)
    ]
    if problems:
        return job.model_copy(update={"state": JobState.DONE, "report": AnyReport(problems=tuple(problems))})
    return job.model_copy(update={"needs": ()})


def _with_deadline(job: Job, state: RunState[Run]) -> Job:
    """Give a job a deadline while no runner offers its device. Behind other jobs it waits for ever."""
    fleet, rule, now = state.fleet, job.rule, state.now
    suitable = [
        each for each in fleet.devices if each.can_take(rule.match, job.spec.requires, trusted=job.trusted)
    ]
    deadline = None
    if fleet.local:
        deadline = None if suitable else now
    elif state.run.purpose is not Purpose.PROBE and not any(each.is_online(now) for each in suitable):
        deadline = job.deadline or now + (60 * rule.wait_minutes if rule.required or rule.workflow else 0)
        deadline = max(deadline, fleet.heard_by) if suitable else deadline
    if deadline is not None and deadline <= now:
        return job.model_copy(update={"state": JobState.NO_DEVICE})
    return job if deadline == job.deadline else job.model_copy(update={"deadline": deadline})
