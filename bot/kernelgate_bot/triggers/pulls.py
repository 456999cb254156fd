"""Reconcile a pull request: gather, decide, save, publish."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from gidgethub import BadRequest

from kernelgate.engine.advance import Step
from kernelgate.engine.conclusion import Summary
from kernelgate.engine.probe_results import probed_markers
from kernelgate.engine.run import Conclusion
from kernelgate_bot.commands.dispatch import answer_commands, waiting_commands
from kernelgate_bot.errors import InstallationGone, Later
from kernelgate_bot.github.models import IssueEvent, PullRequest
from kernelgate_bot.github.repository import Access, RepositoryApi
from kernelgate_bot.publish import links
from kernelgate_bot.publish.check import report_breakdown
from kernelgate_bot.publish.comment import publish_comment
from kernelgate_bot.publish.labelling import claims_fix, find_urgency, publish_labels
from kernelgate_bot.publish.labels import note_choices
from kernelgate_bot.publish.next_step import progress_of
from kernelgate_bot.publish.report import render_report
from kernelgate_bot.publish.shared_check import close_superseded, report_check
from kernelgate_bot.publish.urgency import Reasoned
from kernelgate_bot.scheduler.queue import HEAD_START
from kernelgate_bot.services import Services
from kernelgate_bot.store import jobs, repositories
from kernelgate_bot.store.rows import NextStep, Progress, Pull, StoredRun, Task
from kernelgate_bot.subject import State, Subject
from kernelgate_bot.tracking.pulls import note_markers
from kernelgate_bot.triggers.branches.savings import note_saving
from kernelgate_bot.triggers.driver import drive
from kernelgate_bot.triggers.opening import current_run
from kernelgate_bot.triggers.planning import plan_again

log = logging.getLogger(__name__)

_Write = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class _Facts:
    """What GitHub says of an open pull request."""

    github: RepositoryApi
    pull: PullRequest
    subject: Subject
    label_events: Sequence[IssueEvent]


async def reconcile(services: Services, task: Task) -> float | None:
    """Bring a pull request's run, check, comment and labels up to date. Return when to look again."""
    facts = await _gather(services, task)
    if facts is None:
        return None
    github, subject = facts.github, facts.subject
    commands = await waiting_commands(
        services, github, subject, partial(plan_again, services, github, subject)
    )
    step = await drive(
        services, github, subject, [*commands, partial(note_markers, services, github, facts.pull)]
    )
    await note_saving(services, step)
    put_off = await _publish(services, facts, step)
    return min(filter(None, (step.look_again_at, put_off)), default=None)


async def _gather(services: Services, task: Task) -> _Facts | None:
    """Read the pull request into the store, and see that its head has a run. None if it needs none."""
    github, pull = await _read_pull(services, task)
    subject = Subject(
        task, pull.head.sha, pull.base.ref, pull.active, author=pull.author, claims_fix=claims_fix(pull)
    )
    run = await current_run(services, github, subject, plan=pull.state == "open")
    described = _described(pull)
    if run is None:
        await close_superseded(services, github, task)
        async with services.database.write() as tx:
            await repositories.change_pull(tx, task, **described, open=False)
        return None
    trusted = await _is_trusted(github, pull, run)
    events, login = await github.label_events(pull.number), await github.app.login()
    async with services.database.write() as tx:
        row = note_choices(await repositories.pull(tx, task.repository_id, pull.number), events, login)
        await repositories.save_pull(tx, row.model_copy(update={**described, "open": True}))
    return _Facts(github, pull, replace(subject, trusted=trusted, urgency=row.urgency), events)


def _described(pull: PullRequest) -> dict[str, object]:
    shown = {"title": pull.title, "author": pull.author, "draft": pull.draft, "labels": pull.label_names}
    return {**shown, "merged": pull.merged_at is not None, "settled": ""}


async def _rank(services: Services, facts: _Facts, state: State) -> tuple[Pull, Reasoned]:
    """Work out the urgency, and move the run's jobs in the queue if it has changed."""
    async with services.database.read() as tx:
        row = await repositories.pull(tx, state.run.repository_id, facts.pull.number)
    urgency = await find_urgency(facts.github, facts.pull, row, state)
    if urgency.value is not row.urgency:
        async with services.database.write() as tx:
            await jobs.rerank(tx, state.run.id, HEAD_START[urgency.value])
            row = await repositories.change_pull(tx, state.run.task, urgency=urgency.value)
    return row, urgency


