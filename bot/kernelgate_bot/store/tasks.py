"""The list of things to look at again."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Table, and_, case, delete, func, or_, select, tuple_, update

from kernelgate.model.record import Record
from kernelgate_bot.store.database import Signal, Transaction
from kernelgate_bot.store.rows import Task
from kernelgate_bot.store.schema import tasks


class Retry(Record):
    failures: int = 0
    error: str | None = None
    set_aside: bool = False


class Claim(Task, Retry):
    @property
    def retry(self) -> Retry:
        return Retry(failures=self.failures, error=self.error, set_aside=self.set_aside)


def rows_of(table: Table, task: Task) -> ColumnElement[bool]:
    """Return the condition for the rows of `table` that belong to a task."""
    return and_(*(table.c[name] == getattr(task, name) for name in Task.model_fields))


async def wake(tx: Transaction, woken: Iterable[Task], at: float | None = None) -> None:
    """Make tasks due by `at`, or now. One that is being worked on runs once more afterwards."""
    due = tx.now() if at is None else at
    ordered = sorted(set(woken), key=lambda task: (task.kind, task.repository_id, task.subject))
    if not ordered:
        return
    insert = tx.insert(tasks)
    sooner = case((tasks.c.due_at < insert.excluded.due_at, tasks.c.due_at), else_=insert.excluded.due_at)
    await tx.execute(
        insert.on_conflict_do_update(index_elements=tasks.primary_key, set_={"due_at": sooner}),
        [{**dict(task), "due_at": due, "failures": 0, "set_aside": False} for task in ordered],
    )
    tx.signals.add(Signal.TASKS)


async def claim(tx: Transaction, owner: str, most: int, seconds: float) -> list[Claim]:
    """Lock tasks that are due, and those whose owner has died."""
    now = tx.now()
    free = (
        select(*tasks.primary_key)
        .where(or_(and_(tasks.c.due_at <= now, tasks.c.locked_by.is_(None)), tasks.c.locked_until < now))
        .order_by(func.coalesce(tasks.c.due_at, 0))
        .limit(most)
        .with_for_update(skip_locked=True)
        .cte()  # PostgreSQL may run a plain subquery once for each row, and so take more than `most`.
    )
    return await tx.all(
        Claim,
        update(tasks)
        .where(tuple_(*tasks.primary_key).in_(select(free)))
        .values(locked_by=owner, locked_until=now + seconds, due_at=None)
        .returning(tasks),
    )


async def renew(tx: Transaction, task: Task, owner: str, seconds: float) -> bool:
    return await tx.update(
        tasks, rows_of(tasks, task), tasks.c.locked_by == owner, locked_until=tx.now() + seconds
    )


async def release(tx: Transaction, task: Task, owner: str, again_at: float | None, retry: Retry) -> None:
    """Unlock a task. If the lock was lost, run it again: this owner may have overwritten newer work."""
    held = rows_of(tasks, task), tasks.c.locked_by == owner
    if not await tx.update(tasks, *held, locked_by=None, locked_until=None, **dict(retry)):
        await wake(tx, [task])
    elif again_at is None:
        await tx.execute(delete(tasks).where(rows_of(tasks, task), tasks.c.due_at.is_(None)))
    else:
        await wake(tx, [task], again_at)


async def set_aside_in(tx: Transaction, repository_id: int) -> set[Task]:
    """Return the repository's tasks that keep failing."""
    found = select(*tasks.primary_key).where(tasks.c.repository_id == repository_id, tasks.c.set_aside)
    return set(await tx.all(Task, found))


async def break_locks(tx: Transaction) -> None:
    """Expire every task's lock. Call it only at start-up, as the database's only process."""
    await tx.update(tasks, tasks.c.locked_by.is_not(None), locked_until=0)
