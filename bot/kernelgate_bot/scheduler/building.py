"""Hand the archives of build jobs to the jobs that use them."""

from typing import NamedTuple

from kernelgate.engine.builds import builds_for, key_of
from kernelgate.model.files import FileKind, SharedBuild
from kernelgate.model.jobs import BuildSpec, JobState
from kernelgate.model.results import AnyReport, Problem
from kernelgate_bot.scheduler.leases import MOST_ATTEMPTS
from kernelgate_bot.scheduler.scopes import scope_of
from kernelgate_bot.store import files, jobs, runs, tasks
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredJob
from kernelgate_bot.store.runs import Brief

_LOST = Problem(summary="Its build was lost each time; check the bot's KERNELGATE_FILES", in_code=False)
_NOT_BUILT = Problem(summary="No runner built it", in_code=False)


class Handout(NamedTuple):
    """The fields of a lease that name archives."""

    builds: dict[str, SharedBuild] = {}
    earlier_build: str | None = None


async def archive_of(tx: Transaction, build: StoredJob, run: Brief, *, exact: bool = True) -> str | None:
    """Return the archive that a build job would make, or unless `exact`, the latest that is like it."""
    assert isinstance(build.spec, BuildSpec)
    fields = {"kind": FileKind.BUILD, "name": build.spec.recipe}
    version = {"version": build.spec.version} if exact else {}
    file = await files.newest(tx, build.repository_id, scope_of(build, run).readable, **fields, **version)
    return file.digest if file else None


async def hand_out(tx: Transaction, job: StoredJob) -> Handout | None:
    """Return the archives for a job that was just leased, or None if it is not to run now.

    A build that exists already is not made again. A job whose build is gone goes back to wait for a new one.
    """
    run = await runs.brief(tx, job.run_id)
    if isinstance(job.spec, BuildSpec):
        if not await archive_of(tx, job, run):
            return Handout(earlier_build=await archive_of(tx, job, run, exact=False))
        await jobs.end(tx, job, JobState.DONE)
    else:
        keys = {side: key_of(build) for side, build in builds_for(job.spec, job.commit, run.base_sha).items()}
        known = {each.key: each for each in await jobs.builds_of_run(tx, run.id)}
        found = {side: await _outcome(tx, known[key], run) for side, key in keys.items() if key in known}
        if all(found.values()):
            return Handout({side: build for side, build in found.items() if build})
        await jobs.hold_back(tx, job, tuple(keys.values()))
    await tasks.wake(tx, [run.task])
    return None


async def _outcome(tx: Transaction, build: StoredJob, run: Brief) -> SharedBuild | None:
    """Return what a build job made, or None if that has to be waited for."""
    if build.unfinished:
        return None
    if build.state is not JobState.DONE or build.report.problems:
        return SharedBuild(problem=(*build.report.problems, _NOT_BUILT)[0])
    if archive := await archive_of(tx, build, run):
        return SharedBuild(archive=archive)
    if build.attempts + 1 >= MOST_ATTEMPTS:
        await jobs.change(tx, build.id, JobState.DONE, report=AnyReport(problems=(_LOST,)))
    elif await jobs.change(tx, build.id, JobState.DONE, state=JobState.RUNNING, ended_at=None):
        await jobs.requeue(tx, build.id, build.attempts + 1)
    return None
