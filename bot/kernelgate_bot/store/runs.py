"""Runs: one for each commit that was gated."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import exists, insert, select, update

from kernelgate.engine.run import Conclusion, Purpose
from kernelgate.model.protocol import TestMerge
from kernelgate_bot.store import jobs
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredRun, Task
from kernelgate_bot.store.schema import repositories, runs
from kernelgate_bot.store.tasks import rows_of


class Brief(Task):
    """A run without its plan."""

    id: int
    head_sha: str
    base_sha: str | None
    base_ref: str
    purpose: Purpose
    claims_fix: bool
    paused: bool
    round: int
    conclusion: Conclusion | None
    headline: str
    private: bool = False
    """Whether its repository is private now."""


_PRIVATE = exists().where(repositories.c.id == runs.c.repository_id, repositories.c.private).correlate(runs)
_BRIEF = select(*(runs.c[name] for name in Brief.model_fields if name in runs.c), _PRIVATE.label("private"))


async def get(tx: Transaction, run_id: int) -> StoredRun | None:
    return await tx.first(StoredRun, select(runs).where(runs.c.id == run_id))


async def brief(tx: Transaction, run_id: int) -> Brief:
    (found,) = await tx.all(Brief, _BRIEF.where(runs.c.id == run_id))
    return found


async def briefs(tx: Transaction, repository_id: int, run_ids: Collection[int]) -> dict[int, Brief]:
    found = _BRIEF.where(runs.c.repository_id == repository_id, runs.c.id.in_(run_ids))
    return {run.id: run for run in await tx.all(Brief, found)}


async def current_brief(tx: Transaction, task: Task) -> Brief | None:
    return await tx.first(Brief, _BRIEF.where(rows_of(runs, task), runs.c.current))


async def last_repeat(tx: Transaction, run: StoredRun) -> Brief | None:
    """Return the last of the task's later runs that tested the same commit."""
    later = _BRIEF.where(rows_of(runs, run.task), runs.c.head_sha == run.head_sha, runs.c.id > run.id)
    return await tx.first(Brief, later.order_by(runs.c.id.desc()).limit(1))


async def merge_of(tx: Transaction, run_id: int) -> TestMerge | None:
    merge: TestMerge | None = await tx.scalar(select(runs.c.merge).where(runs.c.id == run_id))
    return merge


async def current(tx: Transaction, task: Task) -> StoredRun | None:
    return await tx.first(StoredRun, select(runs).where(rows_of(runs, task), runs.c.current))


async def previous(tx: Transaction, task: Task) -> StoredRun | None:
    """Return the task's latest run that has had jobs."""
    started = select(runs).where(rows_of(runs, task), runs.c.started)
    return await tx.first(StoredRun, started.order_by(runs.c.id.desc()).limit(1))


async def current_in(tx: Transaction, repository_id: int, head_sha: str | None = None) -> list[Brief]:
    found = _BRIEF.where(runs.c.repository_id == repository_id, runs.c.current)
    return await tx.all(Brief, found if head_sha is None else found.where(runs.c.head_sha == head_sha))


async def unpaused_at(tx: Transaction, repository_id: int, commits: Collection[str]) -> list[Brief]:
    """Return the current runs of these commits, except the paused ones."""
    found = _BRIEF.where(runs.c.repository_id == repository_id, runs.c.current, ~runs.c.paused)
    return await tx.all(Brief, found.where(runs.c.head_sha.in_(commits)))


async def unplanned_in(tx: Transaction, repository_id: int) -> list[Task]:
    """Return the tasks whose current run has no plan, newest first."""
    found = _BRIEF.where(
        runs.c.repository_id == repository_id, runs.c.current, runs.c.plan_error.is_not(None), ~runs.c.paused
    )
    return [run.task for run in await tx.all(Brief, found.order_by(runs.c.id.desc()))]


async def sharing(tx: Transaction, run: StoredRun | Brief) -> list[Brief]:
    """Return the other current runs that share the check on this run's commit."""
    found = await current_in(tx, run.repository_id, run.head_sha)
    return [each for each in found if each.id != run.id and each.kind.has_check]


async def left_open(tx: Transaction, task: Task) -> list[Brief]:
    """Return the superseded runs whose check may still be in progress."""
    return await tx.all(Brief, _BRIEF.where(rows_of(runs, task), ~runs.c.current, runs.c.check_open))


async def retire(tx: Transaction, task: Task) -> None:
    """End the current run, and cancel its jobs."""
    retired = update(runs).where(rows_of(runs, task), runs.c.current).values(current=False)
    for run_id in await tx.scalars(retired.returning(runs.c.id)):
        await jobs.cancel(tx, run_id)


async def add(tx: Transaction, run: StoredRun) -> StoredRun:
    await retire(tx, run.task)
    row = {name: value for name, value in run if name != "id"}
    return run.model_copy(update={"id": await tx.scalar(insert(runs).values(**row).returning(runs.c.id))})


async def change(tx: Transaction, run_id: int, **values: Any) -> None:
    await tx.update(runs, runs.c.id == run_id, **values)
