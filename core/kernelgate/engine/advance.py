"""The one function that drives a run, for the bot and for the command line alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic

from kernelgate.engine.builds import failed_builds, missing_builds, needing_builds, unwanted_builds
from kernelgate.engine.conclusion import Summary, summarize, verdict_of
from kernelgate.engine.plan.model import PlannedJob
from kernelgate.engine.rejoining import rejoined_jobs
from kernelgate.engine.run import Override, Purpose, Retested
from kernelgate.engine.state import R, RunState
from kernelgate.engine.verdict.model import Verdict
from kernelgate.engine.waiting import look_again_at, review_queued
from kernelgate.model.jobs import Job, JobState, NewJob


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a person or a schedule asks of a run."""

    queue: Sequence[NewJob] = ()
    planned: Sequence[PlannedJob] = ()
    """Jobs that join the plan, each in place of any for the same cell."""
    replace: Sequence[int] = ()
    """Ids of jobs that no longer count."""
    retested: Sequence[Retested] = ()
    cancel: bool = False
    approve_by: str | None = None
    withdraw_approval: bool = False
    override: Override | None = None


@dataclass(frozen=True)
class Step(Generic[R]):
    """What to do next. Carry it out and advance again; the verdict holds once a step is `settled`."""

    state: RunState[R]
    run_changes: dict[str, Any]
    """New values for fields of the run."""
    cancel: bool = False
    """Cancel every unfinished job."""
    replace: Sequence[int] = ()
    """Ids of jobs to cancel and to leave out from now on."""
    reuse: Sequence[Job] = ()
    """Finished jobs to add."""
    queue: Sequence[NewJob] = ()
    update: Sequence[Job] = ()
    """New versions of queued jobs, to be ignored for any that has started meanwhile."""
    look_again_at: float | None = None

    @property
    def settled(self) -> bool:
        return not any((self.run_changes, self.cancel, self.replace, self.reuse, self.queue, self.update))

    @cached_property
    def summary(self) -> Summary:
        return summarize(self.state)

    @cached_property
    def verdict(self) -> Verdict:
        return verdict_of(self.state)


def advance(state: RunState[R], request: Request | None = None) -> Step[R]:
    """Decide a run's next step. Reads and changes nothing but its arguments and its result."""
    step = _next_step(state, request)
    if step.queue:
        queue = needing_builds(state, step.queue)
        return replace(step, queue=queue, replace=[*step.replace, *failed_builds(state, queue)])
    if request or step.run_changes:
        return step
    if builds := missing_builds(state):
        return Step(state, {}, queue=builds)
    if step.settled and (unwanted := unwanted_builds(state)):
        return Step(state, {}, replace=unwanted)
    return step


def _next_step(state: RunState[R], request: Request | None) -> Step[R]:
    run = state.run
    if request:
        return _grant(state, request)
    if not (state.active or run.paused):
        return Step(state, {"paused": True}, cancel=True)
    if state.active and run.paused:
        again = _cancelled(state) if state.may_run else []
        return Step(state, {"paused": False}, replace=[job.id for job in again], queue=_anew(again))
    if state.may_run and run.plan.jobs and not run.started:
        reused = {job.spec.cell for job in state.reusable}
        queue = [each for job in run.plan.jobs if job.spec.cell not in reused for each in job.pinned_jobs()]
        return Step(state, {"started": True}, reuse=state.reusable, queue=queue)
    if rejoined := rejoined_jobs(state):
        return Step(state, {}, queue=rejoined)
    return Step(state, {}, update=review_queued(state), look_again_at=look_again_at(state))


def _grant(state: RunState[R], request: Request) -> Step[R]:
    run = state.run
    changes: dict[str, Any] = {}
    under_way = [
        (job.spec, job.rule) for job in state.jobs if job.unfinished and job.id not in request.replace
    ]
    queue = [job for job in request.queue if not (job.spec.idle and (job.spec, job.device) in under_way)]
    if run.purpose is not Purpose.PROBE and (request.replace or any(not job.spec.idle for job in queue)):
        changes.update(round=run.round + 1, conclusion=None, headline="", decided_at=None)
    if request.planned:
        by_cell = {job.spec.cell: job for job in (*run.plan.jobs, *request.planned)}
        changes["plan"] = run.plan.model_copy(update={"jobs": tuple(by_cell.values())})
    if request.retested:
        changes["retested"] = (*run.retested, *request.retested)
    if request.override:
        changes["override"] = request.override
    if request.withdraw_approval:
        changes["approved_by"] = None
    again = []
    if request.approve_by and not run.approved_by:
        changes["approved_by"], again = request.approve_by, _cancelled(state)
    replace = [*request.replace, *(job.id for job in again)]
    return Step(state, changes, cancel=request.cancel, replace=replace, queue=[*queue, *_anew(again)])


def _cancelled(state: RunState[R]) -> list[Job]:
    return [job for job in state.jobs if job.state is JobState.CANCELLED]


def _anew(jobs: Sequence[Job]) -> list[NewJob]:
    return [
        NewJob(
            spec=job.spec, device=job.rule, fingerprint=job.fingerprint, commit=job.commit, needs=job.needs
        )
        for job in jobs
    ]
