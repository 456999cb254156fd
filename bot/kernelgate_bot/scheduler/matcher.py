"""Match waiting runners with jobs. One loop serves them all, so a new job costs one query, not one each."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from kernelgate.engine.fleet import FleetDevice
from kernelgate_bot.store import jobs, runners
from kernelgate_bot.store.database import Database, Signal
from kernelgate_bot.store.jobs import Demand
from kernelgate_bot.store.rows import Runner, StoredJob


@dataclass(eq=False)
class WaitingRunner:
    runner: Runner
    offer: FleetDevice
    connected: Callable[[], bool] = lambda: True
    job: StoredJob | None = None
    called: asyncio.Event = field(default_factory=asyncio.Event)
    being_served: asyncio.Lock = field(default_factory=asyncio.Lock)

    def can_take(self, demands: Iterable[Demand], granted: set[tuple[int, int]]) -> set[Demand]:
        return {
            demand
            for demand in demands
            if (self.runner.job_id or (self.runner.id, demand.repository_id) in granted)
            and self.offer.can_take(demand.match, frozenset(demand.requires.split()), trusted=demand.trusted)
        }


class Matcher:
    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database = database
        self._lease_seconds = lease_seconds
        self._waiters: dict[WaitingRunner, None] = {}
        self.closed = False

    async def wait(self, waiter: WaitingRunner, seconds: float) -> StoredJob | None:
        self._waiters[waiter] = None
        self._database.signal(Signal.JOBS)
        try:
            if not self.closed:
                # Even a runner that will not wait gets one pass of the loop.
                await asyncio.wait_for(waiter.called.wait(), max(seconds, 1))
        except TimeoutError:
            pass
        finally:
            del self._waiters[waiter]
        async with waiter.being_served:
            return waiter.job

    def close(self) -> None:
        self.closed = True
        for waiter in self._waiters:
            waiter.called.set()

    async def match_waiting(self) -> None:
        """Serve every waiter once, longest waiting first, then wait for a change."""
        if self._waiters:
            async with self._database.read() as tx:
                demands = await jobs.demands(tx)
                waiters = list(self._waiters) if demands else []
                runner_ids = {waiter.runner.id for waiter in waiters}
                granted = await runners.granted(tx, runner_ids) if waiters else set()
            for waiter in waiters:
                wanted = waiter.can_take(demands, granted)
                if wanted and waiter in self._waiters and not waiter.called.is_set() and waiter.connected():
                    await self._serve(waiter, wanted)
                    if waiter.job is None and not waiter.runner.job_id:
                        demands -= wanted
        await self._database.wait(Signal.JOBS, 2)

    async def _serve(self, waiter: WaitingRunner, wanted: set[Demand]) -> None:
        async with waiter.being_served:
            async with self._database.write() as tx:
                job = await jobs.lease(tx, wanted, waiter.runner, waiter.offer.device, self._lease_seconds)
            if job:
                waiter.job = job
                waiter.called.set()
