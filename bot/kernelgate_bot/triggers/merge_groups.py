"""Reconciling a merge group. It gets a check, but has no comment and no labels."""

import re

from kernelgate.engine.conclusion import summarize
from kernelgate.engine.state import Subject, load_run_state
from kernelgate_bot.commands.dispatch import answer_commands, obey_commands
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.publish import links
from kernelgate_bot.publish.check import report_breakdown
from kernelgate_bot.publish.report import render_report
from kernelgate_bot.publish.shared_check import current_run, report_check
from kernelgate_bot.services import Services
from kernelgate_bot.store import repositories, runs
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import MergeGroup, Override, Pull, Run, Task, TaskKind, Urgency
from kernelgate_bot.triggers.scheduling import mind_deadlines, staff

_URGENCY = Urgency.HIGH  # Everything behind a group waits for it.


async def reconcile(services: Services, task: Task) -> float | None:
    github = await services.github(task.repository_id)
    async with services.database.read() as tx:
        groups = await repositories.groups(tx, task.repository_id, and_commit=task.subject)
        overrides = await _queued_overrides(tx, groups)
    (group,) = (each for each in groups if each.head_sha == task.subject)
    # Only someone with write access can queue a pull request, and its code is about to be the base branch.
    subject = Subject(
        task, group.head_sha, group.base_ref.removeprefix("refs/heads/"), not group.destroyed, trusted=True
    )
    run = await current_run(services, github, subject, plan=subject.active)
    if run is None:
        return None
    run = await staff(services, github, subject, run, _URGENCY)
    run, _ = await obey_commands(
        services, github, subject, run, Pull(repository_id=task.repository_id, number=0, urgency=_URGENCY)
    )
    if subject.active and (override := await _inherited(github, run, overrides)) != run.override:
        async with services.database.write() as tx:
            run = await runs.amend(tx, run, override=override)
    again_at = await mind_deadlines(services, run)
    state = await load_run_state(services.database, run)
    summary = summarize(state)
    report = render_report(state, summary, None, links.run_url(services.settings, github.repo, run.id))
    await answer_commands(services, github, task)
    await report_check(services, github, state, summary, report)
    return again_at


async def _queued_overrides(tx: Transaction, groups: list[MergeGroup]) -> dict[str, Override]:
    """By the commit of the group that each pull request heads."""
    overrides = {}
    for group in groups:
        if queued := re.search(r"/pr-(\d+)-[0-9a-f]+$", group.head_ref):
            run = await runs.current(
                tx, Task(kind=TaskKind.PULL, repository_id=group.repository_id, subject=queued[1])
            )
            if run and run.override:
                overrides[group.head_sha] = run.override
    return overrides


async def _inherited(github: RepositoryApi, run: Run, queued: dict[str, Override]) -> Override | None:
    """What maintainers accepted on the pull requests in this group would otherwise fail again here.

    It stays when a group ahead has merged, since this one is still compared with the base before that.
    """
    accepted = set(run.override.accepted if run.override else ())
    new = [
        each
        for sha, each in queued.items()
        if not accepted.issuperset(each.accepted) and await github.contains(run.head_sha, sha)
    ]
    if not new:
        return run.override
    overrides = [run.override, *new] if run.override else new
    return Override(
        by=", ".join(sorted({each.by for each in overrides})),
        reason="; ".join(sorted({each.reason for each in overrides})),
        accepted=tuple(sorted({finding for each in overrides for finding in each.accepted})),
    )


async def give_up(services: Services, task: Task) -> None:
    await report_breakdown(await services.github(task.repository_id), task.subject)
