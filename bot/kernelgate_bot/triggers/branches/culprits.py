"""Find the pull request behind a traced failure, see whether it was a miss, and tell it once."""

import asyncio
from collections.abc import Sequence
from http import HTTPStatus

from kernelgate.digest import digest
from kernelgate.engine.branches.bisection import diagnose
from kernelgate.engine.branches.misses import on_pull
from kernelgate.engine.branches.model import Regression
from kernelgate.engine.state import RunState
from kernelgate_bot.github.models import PullRequest
from kernelgate_bot.github.repository import ignoring
from kernelgate_bot.store import branches, jobs, runs
from kernelgate_bot.store.branch_rows import Culprit
from kernelgate_bot.store.rows import Task, TaskKind
from kernelgate_bot.triggers.branches.text import render
from kernelgate_bot.triggers.branches.watch import Watch

_MOST_SUSPECTS = 20
"""Past this many, nobody asks whether they all came with one pull request."""


def key_of(branch: str, regression: Regression) -> str:
    return digest(branch, regression.cell, regression.tests[0], list(diagnose(regression).commits))


async def attribute(watch: Watch) -> None:
    """Put on record the commits of the regressions that were just traced."""
    regressions, found = [], []
    for each in watch.row.state.regressions:
        cause, commits = diagnose(each)
        if cause and not each.attributed:
            found += [await _culprit(watch, each, commits)] if commits else []
            each = each.model_copy(update={"attributed": True})
        regressions += [each] if each.failing or not each.attributed else []
    if tuple(regressions) != watch.row.state.regressions:
        async with watch.services.database.write() as tx:
            await branches.save_culprits(tx, found)
            await watch.change(tx, state=watch.with_regressions(regressions))


async def _culprit(watch: Watch, regression: Regression, commits: Sequence[str]) -> Culprit:
    row, now, state = watch.row, watch.services.now(), None
    numbers = {await _merged_by(watch, each) for each in commits} if len(commits) <= _MOST_SUSPECTS else set()
    number = numbers.pop() if len(numbers) == 1 else None
    if number:
        task = Task(kind=TaskKind.PULL, repository_id=row.repository_id, subject=str(number))
        async with watch.services.database.read() as tx:
            run = await runs.current(tx, task)
            state = RunState(run, await jobs.of_run(tx, run.id), now) if run else None
    return Culprit(
        repository_id=row.repository_id,
        key=key_of(row.name, regression),
        branch=row.name,
        commits=tuple(commits),
        pull=number,
        cell=regression.cell,
        tests=await asyncio.to_thread(on_pull, state, regression.cell, regression.tests),
        found_at=now,
    )


async def _merged_by(watch: Watch, commit: str) -> int | None:
    """Return the pull request that put a commit on the branch, by a merge, a squash or a rebase."""
    with ignoring(HTTPStatus.NOT_FOUND, HTTPStatus.UNPROCESSABLE_ENTITY):
        async for pull in watch.github.each(PullRequest, f"/commits/{commit}/pulls"):
            if pull.merged_at and pull.base.ref == watch.row.name:
                return pull.number
    return None


async def tell_pulls(watch: Watch) -> None:
    """Comment on each pull request at fault. A later finding about the same one edits that comment."""
    row, github, database = watch.row, watch.github, watch.services.database
    async with database.read() as tx:
        untold = await branches.culprits_in(tx, row.repository_id, branch=row.name, told=False)
    for number in dict.fromkeys(each.pull for each in untold):
        async with database.read() as tx:
            found = await branches.culprits_in(tx, row.repository_id, branch=row.name, pull=number)
        signature = "<!-- kernelgate broke a branch -->"
        # The conversation may be locked, or the repository archived.
        with ignoring(HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            if number:
                own = [each for each in await github.own_comments(number) if each.body.endswith(signature)]
                body = render("culprit", row=row, culprits=found[::-1])
                await github.put_comment(number, next(iter(own), None), f"{body}\n\n{signature}")
        async with database.write() as tx:
            await branches.save_culprits(tx, (each.model_copy(update={"told": True}) for each in found))
