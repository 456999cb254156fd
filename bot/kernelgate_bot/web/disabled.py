"""The disabled tests of the default branch, and the flakiest tests."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from aiohttp import web

from kernelgate.engine.places import place_name
from kernelgate_bot.store import tracking
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.store.tracking import DAY, Group
from kernelgate_bot.store.tracking_rows import Tracker
from kernelgate_bot.web.plot import plot
from kernelgate_bot.web.rendering import download, page_of
from kernelgate_bot.web.spreadsheet import as_csv
from kernelgate_bot.web.visit import Visit

_MARKERS_PER_PAGE = 300
_HEADINGS = (
    *("blocker", "blocker_state", "test", "path", "line", "condition", "reason", "state", "age_days"),
    *("last_probe", "last_probe_on", "last_probe_days_ago"),
)


async def _scanned(tx: Transaction, repo: Repo) -> tuple[Tracker | None, list[Group]]:
    tracker = await tracking.tracker_of(tx, repo.id)
    # A scan from when the repository was private may quote other private repositories' issues.
    if tracker is None or (tracker.repo.private and not repo.private):
        return None, []
    return tracker, await tracking.by_blocker(tx, repo.id)


async def show_disabled(visit: Visit) -> web.Response:
    repo, site = await visit.repository(), visit.site
    async with site.database.read() as tx:
        tracker, groups = await _scanned(tx, repo)
        counts = await tracking.counts(tx, repo.id)
    lines = [(group.blocker, listed) for group in groups for listed in group.markers]
    page = page_of(lines, visit.request.query.get("page", ""), _MARKERS_PER_PAGE)
    return await visit.render(
        "disabled",
        repo=repo,
        tracker=tracker,
        total=len({listed.tracked.key for _, listed in lines}),
        page=page,
        groups=[
            Group(blocker, [listed for _, listed in some])
            for blocker, some in groupby(page.rows, lambda line: line[0])
        ],
        plot=plot(counts, site.services.now()),
        flakiest=await site.flakiest(repo.id),
        place_name=place_name,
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
            yield (*blocker, *where, tracked.stage, _days(tracked.first_seen, now), *last)


def _days(since: float, now: float) -> int:
    return int((now - since) / DAY)


async def download_disabled(visit: Visit) -> web.Response:
    repo = await visit.repository()
    async with visit.site.database.read() as tx:
        _, groups = await _scanned(tx, repo)
    body = await visit.site.aside(lambda: as_csv(_rows(groups, visit.site.services.now())))
    return download("disabled-tests.csv", "text/csv", body)
