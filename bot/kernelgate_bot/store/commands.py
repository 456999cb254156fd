"""Slash commands: each is stored once, decided once and answered once."""

from collections.abc import Collection, Sequence

from sqlalchemy import func, select

from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredCommand, Task
from kernelgate_bot.store.schema import commands
from kernelgate_bot.store.tasks import rows_of


async def add(tx: Transaction, new: Sequence[StoredCommand]) -> None:
    if new:
        rows = [command.model_dump(exclude={"id"}) for command in new]
        await tx.execute(tx.insert(commands).on_conflict_do_nothing(index_elements=[commands.c.origin]), rows)


async def unanswered(tx: Transaction, task: Task) -> list[StoredCommand]:
    order = func.coalesce(commands.c.comment_id, 0), commands.c.id
    waiting = select(commands).where(rows_of(commands, task), ~commands.c.answered)
    return await tx.all(StoredCommand, waiting.order_by(*order))


async def given_in_hour_before(tx: Transaction, command: StoredCommand) -> int:
    earlier = select(func.count()).where(
        rows_of(commands, command),
        commands.c.author == command.author,
        commands.c.accepted.is_not(None),
        commands.c.written_at > command.written_at - 3600,
    )
    return int(await tx.scalar(earlier))


async def decide(tx: Transaction, command_id: int, accepted: bool, reply: str) -> None:
    await tx.update(commands, commands.c.id == command_id, accepted=accepted, reply=reply)


async def mark_answered(tx: Transaction, command_ids: Collection[int]) -> None:
    await tx.update(commands, commands.c.id.in_(command_ids), answered=True)
