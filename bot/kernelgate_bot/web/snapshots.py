"""A run, judged and laid out. That is slow for a large one, so it is kept until the run changes."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cachetools import LRUCache
from sqlalchemy import Text, func, select, type_coerce

from kernelgate.engine.conclusion import Summary, summarize
from kernelgate.engine.run import Purpose
from kernelgate.engine.state import RunState
from kernelgate.model.jobs import JobState
from kernelgate.model.results import AnyReport
from kernelgate_bot.store import runs
from kernelgate_bot.store.database import Database, Transaction
from kernelgate_bot.store.rows import StoredJob, StoredRun
from kernelgate_bot.store.schema import jobs, report_pieces
from kernelgate_bot.store.schema import runs as run_table
from kernelgate_bot.subject import State
from kernelgate_bot.web.grid import Grid, grid_of
from kernelgate_bot.web.memo import Memo

_KEPT_BYTES = 256 * 2**20
_BYTES_PER_RESULT = 3000
_RESULTS_PER_SECOND = 5000
"""While a run is unfinished, it is judged again no faster than this."""
_RUN_STATE = [column for column in run_table.c if column.name not in ("config", "plan", "notes", "merge")]


@dataclass(frozen=True)
class Snapshot:
    state: State
    summary: Summary | None
    """None for a round of probes, which has no verdict."""
    grid: Grid
    version: str
    stored_bytes: int

    @property
    def results(self) -> int:
        return sum(self.grid.counts.values())

    @property
    def unfinished(self) -> bool:
        return any(job.unfinished for job in self.state.jobs)

    def stands_for(self, version: str) -> bool:
        testing = self.summary is not None and self.summary.conclusion is None
        recent = time.time() < self.state.now + self.results / _RESULTS_PER_SECOND
        return version == self.version or (testing and recent)


async def _version(tx: Transaction, repository_id: int, run_id: int) -> str | None:
    """Changes with anything that a page shows. None unless the repository has this run."""
    run = (await tx.execute(select(*_RUN_STATE).filter_by(id=run_id, repository_id=repository_id))).first()
    if run is None:
        return None
    pieces = select(func.count()).where(report_pieces.c.job_id == jobs.c.id).scalar_subquery()
    states = select(jobs.c.id, jobs.c.state, jobs.c.started_at, jobs.c.deadline, jobs.c.has_logs, pieces)
    live = await tx.execute(states.where(jobs.c.run_id == run_id, jobs.c.live).order_by(jobs.c.id))
    return repr((tuple(run), [tuple(job) for job in live]))


async def _unparsed_jobs(tx: Transaction, run_id: int) -> tuple[list[StoredJob], dict[int, list[str]]]:
    """The jobs without their reports, and the reports' pieces as they are stored."""
    live = (jobs.c.run_id == run_id) & jobs.c.live
    bare = select(*(column for column in jobs.c if column.name != "report")).where(live).order_by(jobs.c.id)
    found = await tx.all(StoredJob, bare)
    running = [job.id for job in found if job.state is JobState.RUNNING]
    ended = [job.id for job in found if not job.unfinished]
    pieces = select(report_pieces.c.job_id, type_coerce(report_pieces.c.piece, Text))
    texts = defaultdict(list)
    for query in (
        pieces.where(report_pieces.c.job_id.in_(running)).order_by(report_pieces.c.sequence),
        select(jobs.c.id, type_coerce(jobs.c.report, Text)).where(jobs.c.id.in_(ended)),
    ):
        for job_id, text in await tx.execute(query):
            texts[job_id].append(text)
    return found, texts


def _report(texts: Sequence[str]) -> AnyReport:
    pieces = [AnyReport.model_validate_json(text) for text in texts]
    return pieces[0] if len(pieces) == 1 else AnyReport.joined(pieces)


def _lay_out(
    run: StoredRun, bare: Sequence[StoredJob], texts: Mapping[int, Sequence[str]], version: str
) -> Snapshot:
    live = [job.model_copy(update={"report": _report(texts.get(job.id, ()))}) for job in bare]
    state = RunState(run, live, time.time())
    summary = None if run.purpose is Purpose.PROBE else summarize(state)
    stored_bytes = sum(len(text) for pieces in texts.values() for text in pieces)
    return Snapshot(state, summary, grid_of(state.judgement), version, stored_bytes)


def _weight(snapshot: Snapshot) -> int:
    return min(_KEPT_BYTES, snapshot.stored_bytes + _BYTES_PER_RESULT * (snapshot.results + 100))


class Snapshots:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._kept: LRUCache[int, Snapshot] = LRUCache(_KEPT_BYTES, _weight)
        self._building = asyncio.Semaphore(2)
        self._under_way: Memo[Snapshot] = Memo(4, 10)

    async def get(self, repository_id: int, run_id: int) -> Snapshot | None:
        async with self._database.read() as tx:
            version = await _version(tx, repository_id, run_id)
        if version is None:
            return None
        kept = self._kept.get(run_id)
        if kept and kept.stands_for(version):
            return kept
        return await self._under_way.get((run_id, version), lambda: self._build(run_id, version))

    async def _build(self, run_id: int, version: str) -> Snapshot:
        async with self._building:
            async with self._database.read() as tx:
                run = await runs.get(tx, run_id)
                bare, texts = await _unparsed_jobs(tx, run_id)
            assert run
            snapshot = self._kept[run_id] = await asyncio.to_thread(_lay_out, run, bare, texts, version)
            return snapshot
