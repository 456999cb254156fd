"""Judge a run and build its grid. That is slow for a large run, so it is cached until it changes."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from async_lru import alru_cache
from cachetools import LRUCache

from kernelgate.engine.conclusion import Summary, summarize
from kernelgate.engine.run import Purpose
from kernelgate.engine.state import RunState
from kernelgate.model.results import AnyReport
from kernelgate_bot.store import overview, runs
from kernelgate_bot.store.database import Database
from kernelgate_bot.subject import State
from kernelgate_bot.web.grid import Grid, grid_of

_KEPT_BYTES = 256 * 2**20
_BYTES_PER_RESULT = 3000
_RESULTS_PER_SECOND = 5000
"""While a run is unfinished, it is judged again no faster than this."""


@dataclass(frozen=True)
class Snapshot:
    state: State
    summary: Summary | None
    """None for a round of probes, which has no verdict."""
    grid: Grid
    version: str
    stored_bytes: int

    @property
    def unfinished(self) -> bool:
        return any(job.unfinished for job in self.state.jobs)

    def is_current(self, version: str, now: float) -> bool:
        testing = self.summary is not None and self.summary.conclusion is None
        recent = now < self.state.now + self.grid.results / _RESULTS_PER_SECOND
        return version == self.version or (testing and recent)


def _report(texts: Sequence[str]) -> AnyReport:
    pieces = [AnyReport.model_validate_json(text) for text in texts]
    return pieces[0] if len(pieces) == 1 else AnyReport.joined(pieces)


def _summary(state: State) -> Summary:
    """Return what the check says, if no job has ended since: a later release may judge otherwise."""
    run = state.run
    published = run.decided_at and all(job.ended_at and job.ended_at <= run.decided_at for job in state.tests)
    return Summary(run.conclusion, run.headline) if published and run.conclusion else summarize(state)


def _lay_out(bare: State, texts: Mapping[int, Sequence[str]], version: str) -> Snapshot:
    live = [job.model_copy(update={"report": _report(texts.get(job.id, ()))}) for job in bare.jobs]
    state = RunState(bare.run, live, bare.now)
    summary = None if state.run.purpose is Purpose.PROBE else _summary(state)
    stored_bytes = sum(len(text) for pieces in texts.values() for text in pieces)
    return Snapshot(state, summary, grid_of(state.judgement), version, stored_bytes)


def _weight(snapshot: Snapshot) -> int:
    return min(_KEPT_BYTES, snapshot.stored_bytes + _BYTES_PER_RESULT * (snapshot.grid.results + 100))


class Snapshots:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._kept: LRUCache[int, Snapshot] = LRUCache(_KEPT_BYTES, _weight)
        self._building = asyncio.Semaphore(2)
        self._build_once = alru_cache(maxsize=4, ttl=10)(self._build)

    async def get(self, repository_id: int, run_id: int) -> Snapshot | None:
        async with self._database.read() as tx:
            version = await overview.run_version(tx, repository_id, run_id)
        if version is None:
            return None
        kept = self._kept.get(run_id)
        if kept and kept.is_current(version, self._database.clock()):
            return kept
        return await self._build_once(run_id, version)

    async def _build(self, run_id: int, version: str) -> Snapshot:
        async with self._building:
            async with self._database.read() as tx:
                run = await runs.get(tx, run_id)
                bare, texts = await overview.unparsed_jobs(tx, run_id)
            assert run
            state = RunState(run, bare, self._database.clock())
            snapshot = self._kept[run_id] = await asyncio.to_thread(_lay_out, state, texts, version)
            return snapshot
