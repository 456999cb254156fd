"""Watched branches, the commits that broke them, and the device time that selection saved."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import delete, func, select

from kernelgate.engine.branches.model import LastPass
from kernelgate.engine.branches.schedule import watched
from kernelgate.model.jobs import Cell
from kernelgate_bot.store import runs, schema, tasks, tracking
from kernelgate_bot.store.branch_rows import Culprit, Saving, WatchedBranch
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredRun, Task, TaskKind
from kernelgate_bot.store.schema import branches, culprits, last_passes, savings

SAVINGS_DAYS = 30


class Totals(NamedTuple):
    """Sums over the last `SAVINGS_DAYS`."""

    runs: int
    used: float
    saved: float
    watching: float
    """The seconds for which branches' runs and bisections held a device."""


def task_of(repository_id: int, name: str, kind: TaskKind = TaskKind.BRANCH) -> Task:
    return Task(kind=kind, repository_id=repository_id, subject=name)


async def wake(tx: Transaction, repository_ids: Iterable[int]) -> None:
    """Wake the branches that are watched, and those that were until the config changed."""
    for repository_id in repository_ids:
        names = await tx.scalars(select(branches.c.name).filter_by(repository_id=repository_id))
        if tracker := await tracking.tracker_of(tx, repository_id):
            names += watched(tracker.config, tracker.repo.default_branch)
        await tasks.wake(tx, [task_of(repository_id, name) for name in names])


async def get(tx: Transaction, repository_id: int, name: str) -> WatchedBranch | None:
    return await tx.first(WatchedBranch, select(branches).filter_by(repository_id=repository_id, name=name))


async def all_in(tx: Transaction, repository_id: int) -> list[WatchedBranch]:
    own = select(branches).filter_by(repository_id=repository_id)
    return await tx.all(WatchedBranch, own.order_by(branches.c.name))


async def save(tx: Transaction, row: WatchedBranch) -> None:
    await tx.put(branches, dict(row))


async def drop(tx: Transaction, row: WatchedBranch) -> None:
    await tx.execute(delete(branches).filter_by(repository_id=row.repository_id, name=row.name))
    await tx.execute(delete(last_passes).filter_by(repository_id=row.repository_id, branch=row.name))


async def latest_full_run(tx: Transaction, repository_id: int, name: str) -> StoredRun | None:
    """Return the branch's latest full run that got through its jobs, whether or not its tests passed."""
    latest = select(branches.c.full_run_id).filter_by(repository_id=repository_id, name=name)
    run_id = await tx.scalar(latest)
    return await runs.get(tx, run_id) if run_id else None


async def history_source(tx: Transaction, repository_id: int) -> str | None:
    """Return the branch whose runs make tests' histories: the default one if it is watched."""
    repository = schema.repositories.c
    default = select(repository.default_branch).where(repository.id == repository_id).scalar_subquery()
    names = select(branches.c.name).filter_by(repository_id=repository_id)
    name: str | None = await tx.scalar(names.order_by(branches.c.name != default, branches.c.name).limit(1))
    return name


async def has_durations(tx: Transaction, repository_id: int) -> bool:
    """Return whether a full run has put every test into the histories."""
    source = branches.c.name == await history_source(tx, repository_id)
    full_run_id = select(branches.c.full_run_id).filter_by(repository_id=repository_id).where(source)
    return await tx.scalar(full_run_id) is not None


async def has_tested(tx: Transaction, repository_id: int, commit: str) -> bool:
    """Return whether a watched branch has had a run at this commit."""
    tested = select(schema.runs.c.id).filter_by(repository_id=repository_id, head_sha=commit)
    return await tx.scalar(tested.filter_by(kind=TaskKind.BRANCH).limit(1)) is not None


async def passes_of(
    tx: Transaction, row: WatchedBranch, cells: Iterable[Cell]
) -> dict[Cell, tuple[LastPass, ...]]:
    stored = select(last_passes.c.passes).filter_by(repository_id=row.repository_id, branch=row.name)
    return {cell: await tx.scalar(stored.filter_by(**cell._asdict())) or () for cell in cells}


async def save_passes(
    tx: Transaction, row: WatchedBranch, passes: Mapping[Cell, tuple[LastPass, ...]]
) -> None:
    home = {"repository_id": row.repository_id, "branch": row.name}
    await tx.put(last_passes, *({**home, **cell._asdict(), "passes": each} for cell, each in passes.items()))


async def culprits_in(tx: Transaction, repository_id: int, **equal: object) -> list[Culprit]:
    """Return the repository's culprits whose fields have these values, newest first."""
    found = select(culprits).filter_by(repository_id=repository_id, **equal)
    return await tx.all(Culprit, found.order_by(culprits.c.found_at.desc(), culprits.c.key))


async def save_culprits(tx: Transaction, rows: Iterable[Culprit]) -> None:
    await tx.put(culprits, *map(dict, rows))


async def save_saving(tx: Transaction, row: Saving) -> None:
    await tx.put(savings, dict(row))


async def expire_savings(tx: Transaction) -> None:
    await tx.execute(delete(savings).where(savings.c.at < tx.now() - SAVINGS_DAYS * tracking.DAY))


async def totals(tx: Transaction, repository_id: int) -> Totals:
    since, job, run = tx.now() - SAVINGS_DAYS * tracking.DAY, schema.jobs.c, schema.runs.c
    sums = select(func.count(), func.sum(savings.c.used), func.sum(savings.c.saved))
    recent = sums.where(savings.c.repository_id == repository_id, savings.c.at >= since)
    number, used, saved = (await tx.execute(recent)).one()
    watching = select(run.id).where(
        run.repository_id == repository_id, run.kind.in_((TaskKind.BRANCH, TaskKind.BISECTION))
    )
    held = select(func.sum(job.ended_at - job.started_at)).where(
        job.run_id.in_(watching), job.ended_at >= since
    )
    return Totals(number, used or 0, saved or 0, await tx.scalar(held) or 0)
