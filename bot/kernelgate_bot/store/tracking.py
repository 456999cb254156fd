"""What is known of the disabled tests on each repository's default branch."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import Table, Text, bindparam, cast, delete, func, or_, select, union

from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.model.results import ProbeOutcome
from kernelgate_bot.store import schema, tasks
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import PullNotes, Repo, Task, TaskKind
from kernelgate_bot.store.tracking_rows import (
    Blocker,
    Count,
    News,
    Observed,
    Offer,
    Probe,
    Row,
    TrackedMarker,
    Tracker,
)

DAY = 24 * 3600


R = TypeVar("R", bound=Row)

_TABLES: dict[type[Row], Table] = {
    Tracker: schema.trackers,
    TrackedMarker: schema.markers,
    Blocker: schema.blockers,
    Probe: schema.probes,
    Offer: schema.offers,
    Count: schema.counts,
    Observed: schema.observations,
}


@dataclass(frozen=True)
class Listed:
    tracked: TrackedMarker
    probes: list[Probe]


@dataclass(frozen=True)
class Group:
    blocker: BlockerStatus | None
    """None for the markers that name none."""
    markers: list[Listed]


async def probes_by_marker(tx: Transaction, repository_id: int) -> defaultdict[str, list[Probe]]:
    """Return each marker's probes from where it applies: passes last, otherwise newest first."""
    probes = defaultdict(list)
    stored = await read(tx, Probe, repository_id)
    for probe in sorted(stored, key=lambda p: (p.result.outcome is ProbeOutcome.PASSES, -p.ended_at)):
        if probe.result.applies:
            probes[probe.marker_key].append(probe)
    return probes


async def by_blocker(tx: Transaction, repository_id: int) -> list[Group]:
    """Group markers under each of their blockers: cleared ones first, markers without one last."""
    probes = await probes_by_marker(tx, repository_id)
    groups: dict[BlockerStatus | None, list[Listed]] = defaultdict(list)
    for tracked in await markers_of(tx, repository_id):
        for status in tracked.statuses or (None,):
            groups[status].append(Listed(tracked, probes[tracked.key]))
    order = sorted(groups, key=lambda s: (0, not s.state.cleared, s.blocker) if s else (1, False, ""))
    return [Group(status, groups[status]) for status in order]


async def counts(tx: Transaction, repository_id: int) -> list[Count]:
    """Return the number of disabled tests after the first scan and after each change, oldest first."""
    return await read(tx, Count, repository_id)


async def tracker_of(tx: Transaction, repository_id: int) -> Tracker | None:
    """Return the repository's tracker, or None until its first scan has ended."""
    return next(iter(await read(tx, Tracker, repository_id)), None)


async def observed_on(tx: Transaction, repo: Repo) -> Observed | None:
    """Return what the runs of the present default branch saw off."""
    found = await read(tx, Observed, repo.id)
    return next((each for each in found if each.branch == repo.default_branch), None)


async def observed_at(tx: Transaction, repository_id: int) -> float:
    return await tx.scalar(select(schema.observations.c.at).filter_by(repository_id=repository_id)) or 0


async def markers_of(tx: Transaction, repository_id: int) -> list[TrackedMarker]:
    found = await read(tx, TrackedMarker, repository_id)
    return sorted(found, key=lambda each: (each.marker.path, each.marker.line))


async def read(tx: Transaction, model: type[R], repository_id: int) -> list[R]:
    table = _TABLES[model]
    rows = select(table).where(table.c.repository_id == repository_id)
    return await tx.all(model, rows.order_by(*table.primary_key))


async def save(tx: Transaction, rows: Collection[R]) -> None:
    if rows:
        await tx.put(_TABLES[type(next(iter(rows)))], *map(dict, rows))


async def drop(tx: Transaction, rows: Collection[R]) -> None:
    if rows:
        table = _TABLES[type(next(iter(rows)))]
        names = table.primary_key.columns.keys()
        gone = delete(table).where(*(table.c[name] == bindparam(name) for name in names))
        await tx.execute(gone, [{name: getattr(row, name) for name in names} for row in rows])


async def blockers_among(tx: Transaction, repository_id: int, keys: Collection[str]) -> list[Blocker]:
    named = select(schema.blockers).filter_by(repository_id=repository_id)
    return await tx.all(Blocker, named.where(schema.blockers.c.key.in_(keys)))


def task_of(repository_id: int) -> Task:
    return Task(kind=TaskKind.TRACKING, repository_id=repository_id, subject="default branch")


async def wake(tx: Transaction, repository_ids: Iterable[int | None]) -> None:
    await tasks.wake(tx, [task_of(each) for each in repository_ids if each])


async def spread(tx: Transaction, news: Collection[News]) -> None:
    """Wake the repositories that wait for these issues, or were offered these pull requests.

    News is kept a day, for scans that come later.
    """
    if not news:
        return
    await tx.execute(delete(schema.issue_news).where(schema.issue_news.c.at < tx.now() - DAY))
    for each in sorted(news, key=lambda each: (each.key, each.at)):
        await tx.put(schema.issue_news, dict(each))
    keys, known = {each.key for each in news}, schema.blockers.c
    waiting = select(known.repository_id).where(or_(known.key.in_(keys), known.answered_by.in_(keys)))
    offers, repos = schema.offers.c, schema.repositories.c
    offer_key = func.lower(repos.full_name, type_=Text) + "#" + cast(offers.number, Text)
    offered = select(offers.repository_id).where(offers.repository_id == repos.id, offer_key.in_(keys))
    await wake(tx, await tx.scalars(union(waiting, offered)))


async def news_for(tx: Transaction, repository_id: int) -> dict[str, News]:
    known, news = schema.blockers.c, schema.issue_news
    keys = union(
        *(select(c).where(known.repository_id == repository_id) for c in (known.key, known.answered_by))
    )
    recent = select(news).where(news.c.key.in_(keys), news.c.at >= tx.now() - DAY)
    return {each.key: each for each in await tx.all(News, recent)}


async def seconds_spent(tx: Transaction, repository_id: int, fingerprint: str, since: float) -> float:
    """Return the device time of the default branch's probe jobs with this fingerprint."""
    jobs, runs = schema.jobs.c, schema.runs.c
    rounds = select(runs.id).where(runs.repository_id == repository_id, runs.kind == TaskKind.TRACKING)
    total = select(func.sum(jobs.ended_at - jobs.started_at)).where(
        jobs.run_id.in_(rounds), jobs.fingerprint == fingerprint, jobs.ended_at > since
    )
    return float(await tx.scalar(total) or 0)


async def notes_in(tx: Transaction, repository_id: int) -> list[tuple[Task, PullNotes]]:
    """Return the notes of the pull requests that are open and not drafts."""
    runs = schema.runs.c
    noted = select(runs.subject, runs.notes).where(
        runs.repository_id == repository_id, runs.current, ~runs.paused, runs.notes.is_not(None)
    )
    return [
        (Task(kind=TaskKind.PULL, repository_id=repository_id, subject=subject), notes)
        for subject, notes in await tx.execute(noted)
    ]
