"""Keep the stored markers in step with the default branch."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from kernelgate.config.loading import config_at
from kernelgate.config.models import Config
from kernelgate.digest import digest
from kernelgate.disabled.blockers.state import BlockerStatus, State
from kernelgate.disabled.blockers.statuses import references_of
from kernelgate.disabled.markers.scan import scan
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.disabled.ranking import Probed, count_tests
from kernelgate.engine.plan.configs import NO_CONFIG
from kernelgate.errors import ConfigError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Tree
from kernelgate.model.markers import Kind, LeftOut, Marker, Scan
from kernelgate.model.observations import Seen
from kernelgate_bot.github.repository import RepositoryApi, ignoring
from kernelgate_bot.services import Services
from kernelgate_bot.store import branches, runs, tasks, tracking
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.store.tracking_rows import Blocker, Count, Probe, Stage, TrackedMarker, Tracker
from kernelgate_bot.tracking.observing import joined

ByKey = dict[str, TrackedMarker]

_FILES_PER_TURN = 2000
_WRITES_PER_PULL = 5
_PULLS_AT_ONCE = 5


@dataclass(frozen=True)
class Scanned:
    config: Config
    blobs: dict[Marker, str]
    """Each disable, in order of path and line, with its file's blob."""
    left_out: tuple[LeftOut, ...]
    guards: list[Marker]
    """The markers that are no disables."""
    tree: Tree


def scan_settings(repo: Repo, config: Config) -> ScanSettings:
    policy = config.disabled
    host = urlsplit(repo.html_url).netloc
    return ScanSettings(policy.tracker or repo.full_name, policy.macros, policy.lists, host)


async def scan_commit(
    services: Services,
    repo: Repo,
    sha: str,
    config: Config | None = None,
    only: Sequence[str] | None = None,
    *,
    earlier: Config = NO_CONFIG,
) -> Scanned:
    """Scan a commit for markers. It releases the mirror between batches, so planning need not wait."""

    def opened(mirror: Repository) -> tuple[Tree, list[str], Config]:
        tree = Tree(mirror, sha)
        return tree, sorted(tree.files if only is None else only), config or _config(tree, earlier)

    tree, paths, config = await services.mirrors.read(repo, (sha,), opened)
    settings = scan_settings(repo, config)

    def scan_some(start: int, mirror: Repository) -> Scan:
        return scan(tree, settings, paths[start : start + _FILES_PER_TURN])

    blobs: dict[Marker, str] = {}
    left_out: list[LeftOut] = []
    guards: list[Marker] = []
    for start in range(0, len(paths), _FILES_PER_TURN):
        found = await services.mirrors.read(repo, (sha,), partial(scan_some, start))
        left_out += [LeftOut(_storable(each.path), each.reason) for each in found.left_out]
        for marker in found.markers:
            if _storable(marker.path) != marker.path:
                left_out.append(LeftOut(_storable(marker.path), "its name is not UTF-8"))
            elif marker.kind is Kind.DISABLED:
                blobs[marker] = tree.files[marker.path].blob
            else:
                guards.append(marker)
    return Scanned(config, blobs, tuple(dict.fromkeys(left_out)), guards, tree)


def _storable(path: str) -> str:
    return path.encode(errors="replace").decode()


def _config(tree: Tree, earlier: Config) -> Config:
    """Read the config. If it is invalid, keep the earlier settings for markers and for branches."""
    with suppress(ConfigError):
        return config_at(tree) or NO_CONFIG
    return Config(suites={}, disabled=earlier.disabled, branches=earlier.branches)


async def rescan(services: Services, github: RepositoryApi) -> Tracker | None:
    """Scan the default branch if it or its full run is new. Return the tracker; None if it is empty."""
    repo, tip = github.repo, None
    with ignoring(HTTPStatus.NOT_FOUND):
        tip = await github.branch_tip(repo.default_branch)
    async with services.database.read() as tx:
        old = await tracking.tracker_of(tx, repo.id)
        observed_at = await tracking.observed_at(tx, repo.id)
    if tip is None or (old and (old.head_sha, old.repo, old.observed_at) == (tip, repo, observed_at)):
        return old
    scanned = await scan_commit(services, repo, tip, earlier=old.config if old else NO_CONFIG)
    fields = {"repo": repo, "head_sha": tip, "config": scanned.config, "left_out": scanned.left_out}
    settings = scan_settings(repo, scanned.config)
    found = await joined(services, repo, tip, scanned.config, [*scanned.blobs, *scanned.guards], settings)
    fields |= {"observed_at": observed_at, "coverage": found.coverage}
    tracker = Tracker.model_validate({**dict(old or {}), "repository_id": repo.id, **fields})
    async with services.database.read() as tx:
        known = {each.key: each for each in await tracking.markers_of(tx, repo.id)}
        counted = [each.disabled for each in await tracking.counts(tx, repo.id)][-1:]
    same_suites = bool(old and old.config.suites == scanned.config.suites)
    current = _tracked(repo, scanned.tree, found.seen, known, same_suites, services.now())
    forget = bool(old and old.repo != repo)
    if forget:
        current = {key: each.model_copy(update=_unchecked(each.marker)) for key, each in current.items()}
        tracker = tracker.model_copy(update={"issue_written_at": 0})
    disabled = count_tests(each for each in current.values() if each.marker.kind is Kind.DISABLED)
    async with services.database.write() as tx:
        await _save_markers(tx, repo.id, known, current)
        await _save_blockers(tx, repo.id, list(found.seen), forget)
        if counted != [disabled]:
            await tracking.save(tx, [Count(repository_id=repo.id, at=services.now(), disabled=disabled)])
        await tracking.save(tx, [tracker])
        await branches.wake(tx, [repo.id])
        if old is None or old.config != tracker.config:
            await _wake_unplanned(tx, repo.id, services.settings.writes_per_hour)
    return tracker


