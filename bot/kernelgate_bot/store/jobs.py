"""Jobs, and the pieces of their reports."""

import secrets
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, delete, func, insert, or_, select, update

from kernelgate.model.jobs import BuildSpec, Device, JobKey, JobState
from kernelgate.model.results import AnyReport
from kernelgate_bot.store import tasks
from kernelgate_bot.store.database import Signal, Transaction
from kernelgate_bot.store.rows import Runner, StoredJob, Task, TaskKind
from kernelgate_bot.store.schema import jobs, report_pieces

_QUEUED = jobs.c.state == JobState.QUEUED
_RUNNING = jobs.c.state == JobState.RUNNING
_NEVER = 1e18
"""The `not_before` of a job that waits for others."""
_BUILDS = (" " + jobs.c.requires + " ").contains(f" {BuildSpec.kind} ")
_NO_HOLDER = dict.fromkeys(("lease", "lease_until", "runner_id", "device_id", "device", "started_at"))


class Demand(NamedTuple):
    """What some queued jobs have in common, as far as a device's fitness goes."""

    repository_id: int
    match: str
    trusted: bool
    idle: bool
    requires: str
    """Capabilities, separated by spaces."""


class Holding(NamedTuple):
    """The fields of a leased job that a heartbeat needs."""

    id: int
    run_id: int
    state: str
    sequence: int
    device_id: str
    idle: bool


async def add(tx: Transaction, new: Sequence[StoredJob]) -> None:
    rows = [
        {name: value for name, value in job if name != "id"}
        | {"match": job.rule.match, "has_logs": True, "by_workflow": bool(job.rule.workflow)}
        | {"idle": job.spec.idle, "requires": " ".join(sorted(job.spec.requires))}
        | ({"not_before": _NEVER} if job.needs else {})
        for job in new
    ]
    if rows:
        await tx.execute(insert(jobs), rows)
        tx.signals.add(Signal.JOBS)
        await _wake_workflows(tx, new)


async def _wake_workflows(tx: Transaction, changed: Sequence[StoredJob]) -> None:
    repository_ids = {job.repository_id for job in changed if job.rule.workflow}
    await tasks.wake(tx, [Task(kind=TaskKind.WORKFLOWS, repository_id=each) for each in repository_ids])


async def _with_pieces(tx: Transaction, job: StoredJob) -> StoredJob:
    if job.state is not JobState.RUNNING:
        return job
    pieces = select(report_pieces.c.piece).filter_by(job_id=job.id).order_by(report_pieces.c.sequence)
    return job.model_copy(update={"report": AnyReport.joined(await tx.scalars(pieces))})


async def get(tx: Transaction, job_id: int) -> StoredJob:
    (job,) = await tx.all(StoredJob, select(jobs).where(jobs.c.id == job_id))
    return await _with_pieces(tx, job)


async def of_run(tx: Transaction, run_id: int) -> list[StoredJob]:
    """Return a run's live jobs, oldest first, with all that they have reported."""
    found = await tx.all(StoredJob, select(jobs).filter_by(run_id=run_id, live=True).order_by(jobs.c.id))
    return [await _with_pieces(tx, job) for job in found]


async def builds_of_run(tx: Transaction, run_id: int) -> list[StoredJob]:
    found = select(jobs).filter_by(run_id=run_id, live=True).where(_BUILDS)
    return await tx.all(StoredJob, found.order_by(jobs.c.id))


async def change(tx: Transaction, job_id: int, state_now: JobState, **values: Any) -> bool:
    """Update a job if it is still in `state_now`, and return whether it was."""
    return await tx.update(jobs, jobs.c.id == job_id, jobs.c.state == state_now, **values)


async def end(tx: Transaction, job: StoredJob, state: JobState) -> None:
    if await change(tx, job.id, job.state, state=state, report=job.report, ended_at=tx.now()):
        await tx.execute(delete(report_pieces).where(report_pieces.c.job_id == job.id))
        await _wake_workflows(tx, [job])


async def cancel(tx: Transaction, run_id: int, only: Collection[int] | None = None) -> None:
    unfinished = select(jobs).where(jobs.c.run_id == run_id, or_(_QUEUED, _RUNNING)).order_by(jobs.c.id)
    # Lock, then read: a job that is being handed on has a successor by the time that it is ours.
    await tx.execute(unfinished.with_only_columns(jobs.c.id).with_for_update())
    for job in await tx.all(StoredJob, unfinished.with_for_update()):
        if only is None or job.id in only:
            await end(tx, await _with_pieces(tx, job), JobState.CANCELLED)


async def replace(tx: Transaction, run_id: int, replaced: Collection[int]) -> None:
    await cancel(tx, run_id, replaced)
    await tx.update(jobs, jobs.c.id.in_(replaced), live=False)


