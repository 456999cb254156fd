"""The disabled tests that a pull request has to do with."""

import time
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from kernelgate.disabled.blockers.closing import closing_references
from kernelgate.disabled.blockers.judge import is_cleared, judge, references_of
from kernelgate.disabled.blockers.lookup import look_up_all
from kernelgate.disabled.blockers.parse import Reference
from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.engine.plan.model import PlannedJob
from kernelgate.engine.state import Subject
from kernelgate.model.markers import Marker
from kernelgate_bot.github.models import PullRequest
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.scheduler.order import new_jobs
from kernelgate_bot.services import Services
from kernelgate_bot.store import jobs, runners, runs, tracking
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import PullNotes, Repo, Run, RunnerDevice
from kernelgate_bot.tracking.places import MARKERS_PER_JOB, places_of
from kernelgate_bot.tracking.scanning import scan_commit
from kernelgate_bot.tracking.state import facts_of

_MOST_TOUCHED = 1000
_MOST_LOOK_UPS = 10


async def note_markers(
    services: Services, github: RepositoryApi, subject: Subject, pull: PullRequest, run: Run
) -> Run:
    """Git is read once for each commit and list of fixed issues."""
    if run.paused or run.obstacle:
        return run
    repo = github.repo
    fixed = closing_references(pull.body or "", repo.full_name, host=urlsplit(repo.html_url).netloc)
    closes = tuple(sorted(each.key for each in fixed))
    notes = (
        run.notes if run.notes and run.notes.closes == closes else await _read(services, github, run, closes)
    )
    probe_now = bool(notes.awaiting and not notes.probed and (subject.trusted or run.approved_by))
    cleared = await _cleared(services, github, run, notes.touched)
    notes = notes.model_copy(update={"cleared": cleared, "probed": notes.probed or probe_now})
    if notes == run.notes:
        return run
    async with services.database.write() as tx:
        if probe_now:
            devices = await runners.devices_for(tx, repo.id)
            await queue_probes(tx, subject, run, plan_probes(subject, run, notes.awaiting, devices))
        return await runs.amend(tx, run, notes=notes)


async def _read(services: Services, github: RepositoryApi, run: Run, closes: tuple[str, ...]) -> PullNotes:
    changed = {file.new for file in run.plan.files if file.new}
    only = None if closes else list(changed)
    markers = (await scan_commit(services, github.repo, run.head_sha, run.config, only)).blobs
    async with services.database.read() as tx:
        known = await _known(tx, github.repo, references_of(markers))
    fixed = {*closes, *(key for key, each in known.items() if (each.answered_by or "").lower() in closes)}
    return PullNotes(
        closes=closes,
        awaiting=tuple(m for m in markers if any(text.lower() in fixed for text in m.blockers)),
        touched=tuple(m for m in markers if m.blockers and m.path in changed)[:_MOST_TOUCHED],
    )


async def _known(tx: Transaction, repo: Repo, references: Sequence[Reference]) -> dict[str, BlockerStatus]:
    """What was read for a private repository is not shown once it is public."""
    tracker = await tracking.tracker_of(tx, repo.id)
    stored = await tracking.blockers_among(tx, repo.id, [each.key for each in references])
    return {each.key: each.status for each in stored if each.checked_at and tracker and tracker.repo == repo}


async def _cleared(
    services: Services, github: RepositoryApi, run: Run, markers: Sequence[Marker]
) -> tuple[tuple[Marker, tuple[BlockerStatus, ...]], ...]:
    if not markers:
        return ()
    repo, references = github.repo, references_of(markers)
    async with services.database.read() as tx:
        known = await _known(tx, repo, references)
        devices = await runners.devices_for(tx, repo.id)
    unknown = [each for each in references if each.key not in known][:_MOST_LOOK_UPS]
    known |= await look_up_all(github.transport, unknown, public_only=not repo.private)
    facts = facts_of(run.config, known, devices)
    return tuple((m, statuses) for m in markers if is_cleared(m, statuses := judge(m, facts)))


def plan_probes(
    subject: Subject, run: Run, markers: Iterable[Marker], devices: Sequence[RunnerDevice]
) -> list[PlannedJob]:
    chosen = list(markers)[:MARKERS_PER_JOB]
    return [
        place.job(run.config, held)
        for place in places_of(run.config, devices, time.time(), subject.trusted)
        if place.needed and (held := [m for m in chosen if place.may_hold(m, run.config)])
    ]


async def queue_probes(tx: Transaction, subject: Subject, run: Run, planned: Sequence[PlannedJob]) -> None:
    under_way = [(job.spec, job.rule) for job in await jobs.of_run(tx, run.id) if job.unfinished]
    new = [job for job in planned if (job.spec, job.device) not in under_way]
    await jobs.add(tx, new_jobs(run, new, trusted=subject.trusted, idle=True, now=tx.now()))
