"""Reconcile a merge group. It gets a check, but has no comment and no labels."""

import re
from functools import partial

from kernelgate.engine.advance import Request
from kernelgate.engine.run import Override
from kernelgate_bot.commands.dispatch import answer_commands, waiting_commands
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.publish import links
from kernelgate_bot.publish.check import report_breakdown
from kernelgate_bot.publish.report import render_report
from kernelgate_bot.publish.shared_check import report_check
from kernelgate_bot.services import Services
from kernelgate_bot.store import repositories, runs
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import MergeGroup, Task, TaskKind, Urgency
from kernelgate_bot.subject import Decision, State, Subject
from kernelgate_bot.triggers.driver import drive
from kernelgate_bot.triggers.opening import current_run
from kernelgate_bot.triggers.planning import plan_again

_URGENCY = Urgency.HIGH  # Everything behind a group waits for it.


async def reconcile(services: Services, task: Task) -> float | None:
    github = await services.github(task.repository_id)
    async with services.database.read() as tx:
        groups = await repositories.groups(tx, task.repository_id, and_commit=task.subject)
        overrides = await _queued_overrides(tx, groups)
    (group,) = (each for each in groups if each.head_sha == task.subject)
    # Only someone with write access can queue a pull request, and its code is about to be the base branch.
    subject = Subject(
        task,
        group.head_sha,
        group.base_ref.removeprefix("refs/heads/"),
        not group.destroyed,
        trusted=True,
        urgency=_URGENCY,
    )
    if await current_run(services, github, subject, plan=subject.active) is None:
        return None
    commands = await waiting_commands(
        services, github, subject, partial(plan_again, services, github, subject)
    )
    step = await drive(services, github, subject, [*commands, partial(_inherit_overrides, github, overrides)])
    url = links.run_url(services.settings, github.repo, step.state.run.id)
    await answer_commands(services, github, task)
    await report_check(
        services, github, step.state, step.summary, render_report(step.state, step.summary, None, url)
    )
    return step.look_again_at


async def _queued_overrides(tx: Transaction, groups: list[MergeGroup]) -> dict[str, Override]:
    """Return the queued pull requests' overrides, by the commit of the group that each heads."""
    overrides = {}
    for group in groups:
        if queued := re.search(r"/pr-(\d+)-[0-9a-f]+$", group.head_ref):
            run = await runs.current(
                tx, Task(kind=TaskKind.PULL, repository_id=group.repository_id, subject=queued[1])
            )
            if run and run.override:
                overrides[group.head_sha] = run.override
    return overrides


async def _inherit_overrides(
    github: RepositoryApi, queued: dict[str, Override], state: State
) -> Decision | None:
    """Accept what maintainers accepted on the pull requests in this group, which would otherwise fail again.

    It stays when a group ahead has merged, since this one is still compared with the base before that.
    """
    run = state.run
    accepted = set(run.override.accepted if run.override else ())
    new = [
        each
        for sha, each in queued.items()
        if not accepted.issuperset(each.accepted) and await github.contains(run.head_sha, sha)
    ]
    if not (new and state.active):
        return None
    overrides = [run.override, *new] if run.override else new
    override = Override(
        by=", ".join(sorted({each.by for each in overrides})),
        reason="; ".join(sorted({each.reason for each in overrides})),
        accepted=tuple(sorted({finding for each in overrides for finding in each.accepted})),
    )
    return Decision(Request(override=override))


async def give_up(services: Services, task: Task) -> None:
    await report_breakdown(await services.github(task.repository_id), task.subject)