async def _publish(services: Services, facts: _Facts, step: Step[StoredRun]) -> float | None:
    """Write what differs on GitHub. Return when to try again, if some write was put off."""
    github, pull, task = facts.github, facts.pull, facts.subject.task
    state, summary, run = step.state, step.summary, step.state.run
    row, urgency = await _rank(services, facts, state)
    if (progress := progress_of(state, summary)) != row.progress:
        async with services.database.write() as tx:
            await repositories.change_pull(tx, task, progress=progress)
    report = render_report(state, summary, urgency, links.run_url(services.settings, github.repo, run.id))
    check = partial(report_check, services, github, state, summary, report)
    stage, news = _stage(state, summary, urgency), _has_news(state)
    trimmings = (
        partial(publish_comment, github, pull.number, report, stage=stage, wanted=news),
        partial(publish_labels, github, pull, row, state, facts.label_events),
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
        async with services.database.write() as tx:
            await repositories.change_pull(tx, task, open=pull.state == "open", settled=pull.version)
    return put_off


async def give_up(services: Services, task: Task) -> None:
    github, pull = await _read_pull(services, task)
    if pull.active:
        stuck = Progress(step=NextStep.SEE_LOG)
        async with services.database.write() as tx:
            await repositories.change_pull(tx, task, **_described(pull), open=True, progress=stuck)
        await report_breakdown(github, pull.head.sha)


async def _read_pull(services: Services, task: Task) -> tuple[RepositoryApi, PullRequest]:
    """Fetch the pull request, and follow a rename before anything is written under the old name."""
    github = await services.github(task.repository_id)
    pull = await github.pull(int(task.subject))
    repo = pull.base.repo.row(github.repo.installation_id)
    if repo.id != github.repo.id:
        raise InstallationGone(f"{github.repo.full_name} is now another repository")
    if repo != github.repo:
        async with services.database.write() as tx:
            await repositories.save(tx, repo)
    return replace(github, repo=repo), pull


async def _is_trusted(github: RepositoryApi, pull: PullRequest, run: StoredRun) -> bool:
    """Return whether a trusted author owns the branch. The owner can push, whoever opened the request."""
    source = pull.head.repo
    own_branch = source and (
        source.id == github.repo.id or (source.owner and source.owner.login == pull.author)
    )
    if source and source.id == github.repo.id and pull.author == await github.app.login():
        return True
    listed = pull.author.lower() in map(str.lower, run.config.trust.authors)
    return bool(own_branch) and (listed or await github.access(pull.author) >= Access.WRITE)


def _stage(state: State, summary: Summary, urgency: Reasoned) -> object | None:
    """Return what must change for an unfinished run's comment to be worth a write."""
    if summary.conclusion:
        return None
    failing = bool(state.judgement.blocking)
    disabled = state.run.notes, probed_markers(state.jobs)
    return state.run.id, state.run.round, summary.headline, failing, urgency.value, disabled


def _has_news(state: State) -> bool:
    """Return whether there is enough to say to open a comment."""
    run = state.run
    mistake = run.plan_error and run.plan_error.path
    findings = state.markers("added") or state.markers("removed") or state.judgement.unreached
    noted = run.notes and (run.notes.cleared or run.notes.awaiting)
    return not run.paused and bool(run.plan.jobs or state.jobs or mistake or findings or noted)


async def _write_each(services: Services, *writes: _Write, essential: _Write) -> float | None:
    """Make each write, even if another fails or is put off. Return when to try those again."""
    moments, errors = [], []
    for write in writes:
        try:
            await write()
        except Later as later:
            moments.append(later.at)
        except Exception as error:
            if write is essential or not isinstance(error, BadRequest):
                errors.append(error)
            else:  # As in a locked conversation. The check has the whole report.
                log.warning("GitHub refused a write: %s", error)
                moments.append(services.now() + services.settings.sweep_seconds)
    if errors:
        raise errors[0]
    return min(moments, default=None)