async def requeue(tx: Transaction, job_id: int, attempts: int, not_before: float = 0) -> None:
    """Start a running job afresh, in its old place in the queue."""
    fresh = {"state": JobState.QUEUED, "sequence": 0, "attempts": attempts, "not_before": not_before}
    await change(tx, job_id, JobState.RUNNING, **fresh, **_NO_HOLDER, deadline=None)
    await tx.execute(delete(report_pieces).where(report_pieces.c.job_id == job_id))
    tx.signals.add(Signal.JOBS)


async def hold_back(tx: Transaction, job: StoredJob, needs: Sequence[JobKey]) -> None:
    """Take a job that has not begun back into the queue, to wait for other jobs."""
    await requeue(tx, job.id, job.attempts, _NEVER)
    await change(tx, job.id, JobState.QUEUED, needs=needs)


async def rerank(tx: Transaction, run_id: int, head_start: float) -> None:
    waiting = update(jobs).where(jobs.c.run_id == run_id, or_(_QUEUED, _RUNNING), ~jobs.c.idle)
    await tx.execute(waiting.values(rank=jobs.c.turn - head_start))


async def demands(tx: Transaction, waited: float | None = None) -> set[Demand]:
    kinds = select(*(jobs.c[name] for name in Demand._fields)).where(_QUEUED, jobs.c.not_before <= tx.now())
    if waited:
        kinds = kinds.where(jobs.c.queued_at <= tx.now() - waited)
    return {Demand(*row) for row in await tx.execute(kinds.distinct())}


def _meets(demand: Demand) -> ColumnElement[bool]:
    return and_(*(jobs.c[name] == value for name, value in demand._asdict().items()))


async def lease(
    tx: Transaction, wanted: Collection[Demand], runner: Runner, device: Device, seconds: float
) -> StoredJob | None:
    """Hand the first queued job among `wanted` to a device. One statement, so it goes out only once."""
    now = tx.now()
    # A build waits for another run's that is the same, and then finds its archive.
    under_way = select(jobs.c.fingerprint).where(_RUNNING, _BUILDS).correlate(None)
    first = (
        select(jobs.c.id)
        .where(jobs.c.fingerprint.not_in(under_way))
        .where(_QUEUED, jobs.c.not_before <= now, or_(*map(_meets, wanted)))
        .filter_by(**({"id": runner.job_id} if runner.job_id else {}))
        .order_by(jobs.c.rank)
        .limit(1)
        .with_for_update(skip_locked=True)
    )
    held = (
        update(jobs)
        .where(jobs.c.id == first.scalar_subquery())
        .values(
            state=JobState.RUNNING,
            lease=secrets.token_hex(16),
            lease_until=now + seconds,
            runner_id=runner.id,
            device_id=device.id,
            device=device,
            started_at=now,
        )
    )
    return await tx.first(StoredJob, held.returning(jobs))


async def holding(tx: Transaction, lease_id: str, runner_id: int) -> Holding | None:
    held = select(*(jobs.c[name] for name in Holding._fields)).filter_by(lease=lease_id, runner_id=runner_id)
    row = (await tx.execute(held.with_for_update())).first()
    return Holding(*row) if row else None


async def add_piece(tx: Transaction, job_id: int, sequence: int, piece: AnyReport) -> None:
    failures = sum(result.status.is_failure for result in piece.results)
    row = {"job_id": job_id, "sequence": sequence, "piece": piece, "failures": failures}
    await tx.execute(insert(report_pieces).values(**row))


async def piece_count(tx: Transaction, job_id: int) -> int:
    counted = select(func.count()).select_from(report_pieces).filter_by(job_id=job_id)
    return int((await tx.execute(counted)).scalar_one())


async def held_by(tx: Transaction, runner_id: int, device_id: str) -> list[StoredJob]:
    held = select(jobs).where(_RUNNING, jobs.c.runner_id == runner_id, jobs.c.device_id == device_id)
    return await tx.all(StoredJob, held.with_for_update())


async def expired(tx: Transaction) -> list[StoredJob]:
    overdue = select(jobs).where(_RUNNING, jobs.c.lease_until < tx.now())
    return await tx.all(StoredJob, overdue.with_for_update(skip_locked=True))


async def extend_leases(tx: Transaction, seconds: float) -> None:
    await tx.update(jobs, _RUNNING, lease_until=tx.now() + seconds)


async def busy_devices(tx: Transaction) -> set[tuple[int, str]]:
    rows = await tx.execute(select(jobs.c.runner_id, jobs.c.device_id).where(_RUNNING, ~jobs.c.idle))
    return {(runner_id, device_id) for runner_id, device_id in rows}


async def update_queued(tx: Transaction, job: StoredJob) -> None:
    """Store the engine's new version of a queued job, unless it has started meanwhile."""
    released = {} if job.needs or job.not_before != _NEVER else {"not_before": 0}
    ended = {} if job.unfinished else {"report": job.report, "ended_at": tx.now()}
    planned = job.model_dump(include={"state", "deadline"})
    await change(tx, job.id, JobState.QUEUED, needs=job.needs, **planned, **released, **ended)
    if released or ended:
        tx.signals.add(Signal.JOBS)
        await _wake_workflows(tx, [job])
