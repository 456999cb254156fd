"""Queue probes. A round is a run on the default branch's tip, and lasts until its jobs have ended."""

from collections.abc import Collection, Sequence

from kernelgate.disabled.observed import with_seen
from kernelgate.engine.advance import Request, advance
from kernelgate.engine.fleet import Fleet
from kernelgate.engine.places import MARKERS_PER_JOB, place_key
from kernelgate.engine.run import Purpose
from kernelgate.engine.state import RunState
from kernelgate.model.jobs import JobState, NewJob, ProbeJob
from kernelgate.model.markers import Marker
from kernelgate_bot.scheduler.queue import save_step
from kernelgate_bot.store import jobs, runners, runs, tracking
from kernelgate_bot.store.database import Database, Transaction
from kernelgate_bot.store.rows import StoredRun, Task, Urgency
from kernelgate_bot.store.tracking import DAY
from kernelgate_bot.store.tracking_rows import TrackedMarker
from kernelgate_bot.tracking.needs import Needs, needs_of
from kernelgate_bot.tracking.state import TrackingState

_SCHEDULED = "scheduled"
"""The fingerprint of the jobs that count against the budget."""


async def queue_probes(
    database: Database, task: Task, state: TrackingState, to_offer: Collection[str]
) -> None:
    tracker, run = state.tracker, state.run
    available = {place.key for place in state.places if place.available}
    unfinished = [job for job in state.jobs if job.unfinished]
    stranded = [job.id for job in unfinished if place_key(job.spec.cell, job.rule) not in available]
    under_way = [job for job in unfinished if job.id not in stranded]
    needs = needs_of(state, under_way, to_offer)
    if run and (not under_way or _is_outdated(run, state, needs)):
        run = None
        needs, under_way = needs_of(state, [], to_offer) if under_way else needs, []
    async with database.read() as tx:
        spent = await tracking.seconds_spent(tx, task.repository_id, _SCHEDULED, state.now - DAY)
    planned = [
        each.place.job(tracker.config, _markers(each.prompt[start:]))
        for each in needs
        for start in range(0, len(each.prompt), MARKERS_PER_JOB)
    ]
    budget = 60 * tracker.config.disabled.probe_budget_minutes
    planned += _scheduled(state, run, needs, under_way, budget - spent)
    if not (planned or state.run):
        return
    async with database.write() as tx:
        if run is None:
            await runs.retire(tx, task)
        if run or planned:
            current = RunState(
                run or await runs.add(tx, _new_round(task, state)), state.jobs if run else (), state.now
            )
            await save_step(tx, advance(current, Request(queue=planned, replace=stranded if run else ())))
            if any(suite.build_on for suite in current.run.config.suites.values()):
                await _settle(tx, current.run)


async def _settle(tx: Transaction, run: StoredRun) -> None:
    """Queue the builds that the round's probes wait for, and release the probes whose builds have ended."""
    devices = await runners.devices_for(tx, run.repository_id)
    fleet = Fleet(devices, builders=await runners.builders_for(tx, run.repository_id))
    while not (step := advance(RunState(run, await jobs.of_run(tx, run.id), tx.now(), fleet))).settled:
        await save_step(tx, step, Urgency.LOW)
        run = run.model_copy(update=step.run_changes)


def _markers(wanted: Sequence[TrackedMarker]) -> list[Marker]:
    """Return one job's markers."""
    return [with_seen(each.marker, each.seen) for each in wanted[:MARKERS_PER_JOB]]


def _is_outdated(run: StoredRun, state: TrackingState, needs: Sequence[Needs]) -> bool:
    untouched = all(job.state is JobState.QUEUED for job in state.jobs)
    moved = run.head_sha != state.tracker.head_sha or any(
        each.tracked.changed_at > run.created_at for each in state.markers
    )
    return moved and (untouched or state.overdue or any(each.prompt for each in needs))


def _scheduled(
    state: TrackingState,
    run: StoredRun | None,
    needs: Sequence[Needs],
    under_way: Sequence[ProbeJob],
    seconds: float,
) -> list[NewJob]:
    """Plan one job at a time in each place, sharing what is left of the day's budget."""
    holding = [job for job in under_way if job.fingerprint == _SCHEDULED]
    seconds -= sum(job.spec.probe_seconds or 0 for job in holding)
    busy = {place_key(job.spec.cell, job.rule) for job in holding}
    shares = [
        (each.place, due)
        for each in needs
        if each.place.key not in busy
        and (due := [m for m in each.scheduled if run is None or m.changed_at <= run.created_at])
    ]
    # Every available place has its share kept for it, so that one whose runner is away holds up no other.
    ways = sum(place.available for place in state.places) - len(busy)
    return [
        place.job(state.tracker.config, _markers(due), seconds / ways).model_copy(
            update={"fingerprint": _SCHEDULED}
        )
        for place, due in (shares if seconds >= 1 else ())
    ]


def _new_round(task: Task, state: TrackingState) -> StoredRun:
    tracker = state.tracker
    return StoredRun(
        **dict(task),
        head_sha=tracker.head_sha,
        base_ref=tracker.repo.default_branch,
        base_sha=None,
        created_at=state.now,
        config=tracker.config,
        started=True,
        purpose=Purpose.PROBE,
        headline="Probing disabled tests",
    )
