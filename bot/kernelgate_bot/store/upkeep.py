"""Queries across all repositories: backlog counts, paced writes and retention."""

from typing import Any, NamedTuple

from sqlalchemy import delete, func, insert, select

from kernelgate.engine.verdict.forgetting import without_logs
from kernelgate.model.jobs import Job, JobState
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.inbox import State
from kernelgate_bot.store.rows import RunnerDevice
from kernelgate_bot.store.schema import baselines, devices, github_writes, inbox, jobs, tasks


class Lags(NamedTuple):
    """How many seconds the oldest waiting event, due task and queued job have waited."""

    inbox: float
    tasks: float
    queue: float


async def lags(tx: Transaction) -> Lags:
    now = tx.now()
    oldest = (
        select(func.min(inbox.c.received_at)).where(inbox.c.state == State.WAITING),
        select(func.min(tasks.c.due_at)).where(tasks.c.due_at < now),
        select(func.min(jobs.c.queued_at)).where(jobs.c.state == JobState.QUEUED, ~jobs.c.idle),
    )
    return Lags(*[now - (await tx.scalar(each) or now) for each in oldest])


async def count_set_aside(tx: Transaction) -> dict[str, int]:
    kinds = {"event": inbox.c.state == State.SET_ASIDE, "task": tasks.c.set_aside}
    return {kind: await tx.scalar(select(func.count()).where(which)) for kind, which in kinds.items()}


async def count_jobs(tx: Transaction, *states: JobState) -> dict[str, int]:
    return {each.value: await tx.scalar(select(func.count()).where(jobs.c.state == each)) for each in states}


async def all_devices(tx: Transaction) -> list[RunnerDevice]:
    return [each for each in await tx.all(RunnerDevice, select(devices)) if not each.is_builder]


async def booked_writes(tx: Transaction, installation_id: int, since: float) -> tuple[Any, ...]:
    """Lock an installation's writes, forget those before `since`, and return their count, first and last."""
    at, own = github_writes.c.at, github_writes.c.installation_id == installation_id
    await tx.lock(f"writes {installation_id}")
    await tx.execute(delete(github_writes).where(own, at < since))
    return tuple((await tx.execute(select(func.count(), func.min(at), func.max(at)).where(own))).one())


async def book_write(tx: Transaction, installation_id: int, at: float) -> None:
    await tx.execute(insert(github_writes).values(installation_id=installation_id, at=at))


async def expire(tx: Transaction, horizon: float, most_jobs: int) -> bool:
    """Delete events, baselines, devices and logs from before `horizon`. Return whether more may be left."""
    await tx.execute(delete(inbox).where(inbox.c.received_at < horizon, inbox.c.state != State.WAITING))
    await tx.execute(delete(baselines).where(baselines.c.at < horizon))
    await tx.execute(delete(devices).where(devices.c.seen_at < horizon))
    rows = await tx.all(Job, select(jobs).where(jobs.c.has_logs, jobs.c.ended_at < horizon).limit(most_jobs))
    for job in rows:
        await tx.update(jobs, jobs.c.id == job.id, report=without_logs(job), has_logs=False)
    return len(rows) == most_jobs
