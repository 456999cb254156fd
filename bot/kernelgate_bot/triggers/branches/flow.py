"""Reconcile a watched branch: test its pushes, trace what fails, and publish."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus

from kernelgate.engine.branches.schedule import watched
from kernelgate_bot.errors import Later
from kernelgate_bot.github.repository import ignoring
from kernelgate_bot.publish.check import report_breakdown
from kernelgate_bot.publish.shared_check import close_superseded
from kernelgate_bot.services import Services
from kernelgate_bot.store import branches, runs, tasks, tracking
from kernelgate_bot.store.branch_rows import WatchedBranch
from kernelgate_bot.store.rows import Task, TaskKind
from kernelgate_bot.triggers.branches.culprits import attribute, tell_pulls
from kernelgate_bot.triggers.branches.issue import close_issue, note_dismissal, publish_issue
from kernelgate_bot.triggers.branches.planning import NotConfigured
from kernelgate_bot.triggers.branches.pushes import run_pushes
from kernelgate_bot.triggers.branches.tracing import trace
from kernelgate_bot.triggers.branches.watch import Watch

_Step = Callable[[Watch], Awaitable[float | None]]


async def reconcile(services: Services, task: Task) -> float | None:
    """Bring a branch up to date. Which are watched comes from the last scan of the default branch."""
    async with services.database.read() as tx:
        tracker = await tracking.tracker_of(tx, task.repository_id)
        row = await branches.get(tx, task.repository_id, task.subject)
    wanted = tracker and task.subject in watched(tracker.config, tracker.repo.default_branch)
    if not (tracker and (wanted or row)):
        return None
    github, tip = await services.github(task.repository_id), None
    watch = Watch(services, github, row or WatchedBranch(repository_id=task.repository_id, name=task.subject))
    with ignoring(HTTPStatus.NOT_FOUND):
        tip = await github.branch_tip(task.subject) if wanted else None
    if tip:
        with suppress(NotConfigured):
            return await _follow(watch, tip, tracker.config.branches.full_every_hours)
    if row:
        await _stop(watch)
    return None


async def _follow(watch: Watch, tip: str, every_hours: float) -> float | None:
    """Take each step, even if GitHub's rate limit puts off an earlier one. Return when to look again."""
    pushes = partial(run_pushes, tip=tip, every_hours=every_hours)
    steps: list[_Step] = [note_dismissal, pushes, trace, attribute, publish_issue, tell_pulls]
    moments = []
    for step in steps:
        try:
            moments.append(await step(watch))
        except Later as later:
            moments.append(later.at)
    return min(filter(None, moments), default=None)


async def _stop(watch: Watch) -> None:
    """Forget a branch that was deleted, or is no longer watched."""
    async with watch.services.database.write() as tx:
        await watch.retire_run(tx)
        await runs.retire(tx, watch.bisection)
    await close_superseded(watch.services, watch.github, watch.task)
    await close_issue(watch)
    async with watch.services.database.write() as tx:
        await branches.drop(tx, watch.row)


async def wake_branch(services: Services, task: Task) -> None:
    """Pass a bisection's news to its branch, whose task drives both."""
    async with services.database.write() as tx:
        await tasks.wake(tx, [branches.task_of(task.repository_id, task.subject, TaskKind.BRANCH)])


async def give_up(services: Services, task: Task) -> None:
    async with services.database.read() as tx:
        run = await runs.current(tx, task)
    if run and run.conclusion is None:
        await report_breakdown(await services.github(task.repository_id), run.head_sha)
