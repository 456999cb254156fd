"""Catch up with whatever no webhook announced."""

import logging
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from kernelgate_bot import logs
from kernelgate_bot.errors import InstallationGone, Later
from kernelgate_bot.github.models import HookDelivery
from kernelgate_bot.services import Services
from kernelgate_bot.store import branches, inbox, jobs, repositories, runs, tasks, tracking
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import Repo, Task, TaskKind

log = logging.getLogger(__name__)

_REDELIVERY_WINDOW = 3 * 24 * 3600
_MOST_DELIVERY_ATTEMPTS = 10


async def sweep_installations(services: Services, task: Task) -> float:
    """Learn which repositories the App serves now, and look at each."""
    async with services.database.read() as tx:
        gone = {repo.id: repo for repo in await repositories.active(tx)}
    found: list[Repo] = []
    for installation in await services.app.list_installations():
        if not installation.suspended_at:
            try:
                with suppress(InstallationGone):
                    found += await services.app.list_repositories(installation.id)
            except Later:  # One installation's rate limit holds up no other.
                found += [repo for repo in gone.values() if repo.installation_id == installation.id]
    async with services.database.write() as tx:
        for repo in found:
            if gone.pop(repo.id, None) != repo:
                await repositories.save(tx, repo)
        for repo in gone.values():
            await _deactivate(tx, repo)
        await tasks.wake(tx, [Task(kind=TaskKind.OPEN_PULLS, repository_id=repo.id) for repo in found])
        await tracking.wake(tx, [repo.id for repo in found])
        await branches.wake(tx, [repo.id for repo in found])
    return services.now() + services.settings.sweep_seconds


async def _deactivate(tx: Transaction, repo: Repo) -> None:
    await repositories.save(tx, repo.model_copy(update={"active": False}))
    await runs.retire(tx, tracking.task_of(repo.id))
    for run in await runs.current_in(tx, repo.id):
        if not run.paused and run.conclusion is None:
            await runs.change(tx, run.id, paused=True)
            await jobs.cancel(tx, run.id)


async def sweep_open_pulls(services: Services, task: Task) -> None:
    """Wake every pull request and merge group that has changed, or whose check is unfinished.

    A task whose subject is a branch, which was force-pushed, wakes the pull requests against that instead.
    """
    github = await services.github(task.repository_id)
    listed = {pull.number: pull.version for pull in await github.open_pulls(base=task.subject)}
    async with services.database.write() as tx:
        if task.subject:
            await tasks.wake(tx, _tasks(task, TaskKind.PULL, listed))
            return
        settled = {pull.number: pull.settled for pull in await repositories.open_pulls(tx, github.repo.id)}
        changed = {number for number, _ in listed.items() ^ settled.items()}
        groups = [group.head_sha for group in await repositories.groups(tx, github.repo.id)]
        woken = _tasks(task, TaskKind.PULL, changed) + _tasks(task, TaskKind.MERGE_GROUP, groups)
        for run in await runs.current_in(tx, github.repo.id):
            if run.conclusion is None and run.kind is not TaskKind.TRACKING:
                woken.append(run.task)
        await tasks.wake(tx, woken)


def _tasks(task: Task, kind: TaskKind, subjects: Iterable[object]) -> list[Task]:
    return [Task(kind=kind, repository_id=task.repository_id, subject=str(each)) for each in subjects]


async def ask_for_redelivery(services: Services, task: Task) -> float:
    """Ask GitHub to resend failed deliveries. It never does by itself, and a command would be lost."""
    horizon = services.now() - min(_REDELIVERY_WINDOW, services.settings.retention_days * 24 * 3600)
    failed: dict[str, HookDelivery] = {}
    attempts: Counter[str] = Counter()
    arrived: set[str] = set()
    async for delivery in services.app.api.each(HookDelivery, "/app/hook/deliveries"):  # Newest first.
        if delivery.delivered_at.timestamp() < horizon:
            break
        attempts[delivery.guid] += 1
        if delivery.status == "OK":
            arrived.add(delivery.guid)
        else:
            failed.setdefault(delivery.guid, delivery)
    for guid, delivery in reversed(failed.items()):
        if guid in arrived or attempts[guid] >= _MOST_DELIVERY_ATTEMPTS:
            continue
        async with services.database.read() as tx:
            stored = await inbox.known(tx, [guid])
        if not stored:
            await services.pacer.turn(0, urgent=True)
            await services.app.api.post(f"/app/hook/deliveries/{delivery.id}/attempts", data=b"")
            with logs.about(delivery=guid):
                log.info("asked for redelivery")
    return services.now() + services.settings.sweep_seconds
