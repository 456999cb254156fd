"""Working through due tasks, each under a lock that lasts as long as this replica does."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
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
_LONGEST_BACKOFF = 120


@dataclass(frozen=True)
class Handler:
    work: Callable[[Services, Task], Awaitable[float | None]]
    """Returns when the task is next due, if nothing wakes it sooner."""
    give_up: Callable[[Services, Task], Awaitable[None]] | None = None
    """Tells the users that the task was set aside."""


class Worker:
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
            work = asyncio.create_task(self._attempt(claim))
            try:
                while not (await asyncio.wait([work], timeout=self._seconds / 4))[0]:
                    async with asyncio.timeout(self._seconds / 2), self._database.write() as tx:
                        if not await tasks.renew(tx, claim.task, owner, self._seconds):
                            raise StoreUnavailable("another replica has taken the task")
                async with self._database.write() as tx:
                    await tasks.release(tx, claim.task, owner, *work.result())
            except (StoreUnavailable, TimeoutError) as error:
                log.warning("task dropped until its lock runs out: %s", error)
            finally:
                work.cancel()
                await asyncio.gather(work, return_exceptions=True)

    async def _attempt(self, claim: Claim) -> tuple[float | None, Retry]:
        handler = self._handlers[claim.kind]
        backoff = time.time() + min(2 ** min(claim.failures, 16) / 2, _LONGEST_BACKOFF)
        try:
            return await handler.work(self._services, claim.task), Retry()
        except Later as later:
            return later.at, Retry(failures=claim.failures)
        except Outage as outage:
            log.warning("will try again: %s", outage)
            return backoff, Retry(failures=claim.failures + 1, error=str(outage))
        except InstallationGone as gone:
            log.info("task dropped: %s", gone)
            with suppress(StoreUnavailable):
                async with self._database.write() as tx:
                    await tasks.wake(tx, [Task(kind=TaskKind.INSTALLATIONS)], time.time() + 1)
            return None, Retry()
        except Exception as error:
            retry = Retry(
                failures=claim.failures + 1,
                error=f"{type(error).__name__}: {error}"[:2000],
                set_aside=claim.failures + 1 >= _MOST_FAILURES,
            )
            log.exception("task set aside until the next sweep" if retry.set_aside else "task failed")
            if not retry.set_aside:
                return backoff, retry
            if handler.give_up:
                try:
                    await handler.give_up(self._services, claim.task)
                except Exception:
                    log.exception("could not report that the task was set aside")
            return time.time() + self._services.settings.sweep_seconds, retry
