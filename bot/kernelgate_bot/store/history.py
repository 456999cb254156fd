"""What earlier jobs have shown: each test's durations and outcomes, and results at base commits."""

import hashlib
from collections.abc import Collection, Sequence

from sqlalchemy import select

from kernelgate.model.jobs import Cell, Device
from kernelgate.model.results import Result
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import CellHistory
from kernelgate_bot.store.schema import baselines, histories


async def of_cell(tx: Transaction, repository_id: int, cell: Cell) -> CellHistory:
    stored = select(histories.c.history).filter_by(repository_id=repository_id, **cell._asdict())
    return await tx.scalar(stored) or CellHistory()


async def save(tx: Transaction, repository_id: int, cell: Cell, history: CellHistory) -> None:
    await tx.put(histories, {"repository_id": repository_id, **cell._asdict(), "history": history})


def _baseline_key(repository_id: int, commit: str, cell: Cell, device: Device) -> dict[str, object]:
    described = device.model_dump_json(exclude={"id", "aliases"}, exclude_defaults=True)
    kind_of_device = hashlib.sha256(described.encode()).hexdigest()
    return {
        "repository_id": repository_id,
        "commit": commit,
        "suite": cell.suite,
        "variant": cell.variant,
        "device_key": kind_of_device,
    }


async def baseline(
    tx: Transaction, repository_id: int, commit: str, cell: Cell, device: Device
) -> tuple[Result, ...]:
    key = _baseline_key(repository_id, commit, cell, device)
    return await tx.scalar(select(baselines.c.results).filter_by(**key)) or ()


async def renew_baseline(
    tx: Transaction,
    repository_id: int,
    commit: str,
    cell: Cell,
    device: Device,
    renewed: Collection[str],
    results: Sequence[Result],
) -> None:
    """Drop the cached results of the tests in `renewed`, and store `results`."""
    known = await baseline(tx, repository_id, commit, cell, device)
    kept = [each for each in known if each.id not in renewed]
    key = _baseline_key(repository_id, commit, cell, device)
    await tx.put(baselines, {**key, "results": (*kept, *results), "at": tx.now()})


def flaky_on(branch: str) -> str:
    """Return what stands for a commit in the baseline that holds a branch's evidence of flaky tests."""
    return f"flaky on {branch}"
