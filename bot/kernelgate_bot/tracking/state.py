"""Gather all that is known of a repository's markers, and store what follows from it."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from kernelgate.config.models import Config
from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.disabled.blockers.statuses import BlockerContext
from kernelgate.disabled.markers.patch import edited_files
from kernelgate.engine.fleet import Fleet
from kernelgate.engine.places import Place, place_key, places_of
from kernelgate.engine.probe_results import results_of
from kernelgate.git.trees import Tree
from kernelgate.model.jobs import ProbeJob
from kernelgate.model.results import ProbeOutcome
from kernelgate_bot.services import Services
from kernelgate_bot.store import jobs, runners, runs, tasks, tracking
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import RunnerDevice, StoredRun, Task
from kernelgate_bot.store.tracking import DAY
from kernelgate_bot.store.tracking_rows import Blocker, Probe, TrackedMarker, Tracker
from kernelgate_bot.tracking.assessing import Assessed, assess


@dataclass(frozen=True)
class TrackingState:
    tracker: Tracker
    markers: list[Assessed]
    places: list[Place]
    contents: Mapping[str, bytes]
    """The content of each file with a marker that has passed somewhere."""
    run: StoredRun | None
    """The round of probes that is under way."""
    jobs: list[ProbeJob]
    now: float
    newly_probed: bool = False

    @property
    def commits(self) -> set[str]:
        """Return the commits whose passes justify a pull request. A busy branch moves during a round."""
        return {self.tracker.head_sha, *([self.run.head_sha] if self.run and not self.overdue else [])}

    @property
    def overdue(self) -> bool:
        return bool(self.run and self.run.created_at < self.now - DAY)

    def edited(self, markers: Sequence[Assessed]) -> dict[str, bytes]:
        return edited_files(self.contents, ((m.tracked.marker.path, m.decision.edits) for m in markers))


def blocker_context(
    config: Config, references: Mapping[str, BlockerStatus], devices: Sequence[RunnerDevice]
) -> BlockerContext:
    variants = {variant.features for suite in config.suites.values() for variant in suite.variants.values()}
    return BlockerContext(
        datetime.now(UTC).date(), references, [each.device for each in devices], sorted(variants)
    )


async def load_state(services: Services, task: Task, tracker: Tracker) -> TrackingState:
    repository_id, config, now = tracker.repository_id, tracker.config, services.now()
    async with services.database.read() as tx:
        markers = await tracking.markers_of(tx, repository_id)
        stored = {(p.marker_key, p.place): p for p in await tracking.read(tx, Probe, repository_id)}
        references = {each.key: each.status for each in await tracking.read(tx, Blocker, repository_id)}
        devices = await runners.devices_for(tx, repository_id)
        run = await runs.current(tx, task)
        round_jobs = ProbeJob.among(await jobs.of_run(tx, run.id)) if run else []
    places = places_of(config, Fleet(devices), now)
    reported = {(p.marker_key, p.place): p for p in _reported(run, round_jobs, markers)} if run else {}
    existing = {place.key for place in places}
    latest = {key: probe for key, probe in (stored | reported).items() if probe.place in existing}
    probes: defaultdict[str, dict[str, Probe]] = defaultdict(dict)
    for probe in latest.values():
        probes[probe.marker_key][probe.place] = probe
    passed = {probe.marker_key for probe in latest.values() if probe.result.outcome is ProbeOutcome.PASSES}
    contents = await _read_files(services, tracker, {m.marker.path for m in markers if m.key in passed})
    facts = blocker_context(config, references, devices)
    pending = (assess(m, contents, probes[m.key], places, config, facts, now) for m in markers)
    assessed = await asyncio.to_thread(list, pending)
    changed = [(old, new.tracked) for old, new in zip(markers, assessed, strict=True) if old != new.tracked]
    flipped = {new.marker.path for old, new in changed if bool(old.cleared_at) != bool(new.cleared_at)}
    if changed or latest != stored:
        async with services.database.write() as tx:
            await tracking.drop(tx, [probe for key, probe in stored.items() if key not in latest])
            await tracking.save(tx, [probe for key, probe in latest.items() if probe != stored.get(key)])
            await tracking.save(tx, [new for _, new in changed])
            await _wake_pulls(tx, repository_id, flipped)
    return TrackingState(tracker, assessed, places, contents, run, round_jobs, now, latest != stored)


def _reported(
    run: StoredRun, round_jobs: Sequence[ProbeJob], markers: Sequence[TrackedMarker]
) -> Iterator[Probe]:
    """Yield the round's results, except for markers that have since been rewritten or moved."""
    keys = {each.marker: each.key for each in markers}
    for job in round_jobs:
        for marker, result in results_of(job):
            if marker in keys:
                yield Probe(
                    repository_id=run.repository_id,
                    marker_key=keys[marker],
                    place=place_key(job.spec.cell, job.rule),
                    cell=job.spec.cell,
                    device=job.device,
                    result=result,
                    head_sha=run.head_sha,
                    as_of=run.created_at,
                    asked_at=job.queued_at,
                    ended_at=job.ended_at or job.started_at or job.queued_at,
                )


async def _read_files(services: Services, tracker: Tracker, paths: set[str]) -> dict[str, bytes]:
    if not paths:
        return {}
    return await services.mirrors.read(
        tracker.repo,
        (tracker.head_sha,),
        lambda mirror: {path: content or b"" for path, content in Tree(mirror, tracker.head_sha).read(paths)},
    )


async def _wake_pulls(tx: Transaction, repository_id: int, paths: set[str]) -> None:
    """Wake the pull requests that touch these files, since their comments list cleared blockers."""
    if paths:
        noted = await tracking.notes_in(tx, repository_id)
        await tasks.wake(tx, [task for task, notes in noted if any(m.path in paths for m in notes.touched)])
