"""Start a workflow run for each job that asks for one, and cancel it when it is no longer needed."""

import json
from http import HTTPStatus
from urllib.parse import quote

from gidgethub import BadRequest

from kernelgate.model.jobs import JobState
from kernelgate.model.results import AnyReport, Problem
from kernelgate_bot.github.repository import RepositoryApi, ignoring
from kernelgate_bot.services import Services
from kernelgate_bot.store import dispatches, jobs, runners, runs, tasks
from kernelgate_bot.store.database import Database, Transaction
from kernelgate_bot.store.dispatches import Dispatch
from kernelgate_bot.store.rows import StoredJob, Task

_MOST_RUNS_PER_JOB = 3
_NO_RESULT = "its workflow runs keep ending without a result; see their logs in Actions"
_NEEDS = "The file must be on the default branch, and the App needs write access to Actions"


async def reconcile(services: Services, task: Task) -> float | None:
    github, database = await services.github(task.repository_id), services.database
    seconds = services.settings.lease_seconds
    async with database.read() as tx:
        followed = await _with_jobs(tx, task)
    for dispatch, job in followed:
        await _follow(database, github, dispatch, job, seconds)
    async with database.write() as tx:
        for job_id in await dispatches.jobs_without(tx, task.repository_id):
            job = await jobs.get(tx, job_id)
            if await dispatches.count_for(tx, job_id) < _MOST_RUNS_PER_JOB:
                await dispatches.add(tx, task.repository_id, job_id, job.attempts)
            else:
                await _abandon(tx, job, _NO_RESULT)
        current = await _with_jobs(tx, task)
    for dispatch, job in current:
        if not dispatch.sent and job.state is JobState.QUEUED:
            await _send(database, github, dispatch, job)
    return services.now() + seconds / 2 if current else None


async def _with_jobs(tx: Transaction, task: Task) -> list[tuple[Dispatch, StoredJob]]:
    return [
        (each, await jobs.get(tx, each.job_id)) for each in await dispatches.open_in(tx, task.repository_id)
    ]


async def _send(database: Database, github: RepositoryApi, dispatch: Dispatch, job: StoredJob) -> None:
    workflow = job.rule.workflow
    assert workflow
    inputs = {"job": str(job.id), "runs_on": json.dumps(workflow.runs_on)}
    try:
        run_id = await _start(github, workflow.file, inputs)
    except BadRequest as error:
        async with database.write() as tx:
            await _abandon(tx, job, f"GitHub would not start {workflow.file}: {error}. {_NEEDS}")
        return
    async with database.write() as tx:
        await dispatches.change(tx, dispatch, sent=True)
        claimed = await dispatches.open_for(tx, job.id)
        if run_id and claimed and not claimed.workflow_run_id:
            await dispatches.change(tx, dispatch, workflow_run_id=run_id)


async def _start(github: RepositoryApi, file: str, inputs: dict[str, str]) -> int | None:
    """Start a workflow, and return its run's id. An old Enterprise Server refuses to be asked for it."""
    path = f"/actions/workflows/{quote(file, safe='')}/dispatches"
    body = {"ref": github.repo.default_branch, "inputs": inputs}
    try:
        started = await github.write("post", path, body | {"return_run_details": True})
    except BadRequest as error:
        if "return_run_details" not in str(error):
            raise
        started = await github.write("post", path, body)
    return int(started["workflow_run_id"]) if started else None


async def _abandon(tx: Transaction, job: StoredJob, why: str) -> None:
    report = AnyReport(problems=(Problem(summary=why, in_code=False),))
    await jobs.end(tx, job.model_copy(update={"report": report}), JobState.ABANDONED)
    await tasks.wake(tx, [(await runs.brief(tx, job.run_id)).task])


async def _follow(
    database: Database, github: RepositoryApi, dispatch: Dispatch, job: StoredJob, grace: float
) -> None:
    """Close the dispatch once its run has nothing more to do for the job."""
    run = f"/actions/runs/{dispatch.workflow_run_id}"
    is_ours = job.runner_id is not None and job.runner_id == dispatch.runner_id
    if job.state is JobState.QUEUED and job.attempts == dispatch.job_attempts:
        if not dispatch.workflow_run_id or await _is_going(github, run):
            return
    elif is_ours and job.state is not JobState.CANCELLED:
        # It may yet resend its last update.
        if job.unfinished or database.clock() < (job.ended_at or 0) + grace:
            return
    elif dispatch.workflow_run_id:
        with ignoring(HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
            await github.write("post", f"{run}/cancel")
    async with database.write() as tx:
        await dispatches.change(tx, dispatch, open=False)
        await runners.dismiss(tx, job.id)


async def _is_going(github: RepositoryApi, run: str) -> bool:
    with ignoring(HTTPStatus.NOT_FOUND):
        return bool((await github.get(run))["status"] != "completed")
    return False
