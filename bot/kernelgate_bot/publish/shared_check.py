"""Publish the check of a commit that several runs may share."""

from kernelgate.engine.conclusion import Summary
from kernelgate.engine.run import Conclusion
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.publish import links
from kernelgate_bot.publish.check import IN_PROGRESS, close_checks, publish_check
from kernelgate_bot.publish.markdown import code
from kernelgate_bot.services import Services
from kernelgate_bot.store import branches, runs, tasks
from kernelgate_bot.store.rows import Task, TaskKind
from kernelgate_bot.subject import State

_SHARED = "Several pull requests or branches have this commit, and the check shows the worst of their results"


async def report_check(
    services: Services, github: RepositoryApi, state: State, summary: Summary, report: str
) -> None:
    """Store the conclusion and publish it, unless another run of this commit has worse news."""
    run = state.run
    async with services.database.write() as tx:
        await tx.lock(f"check {run.head_sha}")
        others = await runs.sharing(tx, run)
        if (summary.conclusion, summary.headline) != (run.conclusion, run.headline):
            decided_at = tx.now() if summary.conclusion else None
            await runs.change(
                tx, run.id, conclusion=summary.conclusion, headline=summary.headline, decided_at=decided_at
            )
            await tasks.wake(tx, [each.task for each in others])
        if summary.conclusion is None and not run.check_open:
            await runs.change(tx, run.id, check_open=True)
        rivals = [each for each in others if not each.paused]
        weight = _weight(summary.conclusion, run.id)
        ahead = [each for each in rivals if run.paused or _weight(each.conclusion, each.id) > weight]
        # This run may have written last, and died before it could tell them.
        await tasks.wake(tx, [each.task for each in ahead])
        # Once a closed pull request's or a merge group's commit is on a branch, the check is the branch's.
        landed = run.paused and await branches.has_tested(tx, run.repository_id, run.head_sha)
    if ahead:
        return
    if not run.paused or (run.started and not landed):
        url = links.run_url(services.settings, github.repo, run.id)
        text = report if summary.conclusion else IN_PROGRESS
        if rivals and run.kind is not TaskKind.MERGE_GROUP:
            whose = f"#{run.subject}" if run.kind is TaskKind.PULL else f"the branch {code(run.subject)}"
            text = f"{_SHARED}: that of {whose}.\n\n{text}"
        await publish_check(github, state, summary, text, url)
    elif run.check_open:
        await close_checks(github, run.head_sha, Summary(Conclusion.CANCELLED, summary.headline))
    async with services.database.write() as tx:
        if summary.conclusion and run.check_open:
            await runs.change(tx, run.id, check_open=False)
        # One that moved meanwhile may have written first, and must have the last word.
        await tasks.wake(tx, [each.task for each in await runs.sharing(tx, run) if each not in others])


def severity(conclusion: Conclusion | None) -> int:
    """Rank a pass below a run in progress, and that below any other conclusion."""
    return 0 if conclusion is Conclusion.SUCCESS else 1 if conclusion is None else 2


def _weight(conclusion: Conclusion | None, run_id: int) -> tuple[int, int]:
    """Rank a run's say in a shared check: worst news first, then the newest, so that equals take no turns."""
    return severity(conclusion), run_id


async def close_superseded(services: Services, github: RepositoryApi, task: Task) -> None:
    async with services.database.read() as tx:
        superseded = [(old, await runs.sharing(tx, old)) for old in await runs.left_open(tx, task)]
    for old, sharing in superseded:
        heirs = [each for each in sharing if not each.paused]
        if not heirs:
            await close_checks(
                github, old.head_sha, Summary(Conclusion.CANCELLED, "Superseded by another commit or base")
            )
        async with services.database.write() as tx:
            await runs.change(tx, old.id, check_open=False)
            for heir in heirs:
                await runs.change(tx, heir.id, check_open=True)
            await tasks.wake(tx, [heir.task for heir in heirs])
