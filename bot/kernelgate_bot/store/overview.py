"""What the pages read from the store. Every query is confined to one repository."""

from collections import defaultdict

from sqlalchemy import Text, func, select, type_coerce

from kernelgate.model.jobs import AnySpec, Cell, JobState
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import Repo, StoredJob, Task, TaskKind
from kernelgate_bot.store.runs import Brief
from kernelgate_bot.store.schema import histories, jobs, report_pieces, repositories, runs

_RUN_STATE = [column for column in runs.c if column.name not in ("config", "plan", "notes", "merge")]


class RunSummary(Brief):
    started: bool


class OpenJob(Task):
    """A queued or running job, with the task of its run."""

    run_id: int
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
    """Return the current run of each of these pull requests, by number."""
    found = select(*(runs.c[name] for name in RunSummary.model_fields if name in runs.c))
    current = found.filter_by(repository_id=repository_id, kind=TaskKind.PULL, current=True)
    current = current.where(runs.c.subject.in_([str(number) for number in numbers]))
    return {int(run.subject): run for run in await tx.all(RunSummary, current)}


async def open_jobs(tx: Transaction, repository_id: int, *states: JobState) -> list[OpenJob]:
    """Return the repository's jobs in these states, in the queue's order."""
    columns = [jobs.c[name] if name in jobs.c else runs.c[name] for name in OpenJob.model_fields]
    found = select(*columns).join_from(jobs, runs, jobs.c.run_id == runs.c.id)
    wanted = found.where(jobs.c.state.in_(states), jobs.c.repository_id == repository_id)
    return await tx.all(OpenJob, wanted.order_by(jobs.c.rank, jobs.c.id))


async def history_texts(tx: Transaction, repository_id: int, cell: Cell | None = None) -> dict[Cell, str]:
    """Return each cell's history as JSON text, since a large one is too slow to parse on the event loop."""
    columns = [histories.c[name] for name in Cell._fields]
    stored = select(*columns, type_coerce(histories.c.history, Text)).filter_by(
        repository_id=repository_id, **(cell._asdict() if cell else {})
    )
    return {Cell(*names): text for *names, text in await tx.execute(stored)}


async def run_version(tx: Transaction, repository_id: int, run_id: int) -> str | None:
    """Return a value that changes with anything that a run's page shows; None if there is no such run."""
    run = (await tx.execute(select(*_RUN_STATE).filter_by(id=run_id, repository_id=repository_id))).first()
    if run is None:
        return None
    pieces = select(func.count()).where(report_pieces.c.job_id == jobs.c.id).scalar_subquery()
    states = select(jobs.c.id, jobs.c.state, jobs.c.started_at, jobs.c.deadline, jobs.c.has_logs, pieces)
    live = await tx.execute(states.where(jobs.c.run_id == run_id, jobs.c.live).order_by(jobs.c.id))
    return repr((tuple(run), [tuple(job) for job in live]))


async def unparsed_jobs(tx: Transaction, run_id: int) -> tuple[list[StoredJob], dict[int, list[str]]]:
    """Return a run's jobs without their reports, and the reports' pieces as stored text."""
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
