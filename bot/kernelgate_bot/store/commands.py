"""Slash commands: each is stored once, decided once and answered once."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, and_, func, select, update

from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredCommand, Task
from kernelgate_bot.store.schema import commands


def _on(about: Task | StoredCommand) -> ColumnElement[bool]:
    return and_(*(commands.c[name] == getattr(about, name) for name in Task.model_fields))


async def add(tx: Transaction, new: Sequence[StoredCommand]) -> None:
    if new:
        rows = [command.model_dump(exclude={"id"}) for command in new]
        await tx.execute(tx.insert(commands).on_conflict_do_nothing(index_elements=[commands.c.origin]), rows)


async def unanswered(tx: Transaction, task: Task) -> list[StoredCommand]:
    order = func.coalesce(commands.c.comment_id, 0), commands.c.id
    return await tx.all(
        StoredCommand, select(commands).where(_on(task), ~commands.c.answered).order_by(*order)
    )


async def given_in_hour_before(tx: Transaction, command: StoredCommand) -> int:
    earlier = select(func.count()).where(
        _on(command),
        commands.c.author == command.author,
        commands.c.accepted.is_not(None),
        commands.c.written_at > command.written_at - 3600,
    )
    return int(await tx.scalar(earlier))


async def decide(tx: Transaction, command_id: int, accepted: bool, reply: str) -> None:
    await tx.execute(
        update(commands).where(commands.c.id == command_id).values(accepted=accepted, reply=reply)
    )


async def mark_answered(tx: Transaction, command_ids: Collection[int]) -> None:
    await tx.execute(update(commands).where(commands.c.id.in_(command_ids)).values(answered=True))
