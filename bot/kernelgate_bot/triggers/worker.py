"""Run due tasks, each under a lock that lasts as long as this replica does."""

import asyncio
import logging
import math
import secrets
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from kernelgate_bot import logs
from kernelgate_bot.errors import InstallationGone, Later, Outage, StoreUnavailable
from kernelgate_bot.services import Services
from kernelgate_bot.store import tasks
from kernelgate_bot.store.database import Signal
from kernelgate_bot.store.rows import Task, TaskKind
from kernelgate_bot.store.tasks import Claim, Retry

log = logging.getLogger(__name__)

_AT_ONCE = 32
_MOST_FAILURES = 5
_MOST_OUTAGES = 12
"""About eight minutes' worth. GitHub fails some requests for good, such as comparing huge changes."""
_OUTAGE = "outage: "
_LONGEST_BACKOFF = 120


@dataclass(frozen=True)
class Handler:
    work: Callable[[Services, Task], Awaitable[float | None]]
    """Does the task, and returns when it is next due if nothing wakes it sooner."""
    give_up: Callable[[Services, Task], Awaitable[None]] | None = None
    """Tells the users that the task was set aside."""


class TaskWorker:
    def __init__(self, services: Services, handlers: Mapping[TaskKind, Handler]) -> None:
        self._services = services
        self._database = services.database
        self._seconds = services.settings.lease_seconds
        self._handlers = handlers
        self._running: set[asyncio.Task[None]] = set()

    async def take_due(self) -> None:
        """Start what is due, then wait for more."""
        if room := _AT_ONCE - len(self._running):
            owner = secrets.token_hex(8)
            async with self._database.write() as tx:
                claims = await tasks.claim(tx, owner, room, self._seconds)
            for claim in claims:
                running = asyncio.create_task(self._hold(claim, owner))
                self._running.add(running)
                running.add_done_callback(self._finished)
        await self._database.wait(Signal.TASKS, 1)

    def _finished(self, running: asyncio.Task[None]) -> None:
        self._running.discard(running)
        self._database.signal(Signal.TASKS)

    async def drain(self, seconds: float) -> None:
        """Let running tasks finish. Any that is cut short is taken up again when its lock runs out."""
        if self._running:
            _, unfinished = await asyncio.wait(self._running, timeout=seconds)
            for running in unfinished:
                running.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)

    async def _hold(self, claim: Claim, owner: str) -> None:
        about = {claim.kind.value: claim.subject} if claim.subject else {"task": claim.kind}
        with logs.about(repository=claim.repository_id, **about):
            try:
                again_at, retry = await self._while_locked(claim, owner)
                async with self._database.write() as tx:
                    await tasks.release(tx, claim.task, owner, again_at, retry)
            except (StoreUnavailable, TimeoutError) as error:
                log.warning("task dropped until its lock runs out: %s", error)

    async def _while_locked(self, claim: Claim, owner: str) -> tuple[float | None, Retry]:
        work = asyncio.create_task(self._attempt(claim))
        try:
            while not (await asyncio.wait([work], timeout=self._seconds / 4))[0]:
                async with asyncio.timeout(self._seconds / 2), self._database.write() as tx:
                    if not await tasks.renew(tx, claim.task, owner, self._seconds):
                        log.warning("another replica has taken the task")
                        return None, claim.retry
            return work.result()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    async def _attempt(self, claim: Claim) -> tuple[float | None, Retry]:
        handler = self._handlers[claim.kind]
        sweep_seconds = self._services.settings.sweep_seconds
        try:
            again_at = await handler.work(self._services, claim.task)
        except Later as later:
            return later.at, claim.retry
        except InstallationGone as gone:
            log.info("task dropped: %s", gone)
            async with self._database.write() as tx:
                await tasks.wake(tx, [Task(kind=TaskKind.INSTALLATIONS)], self._services.now() + 1)
            return None, Retry()
        except Exception as error:
            retry, outage = after_failure(claim.retry, error), isinstance(error, Outage)
            if retry.set_aside:
                log.error("task set aside: %s", error, exc_info=not outage)
                await self._give_up(handler, claim.task)
            else:
                log.warning("will try again: %s", error, exc_info=not outage)
            backoff = min(2 ** min(retry.failures, 16) / 4, _LONGEST_BACKOFF)
            pause = sweep_seconds if retry.set_aside and not outage else backoff
            return self._services.now() + pause, retry
        if claim.failures:  # A write that timed out may yet land, on top of the one that replaced it.
            again_at = min(again_at or math.inf, self._services.now() + sweep_seconds)
        return again_at, Retry()

    async def _give_up(self, handler: Handler, task: Task) -> None:
        try:
            if handler.give_up:
                await handler.give_up(self._services, task)
        except Exception as error:
            log.warning("could not report that the task was set aside: %s", error)


def after_failure(before: Retry, error: Exception) -> Retry:
    """Count a failure. Outages count apart, so that one error after a bad hour sets nothing aside."""
    outage = isinstance(error, Outage)
    failures = 1 + (before.failures if outage == (before.error or "").startswith(_OUTAGE) else 0)
    return Retry(
        failures=failures,
        error=(f"{_OUTAGE}{error}" if outage else f"{type(error).__name__}: {error}")[:2000],
        set_aside=failures >= (_MOST_OUTAGES if outage else _MOST_FAILURES),
    )
