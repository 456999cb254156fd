"""Carry results over from the pull request's previous commit, where nothing that they rest on changed."""

from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree
from kernelgate.model.jobs import Cell, Job, JobState
from kernelgate.selection.find import find_affected
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.services import Services
from kernelgate_bot.store import jobs, runs
from kernelgate_bot.store.rows import StoredJob, StoredRun


async def reusable_jobs(services: Services, github: RepositoryApi, run: StoredRun) -> list[Job]:
    """Return copies, for `run`, of all the jobs of each cell that need not run again."""
    async with services.database.read() as tx:
        earlier = await runs.previous(tx, run.task)
        done = await jobs.of_run(tx, earlier.id) if earlier else []
    if earlier is None or run.round:  # A retest reuses nothing.
        return []
    before = {job.fingerprint for job in earlier.plan.jobs if job.fingerprint}
    cells = {job.spec.cell for job in run.plan.jobs if job.fingerprint in before}
    tests = [job for job in done if not job.spec.idle and job.commit == earlier.head_sha]
    cells -= {job.spec.cell for job in tests if not _is_whole(job)}
    if cells and earlier.base_sha != run.base_sha:
        cells = await _same_at_both_bases(services, github, earlier, run, cells)
    return [
        Job(**dict(job) | {"commit": run.head_sha, "reused_from": job.reused_from or job.commit})
        for job in tests
        if job.spec.cell in cells
    ]


def _is_whole(job: StoredJob) -> bool:
    return job.state is JobState.DONE and not (job.report.problems or job.report.base_problems)


async def _same_at_both_bases(
    services: Services, github: RepositoryApi, earlier: StoredRun, run: StoredRun, cells: set[Cell]
) -> set[Cell]:
    """Keep the cells whose suite is the same at both merge bases, which the results compare with."""
    old, new = earlier.base_sha, run.base_sha
    assert old
    assert new
    suites = {cell.suite: run.config.suites[cell.suite] for cell in cells}

    def changed_suites(mirror: Repository) -> set[str]:
        return set(find_affected(Change(Tree(mirror, old), Tree(mirror, new)), suites, suites).suites)

    changed = await services.mirrors.read(github.repo, (old, new), changed_suites)
    return {cell for cell in cells if cell.suite not in changed}
