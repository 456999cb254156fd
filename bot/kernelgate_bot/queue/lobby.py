"""Where idle devices wait. One loop matches them with jobs, so a new job costs one query, not one each."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from kernelgate.jobs import Device
from kernelgate_bot.queue.fitness import fits
from kernelgate_bot.store import jobs, runners
from kernelgate_bot.store.database import Database, Signal
from kernelgate_bot.store.jobs import Demand
from kernelgate_bot.store.rows import Job, Runner


@dataclass(eq=False)
class Seat:
    runner: Runner
    device: Device
    sandboxed: bool
    connected: Callable[[], bool] = lambda: True
    job: Job | None = None
    called: asyncio.Event = field(default_factory=asyncio.Event)
    being_served: asyncio.Lock = field(default_factory=asyncio.Lock)

    def can_take(self, demands: Iterable[Demand], granted: set[tuple[int, int]]) -> set[Demand]:
        return {
            demand
            for demand in demands
            if (self.runner.job_id or (self.runner.id, demand.repository_id) in granted)
            and fits(self.device, self.sandboxed, demand.match, demand.trusted)
        }


class Lobby:
    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database = database
        self._lease_seconds = lease_seconds
        self._seats: dict[Seat, None] = {}
        self.closed = False

    async def wait(self, seat: Seat, seconds: float) -> Job | None:
        self._seats[seat] = None
        self._database.signal(Signal.JOBS)
        try:
            if not self.closed:
                # Even a runner that will not wait gets one pass of the loop.
                await asyncio.wait_for(seat.called.wait(), max(seconds, 1))
        except TimeoutError:
            pass
        finally:
            del self._seats[seat]
        async with seat.being_served:
            return seat.job

    def close(self) -> None:
        self.closed = True
        for seat in self._seats:
            seat.called.set()

    async def match_waiting(self) -> None:
        """Serve every seat once, longest waiting first, then wait for a change."""
        if self._seats:
            async with self._database.read() as tx:
                demands = await jobs.demands(tx)
                seats = list(self._seats) if demands else []
                granted = await runners.granted(tx, {seat.runner.id for seat in seats}) if seats else set()
            for seat in seats:
                wanted = seat.can_take(demands, granted)
                if wanted and seat in self._seats and not seat.called.is_set() and seat.connected():
                    await self._serve(seat, wanted)
                    if seat.job is None and not seat.runner.job_id:
                        demands -= wanted
        await self._database.wait(Signal.JOBS, 2)

    async def _serve(self, seat: Seat, wanted: set[Demand]) -> None:
        async with seat.being_served:
            async with self._database.write() as tx:
                job = await jobs.lease(tx, wanted, seat.runner, seat.device, self._lease_seconds)
            if job:
                seat.job = job
                seat.called.set()
