"""The workflow runs started for jobs."""

from typing import Any

from sqlalchemy import func, insert, select

from kernelgate.model.jobs import JobState
from kernelgate.model.record import Record
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.schema import dispatches, jobs


class Dispatch(Record):
    id: int
    job_id: int
    job_attempts: int
    sent: bool
    workflow_run_id: int | None
    """None at first on older Enterprise Servers, which tell it only when the run claims its job."""
    runner_id: int | None


async def open_in(tx: Transaction, repository_id: int) -> list[Dispatch]:
    return await tx.all(Dispatch, select(dispatches).filter_by(repository_id=repository_id, open=True))


async def open_for(tx: Transaction, job_id: int) -> Dispatch | None:
    return await tx.first(Dispatch, select(dispatches).filter_by(job_id=job_id, open=True).with_for_update())


async def jobs_without(tx: Transaction, repository_id: int) -> list[int]:
    """Return the queued jobs that need a workflow run and have none."""
    served = select(dispatches.c.job_id).where(dispatches.c.open)
    queued = select(jobs.c.id).filter_by(repository_id=repository_id, state=JobState.QUEUED, by_workflow=True)
    return await tx.scalars(queued.where(jobs.c.id.not_in(served), jobs.c.needs == ()).order_by(jobs.c.rank))


async def count_for(tx: Transaction, job_id: int) -> int:
    return int(await tx.scalar(select(func.count()).where(dispatches.c.job_id == job_id)))


async def add(tx: Transaction, repository_id: int, job_id: int, job_attempts: int) -> None:
    row = {"repository_id": repository_id, "job_id": job_id, "job_attempts": job_attempts}
    await tx.execute(insert(dispatches).values(**row, sent=False, open=True))


async def change(tx: Transaction, dispatch: Dispatch, **values: Any) -> None:
    await tx.update(dispatches, dispatches.c.id == dispatch.id, **values)
