"""See that a pull request or a merge group has a run for its commit."""

from kernelgate.engine.fleet import Fleet
from kernelgate.engine.plan.merging import needs_old_runner
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.publish.check import withdraw_green
from kernelgate_bot.services import Services
from kernelgate_bot.store import branches, runners, runs, tasks
from kernelgate_bot.store.rows import StoredRun
from kernelgate_bot.subject import Subject
from kernelgate_bot.triggers.planning import plan_again, plan_run


async def current_run(
    services: Services, github: RepositoryApi, subject: Subject, *, plan: bool
) -> StoredRun | None:
    """Return the run of the subject's commit, planned if need be. An earlier commit's is cancelled first."""
    async with services.database.read() as tx:
        run = await runs.current(tx, subject.task)
        on_branch = await branches.has_tested(tx, subject.task.repository_id, subject.head_sha)
    same_commit = run is not None and run.head_sha == subject.head_sha
    if run and same_commit and await _has_same_base(github, subject, run):
        return await _still_fitting(services, github, subject, run)
    if run and same_commit and plan:  # Its check is about another change, and planning takes a while.
        async with services.database.write() as tx:
            await runs.change(tx, run.id, check_open=True, conclusion=None)
        await withdraw_green(github, run.head_sha, "The base branch has changed")
    elif plan and subject.active and on_branch:  # A branch's pass says nothing of this change.
        await withdraw_green(github, subject.head_sha, "Testing")
    if run:
        async with services.database.write() as tx:
            await runs.retire(tx, subject.task)
            if not (same_commit and plan):
                await tasks.wake(tx, [each.task for each in await runs.sharing(tx, run)])
    if not plan:
        return None
    planned = await plan_run(services, github, subject)
    async with services.database.write() as tx:
        return await runs.add(tx, planned)


async def _has_same_base(github: RepositoryApi, subject: Subject, run: StoredRun) -> bool:
    """Return whether the merge base is still on the base branch. If not, the plan is stale."""
    if run.base_ref != subject.base_ref:
        return False
    if not (subject.active and run.base_sha):
        return True
    return await github.contains(await github.branch_tip(run.base_ref), run.base_sha)


async def _still_fitting(
    services: Services, github: RepositoryApi, subject: Subject, run: StoredRun
) -> StoredRun:
    """Plan a run again if the config that it lacked has landed, or if no runner can check out its merge."""
    if not (subject.active and (run.plan_error or await _waits_in_vain(services, run))):
        return run
    planned = await plan_again(services, github, subject, run)
    if planned.plan_error == run.plan_error and (run.plan_error or planned.merge):
        return run
    async with services.database.write() as tx:
        return await runs.add(tx, planned)


async def _waits_in_vain(services: Services, run: StoredRun) -> bool:
    if not run.merge or run.conclusion:
        return False
    async with services.database.read() as tx:
        fleet = Fleet(await runners.devices_for(tx, run.repository_id))
    return needs_old_runner(run.plan.jobs, fleet, services.now())