async def _wake_unplanned(tx: Transaction, repository_id: int, writes_per_hour: int) -> None:
    """Wake the pull requests that waited for a usable config, so slowly that they take half the writes."""
    pause = writes_per_hour and 3600 * 2 * _WRITES_PER_PULL / writes_per_hour
    for place, task in enumerate(await runs.unplanned_in(tx, repository_id)):
        await tasks.wake(tx, [task], tx.now() + pause * max(0, place + 1 - _PULLS_AT_ONCE))


def _tracked(
    repo: Repo, tree: Tree, listed: Mapping[Marker, Seen], known: ByKey, same_suites: bool, now: float
) -> ByKey:
    """Return the scanned markers by key. Each keeps what is known of it while its meaning is the same."""
    alike: Counter[tuple[str, ...]] = Counter()
    current = {}
    for marker, seen in listed.items():
        blob = tree.files[marker.path].blob if marker.path in tree.files else ""
        identity = marker.path, marker.test, marker.form, "".join(marker.subject.split())
        alike[identity] += 1
        key = digest(identity, alike[identity])
        old = known.get(key)
        found: dict[str, Any] = {"marker": marker, "blob": blob, "changed_at": now, "seen": seen}
        if old is None:
            found |= _unchecked(marker)
            current[key] = TrackedMarker(repository_id=repo.id, key=key, first_seen=now, **found)
        elif _meaning(old.marker) != _meaning(marker):
            found |= {**_unchecked(marker), "cleared_at": None, "finding": "", "probed": Probed.UNKNOWN}
            current[key] = old.model_copy(update=found)
        else:
            unchanged = same_suites and (old.marker, old.blob) == (marker, blob)
            found["changed_at"] = old.changed_at if unchanged else now
            current[key] = old if unchanged and old.seen == seen else old.model_copy(update=found)
    return current


def _unchecked(marker: Marker) -> dict[str, Any]:
    statuses = tuple(BlockerStatus(text, State.NOT_CHECKED) for text in marker.blockers)
    stage = Stage.WAITING if statuses else Stage.UNTRACKED
    return {"statuses": statuses, "stage": stage if marker.kind is Kind.DISABLED else Stage.GUARD}


def _meaning(marker: Marker) -> object:
    return marker.kind, marker.condition, marker.blockers, marker.reaches


async def _save_markers(tx: Transaction, repository_id: int, known: ByKey, current: ByKey) -> None:
    await tracking.drop(tx, [each for key, each in known.items() if key not in current])
    await tracking.save(tx, [each for key, each in current.items() if each is not known.get(key)])
    void = {
        key
        for key, old in known.items()
        if key not in current or _meaning(old.marker) != _meaning(current[key].marker)
    }
    if void:
        probes = await tracking.read(tx, Probe, repository_id)
        await tracking.drop(tx, [probe for probe in probes if probe.marker_key in void])


async def _save_blockers(tx: Transaction, repository_id: int, markers: list[Marker], forget: bool) -> None:
    """Store the blockers that markers name. `forget` resets them, as when a repository goes public."""
    named = {reference.key: reference for reference in references_of(markers)}
    known = {each.key: each for each in await tracking.read(tx, Blocker, repository_id)}
    await tracking.drop(tx, [each for key, each in known.items() if key not in named])
    unchecked = [
        Blocker(
            repository_id=repository_id,
            key=key,
            status=BlockerStatus(str(reference), State.NOT_CHECKED),
            close_seen=key in known and known[key].close_seen,
        )
        for key, reference in named.items()
        if forget or key not in known
    ]
    await tracking.save(tx, unchecked)
