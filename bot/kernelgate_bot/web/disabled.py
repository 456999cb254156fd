"""The disabled tests of the default branch, and the flakiest tests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from aiohttp import web

from kernelgate.disabled.ranking import location
from kernelgate.engine.places import place_name
from kernelgate.model.jobs import JobState, ProbeJob
from kernelgate.model.markers import Marker
from kernelgate_bot.store import jobs, runs, tracking
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.store.tracking import DAY, Group
from kernelgate_bot.store.tracking_rows import Offer, Tracker
from kernelgate_bot.tracking.overview import Overview
from kernelgate_bot.web.plot import plot
from kernelgate_bot.web.rendering import download, page_of
from kernelgate_bot.web.spreadsheet import as_csv
from kernelgate_bot.web.visit import Visit

_MARKERS_PER_PAGE = 300
_HEADINGS = (
    *("blocker", "blocker_state", "test", "path", "line", "condition", "reason", "state", "age_days"),
    *("last_probe", "last_probe_on", "last_probe_days_ago"),
    *("seen_off", "seen_reason", "tests_on_no_device"),
)


async def _tracker(tx: Transaction, repo: Repo) -> Tracker | None:
    tracker = await tracking.tracker_of(tx, repo.id)
    # A scan from when the repository was private may quote other private repositories' issues.
    return None if tracker and tracker.repo.private and not repo.private else tracker


async def _being_probed(tx: Transaction, repo: Repo) -> dict[Marker, list[ProbeJob]]:
    """Return the unfinished jobs that have yet to report on each marker."""
    run = await runs.current(tx, tracking.task_of(repo.id))
    waiting = defaultdict(list)
    for job in ProbeJob.among(await jobs.of_run(tx, run.id)) if run else ():
        for marker in job.spec.probes[len(job.report.probes) :] if job.unfinished else ():
            waiting[marker].append(job)
    return waiting


async def show_disabled(visit: Visit) -> web.Response:
    repo, site, query = await visit.repository(), visit.site, visit.request.query
    async with site.database.read() as tx:
        tracker = await _tracker(tx, repo)
        entries = await tracking.markers_of(tx, repo.id) if tracker else []
        overview = Overview(entries, await tracking.read(tx, Offer, repo.id))
        probes = await tracking.probes_by_marker(tx, repo.id)
        being_probed = await _being_probed(tx, repo)
        counts = await tracking.counts(tx, repo.id)
    page = None
    if "all" in query or "page" in query:
        page = page_of(await site.aside(overview.in_order), query.get("page", ""), _MARKERS_PER_PAGE)
    return await visit.render(
        "disabled",
        repo=repo,
        tracker=tracker,
        overview=overview,
        page=page,
        sections=await site.aside(partial(overview.in_full, page.rows) if page else overview.on_one_screen),
        probes=probes,
        being_probed=being_probed,
        running={m for m, coming in being_probed.items() if any(j.state is JobState.RUNNING for j in coming)},
        plot=plot(counts, site.services.now()),
        flakiest=await site.flakiest(repo.id),
        place_name=place_name,
        location=location,
    )


def _rows(groups: Sequence[Group], now: float) -> Iterator[Sequence[str | int]]:
    yield _HEADINGS
    for group in groups:
        blocker = (group.blocker.blocker, group.blocker.wording) if group.blocker else ("", "")
        for listed in group.markers:
            tracked, marker = listed.tracked, listed.tracked.marker
            last: tuple[str | int, ...] = ("", "", "")
            for probe in listed.probes[:1]:
                last = probe.result.outcome, place_name(probe.cell, probe.device), _days(probe.ended_at, now)
            where = marker.test, marker.path, marker.line, marker.condition, marker.reason
            seen = tracked.seen.summary, "; ".join(tracked.seen.reasons), len(tracked.seen.nowhere)
            yield (*blocker, *where, tracked.stage, _days(tracked.first_seen, now), *last, *seen)


def _days(since: float, now: float) -> int:
    return int((now - since) / DAY)


async def download_disabled(visit: Visit) -> web.Response:
    repo = await visit.repository()
    async with visit.site.database.read() as tx:
        groups = await tracking.by_blocker(tx, repo.id) if await _tracker(tx, repo) else []
    body = await visit.site.aside(lambda: as_csv(_rows(groups, visit.site.services.now())))
    return download("disabled-tests.csv", "text/csv", body)
