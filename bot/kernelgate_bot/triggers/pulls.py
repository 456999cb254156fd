"""Reconciling a pull request: read GitHub and the store, then write only the difference."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from gidgethub import BadRequest

from kernelgate.engine.conclusion import Summary, summarize
from kernelgate.engine.state import RunState, Subject, load_run_state
from kernelgate.engine.verdict.model import Blame
from kernelgate_bot.commands.dispatch import answer_commands, obey_commands
from kernelgate_bot.errors import InstallationGone, Later
from kernelgate_bot.github.models import PullRequest
from kernelgate_bot.github.repository import Access, RepositoryApi
from kernelgate_bot.publish import links
from kernelgate_bot.publish.check import report_breakdown
from kernelgate_bot.publish.comment import publish_comment
from kernelgate_bot.publish.labelling import claims_fix, find_urgency, publish_labels
from kernelgate_bot.publish.labels import note_choices
from kernelgate_bot.publish.report import render_report
from kernelgate_bot.publish.shared_check import close_superseded, current_run, report_check
from kernelgate_bot.publish.urgency import Reasoned
from kernelgate_bot.scheduler.order import HEAD_START
from kernelgate_bot.services import Services
from kernelgate_bot.store import jobs, repositories
from kernelgate_bot.store.rows import Conclusion, Pull, Run, Task
from kernelgate_bot.tracking.outcomes import outcomes_of
from kernelgate_bot.tracking.pulls import note_markers
from kernelgate_bot.triggers.scheduling import mind_deadlines, staff

log = logging.getLogger(__name__)

_Step = Callable[[], Awaitable[None]]


async def reconcile(services: Services, task: Task) -> float | None:
    github, pull = await _read_pull(services, task)
    subject = Subject(
        task,
        pull.head.sha,
        pull.base.ref,
        pull.active,
        trusted=False,
        author=pull.author,
        claims_fix=claims_fix(pull),
    )
    run = await current_run(services, github, subject, plan=pull.state == "open")
    async with services.database.read() as tx:
        row = await repositories.pull(tx, task.repository_id, pull.number)
    row = row.model_copy(
        update={"title": pull.title, "author": pull.author, "draft": pull.draft, "settled": ""}
    )
    if run is None:
        await close_superseded(services, github, task)
        await _save(services, row.model_copy(update={"open": False}))
        return None

    subject = replace(subject, trusted=await _is_trusted(github, pull, run))
    run = await staff(services, github, subject, run, row.urgency)
    events = await github.label_events(pull.number)
    row = note_choices(row.model_copy(update={"open": True}), events, await github.app.login())
    run, row = await obey_commands(services, github, subject, run, row)
    run = await note_markers(services, github, subject, pull, run)
    again_at = await mind_deadlines(services, run)
    state = await load_run_state(services.database, run)
    urgency = await find_urgency(github, subject, pull, row, state)
    async with services.database.write() as tx:
        if urgency.value is not row.urgency:
            await jobs.rerank(tx, run.id, HEAD_START[urgency.value])
        row = row.model_copy(update={"urgency": urgency.value})
        await repositories.save_pull(tx, row)

    summary = summarize(state)
    report = render_report(state, summary, urgency, links.run_url(services.settings, github.repo, run.id))
    check = partial(report_check, services, github, state, summary, report)
    stage, news = _stage(state, summary, urgency), _has_news(state)
    trimmings = (
        partial(publish_comment, github, pull.number, report, stage=stage, wanted=news),
        partial(publish_labels, github, pull, row, state, events),
    )
    # Whoever sees a finished check finds the comment and labels in place. Nothing delays taking back a green.
    check_first = summary.conclusion is None or run.conclusion is Conclusion.SUCCESS
    put_off = await _write_each(
        services,
        partial(answer_commands, services, github, task),
        *((check, *trimmings) if check_first else (*trimmings, check)),
        partial(close_superseded, services, github, task),
        essential=check,
    )
    if put_off is None:
        await _save(services, row.model_copy(update={"open": pull.state == "open", "settled": pull.version}))
    return min(filter(None, (again_at, put_off)), default=None)


async def give_up(services: Services, task: Task) -> None:
    github, pull = await _read_pull(services, task)
    if pull.active:
        await report_breakdown(github, pull.head.sha)


async def _read_pull(services: Services, task: Task) -> tuple[RepositoryApi, PullRequest]:
    """Also follows a rename, before anything is written under the old name."""
    github = await services.github(task.repository_id)
    pull = await github.pull(int(task.subject))
    repo = pull.base.repo.row(github.repo.installation_id)
    if repo.id != github.repo.id:
        raise InstallationGone(f"{github.repo.full_name} is now another repository")
    if repo != github.repo:
        async with services.database.write() as tx:
            await repositories.save(tx, repo)
    return replace(github, repo=repo), pull


async def _is_trusted(github: RepositoryApi, pull: PullRequest, run: Run) -> bool:
    """A maintainer can open a pull request from a stranger's fork, and the stranger can then push to it."""
    source = pull.head.repo
    own_branch = source and (
        source.id == github.repo.id or (source.owner and source.owner.login == pull.author)
    )
    if source and source.id == github.repo.id and pull.author == await github.app.login():
        return True
    listed = pull.author.lower() in map(str.lower, run.config.trust.authors)
    return bool(own_branch) and (listed or await github.access(pull.author) >= Access.WRITE)


async def _save(services: Services, row: Pull) -> None:
    async with services.database.write() as tx:
        await repositories.save_pull(tx, row)


def _stage(state: RunState, summary: Summary, urgency: Reasoned) -> object | None:
    if summary.conclusion:
        return None
    failing = bool(state.judgement.blamed(Blame.NEW, Blame.NO_BASELINE))
    disabled = state.run.notes, outcomes_of(state.jobs)
    return state.run.id, state.run.round, summary.headline, failing, urgency.value, disabled


def _has_news(state: RunState) -> bool:
    run = state.run
    mistake = run.obstacle and run.obstacle.path
    findings = state.markers("added") or state.markers("removed") or state.judgement.unreached
    noted = run.notes and (run.notes.cleared or run.notes.awaiting)
    return not run.paused and bool(run.plan.jobs or state.jobs or mistake or findings or noted)


async def _write_each(services: Services, *steps: _Step, essential: _Step) -> float | None:
    """One that fails, or that the budget puts off, holds up no other. Returns when to try those again."""
    moments, errors = [], []
    for step in steps:
        try:
            await step()
        except Later as later:
            moments.append(later.at)
        except Exception as error:
            if step is essential or not isinstance(error, BadRequest):
                errors.append(error)
            else:  # As in a locked conversation. The check has the whole report.
                log.warning("GitHub refused a write: %s", error)
                moments.append(services.now() + services.settings.sweep_seconds)
    if errors:
        raise errors[0]
    return min(moments, default=None)
