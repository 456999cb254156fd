"""What the pages read from the store. Every query is confined to one repository."""

from sqlalchemy import Text, func, select, type_coerce

from kernelgate.engine.run import Conclusion
from kernelgate.model.jobs import AnySpec, Cell, JobState
from kernelgate.model.record import Record
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import Repo, TaskKind
from kernelgate_bot.store.schema import histories, jobs, repositories, runs


class RunSummary(Record):
    id: int
    subject: str
    head_sha: str
    started: bool
    paused: bool
    conclusion: Conclusion | None
    headline: str
    obstructed: bool


class OpenJob(Record):
    """Queued or running."""

    run_id: int
    kind: TaskKind
    subject: str
    state: JobState
    spec: AnySpec
    match: str
    deadline: float | None
    runner_id: int | None
    device_id: str | None
    started_at: float | None


async def repository_named(tx: Transaction, full_name: str) -> Repo | None:
    named = select(repositories).where(
        func.lower(repositories.c.full_name) == full_name.lower(), repositories.c.active
    )
    return await tx.first(Repo, named.order_by(repositories.c.id.desc()))


async def current_runs(tx: Transaction, repository_id: int, numbers: list[int]) -> dict[int, RunSummary]:
    """By pull request."""
    columns = [runs.c[name] for name in RunSummary.model_fields if name in runs.c]
    current = select(*columns, runs.c.plan_error.is_not(None).label("obstructed")).where(
        runs.c.repository_id == repository_id,
        runs.c.kind == TaskKind.PULL,
        runs.c.subject.in_([str(number) for number in numbers]),
        runs.c.current,
    )
    return {int(run.subject): run for run in await tx.all(RunSummary, current)}


async def open_jobs(tx: Transaction, repository_id: int, *states: JobState) -> list[OpenJob]:
    """In the queue's order."""
    columns = [jobs.c[name] if name in jobs.c else runs.c[name] for name in OpenJob.model_fields]
    found = select(*columns).join_from(jobs, runs, jobs.c.run_id == runs.c.id)
    wanted = found.where(jobs.c.state.in_(states), jobs.c.repository_id == repository_id)
    return await tx.all(OpenJob, wanted.order_by(jobs.c.rank, jobs.c.id))


async def history_texts(tx: Transaction, repository_id: int, cell: Cell | None = None) -> dict[Cell, str]:
    """As stored: a large suite's history is too slow to parse on the event loop."""
    columns = [histories.c[name] for name in Cell._fields]
    stored = select(*columns, type_coerce(histories.c.history, Text)).filter_by(
        repository_id=repository_id, **(cell._asdict() if cell else {})
    )
    return {Cell(*names): text for *names, text in await tx.execute(stored)}
