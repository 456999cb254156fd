"""Empty the inbox. Each event becomes tasks and commands in the transaction that finishes it."""

import asyncio
import logging
from collections.abc import Sequence

from kernelgate_bot import logs
from kernelgate_bot.errors import Outage
from kernelgate_bot.store import commands, inbox, repositories, runs, tasks, tracking
from kernelgate_bot.store.database import Database, Signal, Transaction
from kernelgate_bot.store.inbox import Delivery
from kernelgate_bot.store.rows import StoredCommand
from kernelgate_bot.webhooks.events import Meaning, interpret

log = logging.getLogger(__name__)

_BATCH = 200
_PAUSE_SECONDS_PER_EVENT = 0.002
"""The pause after a batch. Its cost hardly depends on its size, so in a burst the next one may fill."""


async def dispatch_waiting(database: Database) -> None:
    """Handle one batch, or wait for one."""
    async with database.write(urgent=True) as tx:
        batch = await inbox.waiting(tx, _BATCH)
        if batch and await _attempt(tx, batch):
            for delivery in batch:
                if error := await _attempt(tx, [delivery]):
                    await inbox.set_aside(tx, delivery.delivery, error)
                    with logs.about(delivery=delivery.delivery, event=delivery.event):
                        log.error("event set aside: %s", error)
    if len(batch) < _BATCH:
        await asyncio.sleep(len(batch) * _PAUSE_SECONDS_PER_EVENT)
        await database.wait(Signal.INBOX, 5)


async def _attempt(tx: Transaction, batch: Sequence[Delivery]) -> str | None:
    """Apply a batch, and return the error if it fails. A database outage is raised instead."""
    try:
        async with tx.savepoint():
            await _apply(tx, batch)
    except Outage:
        raise
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:2000]
    return None


async def _apply(tx: Transaction, batch: Sequence[Delivery]) -> None:
    meaning = Meaning()
    for delivery in batch:
        interpret(delivery, meaning)
    for repo in sorted(meaning.repositories, key=lambda repo: repo.id):
        await repositories.mention(tx, repo)
    for group in meaning.merge_groups:
        await repositories.save_merge_group(tx, group)
    for click in meaning.clicks:
        await _resolve(tx, click, meaning)
    await commands.add(tx, meaning.commands)
    await tasks.wake(tx, meaning.tasks)
    await tracking.spread(tx, meaning.news)
    await inbox.finish(tx, [delivery.delivery for delivery in batch])
    if meaning.tasks:
        woken = [f"{task.kind} {task.repository_id} {task.subject}".strip() for task in meaning.tasks]
        with logs.about(delivery=",".join(delivery.delivery for delivery in batch), tasks=woken):
            log.info("events dispatched")


async def _resolve(tx: Transaction, click: StoredCommand, meaning: Meaning) -> None:
    """Turn a click into a retest of the runs on its commit. A fork's check event names no pull request."""
    for run in await runs.current_in(tx, click.repository_id, click.head_sha):
        if run.kind.has_check:
            meaning.tasks.add(run.task)
            origin = f"{click.origin} {run.id}"
            meaning.commands.append(click.model_copy(update={**dict(run.task), "origin": origin}))
