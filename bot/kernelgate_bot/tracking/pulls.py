"""The disabled tests that a pull request has to do with."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import urlsplit

from kernelgate.disabled.blockers.closing import closing_references
from kernelgate.disabled.blockers.lookup import look_up_all
from kernelgate.disabled.blockers.parse import Reference
from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.disabled.blockers.statuses import blocker_statuses, is_cleared, references_of
from kernelgate.disabled.observed import disables_in
from kernelgate.engine.advance import Request
from kernelgate.engine.places import MARKERS_PER_JOB, places_of, probe_jobs
from kernelgate.model.jobs import NewJob
from kernelgate.model.markers import Marker
from kernelgate_bot.github.models import PullRequest
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.services import Services
from kernelgate_bot.store import runners, runs, tracking
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import PullNotes, Repo, StoredRun
from kernelgate_bot.subject import Decision, State
from kernelgate_bot.tracking.observing import joined
from kernelgate_bot.tracking.scanning import scan_commit, scan_settings
from kernelgate_bot.tracking.state import blocker_context

_MOST_TOUCHED = 1000
_MOST_LOOK_UPS = 10


async def note_markers(
    services: Services, github: RepositoryApi, pull: PullRequest, state: State
) -> Decision | None:
    """Note the disabled tests that a pull request touches, and probe those whose blocker it fixes."""
    run = state.run
    if run.paused or run.plan_error:
        return None
    repo = github.repo
    fixed = closing_references(pull.body or "", repo.full_name, host=urlsplit(repo.html_url).netloc)
    closes = tuple(sorted(each.key for each in fixed))
    notes = run.notes
    if notes is None or notes.closes != closes:
        notes = await _read(services, github, run, closes)
    probe_now = bool(notes.awaiting and not notes.probed and state.may_run)
    cleared = await _cleared(services, github, run, notes.touched)
    notes = notes.model_copy(update={"cleared": cleared, "probed": notes.probed or probe_now})
    if notes == run.notes:
        return None
    request = Request(queue=plan_probes(state, notes.awaiting) if probe_now else ())
    return Decision(request, partial(runs.change, run_id=run.id, notes=notes))


async def disables_at(services: Services, repo: Repo, run: StoredRun) -> list[Marker]:
    """Return the head's disables, joined with what the default branch's runs saw off."""
    scanned = await scan_commit(services, repo, run.head_sha, run.config)
    markers, settings = [*scanned.blobs, *scanned.guards], scan_settings(repo, run.config)
    return disables_in((await joined(services, repo, run.head_sha, run.config, markers, settings)).seen)


async def _read(
    services: Services, github: RepositoryApi, run: StoredRun, closes: tuple[str, ...]
) -> PullNotes:
    changed = {file.new for file in run.plan.files if file.new}
    if closes:
        markers = await disables_at(services, github.repo, run)
    else:
        markers = list(
            (await scan_commit(services, github.repo, run.head_sha, run.config, list(changed))).blobs
        )
    async with services.database.read() as tx:
        known = await _known(tx, github.repo, references_of(markers))
    fixed = {*closes, *(key for key, each in known.items() if (each.answered_by or "").lower() in closes)}
    return PullNotes(
        closes=closes,
        awaiting=tuple(m for m in markers if any(text.lower() in fixed for text in m.blockers)),
        touched=tuple(m for m in markers if m.blockers and m.path in changed)[:_MOST_TOUCHED],
    )


async def _known(tx: Transaction, repo: Repo, references: Sequence[Reference]) -> dict[str, BlockerStatus]:
    """Return the stored statuses, except those read while a repository that is now public was private."""
    tracker = await tracking.tracker_of(tx, repo.id)
    stored = await tracking.blockers_among(tx, repo.id, [each.key for each in references])
    return {each.key: each.status for each in stored if each.checked_at and tracker and tracker.repo == repo}


async def _cleared(
    services: Services, github: RepositoryApi, run: StoredRun, markers: Sequence[Marker]
) -> tuple[tuple[Marker, tuple[BlockerStatus, ...]], ...]:
    if not markers:
        return ()
    repo, references = github.repo, references_of(markers)
    async with services.database.read() as tx:
        known = await _known(tx, repo, references)
        devices = await runners.devices_for(tx, repo.id)
    unknown = [each for each in references if each.key not in known][:_MOST_LOOK_UPS]
    known |= await look_up_all(github.transport, unknown, public_only=not repo.private)
    facts = blocker_context(run.config, known, devices)
    return tuple((m, statuses) for m in markers if is_cleared(m, statuses := blocker_statuses(m, facts)))


def plan_probes(state: State, markers: Sequence[Marker]) -> list[NewJob]:
    config = state.run.config
    places = places_of(config, state.fleet, state.now, state.trusted)
    return probe_jobs(config, places, markers[:MARKERS_PER_JOB])
