"""The steps that a pull request and a merge group share."""

import time

from kernelgate_bot import links
from kernelgate_bot.gate.check import close_checks, publish_check
from kernelgate_bot.gate.planning import plan_run
from kernelgate_bot.gate.situation import Situation, Subject
from kernelgate_bot.gate.standing import Standing
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.services import Services
from kernelgate_bot.store import runs, tasks
from kernelgate_bot.store.rows import Conclusion, Run, Task

_IN_PROGRESS = "The results appear here when every job has ended."


async def current_run(
    services: Services, github: RepositoryApi, subject: Subject, *, plan: bool
) -> Run | None:
    """The run of the subject's commit. An earlier commit's is cancelled before anything else can fail."""
    async with services.database.read() as tx:
        run = await runs.current(tx, subject.task)
    if run and (run.head_sha, run.base_ref) == (subject.head_sha, subject.base_ref):
        return run
    if run:
        async with services.database.write() as tx:
            await runs.retire(tx, subject.task)
            await tasks.wake(
                tx, [each.task for each in await runs.current_in(tx, run.repository_id, run.head_sha)]
            )
    if not plan:
        return None
    planned = await plan_run(services, github, subject)
    async with services.database.write() as tx:
        return await runs.add(tx, planned)


async def report_check(
    services: Services, github: RepositoryApi, situation: Situation, standing: Standing, report: str
) -> None:
    """A check belongs to a commit, which several pull requests can share. It is green only if all agree."""
    run = situation.run
    async with services.database.write() as tx:
        await tx.lock(f"check {run.head_sha}")
        others = [
            each for each in await runs.current_in(tx, run.repository_id, run.head_sha) if each.id != run.id
        ]
        if (standing.conclusion, standing.headline) != (run.conclusion, run.headline):
            decided_at = time.time() if standing.conclusion else None
            await runs.change(
                tx, run.id, conclusion=standing.conclusion, headline=standing.headline, decided_at=decided_at
            )
            await tasks.wake(tx, [each.task for each in others])
        if standing.conclusion is None and not run.check_open:
            await runs.change(tx, run.id, check_open=True)
    rivals = [each.conclusion for each in others if not each.paused]
    outranked = any(_gravity(conclusion) > _gravity(standing.conclusion) for conclusion in rivals)
    if outranked or (run.paused and (rivals or not run.started)):
        return
    url = links.run_url(services.settings, github.repo, run.id)
    await publish_check(github, situation, standing, report if standing.conclusion else _IN_PROGRESS, url)
    async with services.database.write() as tx:
        if standing.conclusion and run.check_open:
            await runs.change(tx, run.id, check_open=False)
        # One that moved meanwhile may have written first, and must have the last word.
        now = await runs.current_in(tx, run.repository_id, run.head_sha)
        await tasks.wake(tx, [each.task for each in now if each.id != run.id and each not in others])


def _gravity(conclusion: Conclusion | None) -> int:
    return 0 if conclusion is Conclusion.SUCCESS else 1 if conclusion is None else 2


async def close_superseded(services: Services, github: RepositoryApi, task: Task) -> None:
    async with services.database.read() as tx:
        superseded = [
            (old, await runs.current_in(tx, task.repository_id, old.head_sha))
            for old in await runs.left_open(tx, task)
        ]
    for old, heirs in superseded:
        if all(heir.paused for heir in heirs):
            await close_checks(
                github, old.head_sha, Standing(Conclusion.CANCELLED, "Superseded by a newer commit")
            )
        async with services.database.write() as tx:
            await runs.change(tx, old.id, check_open=False)
