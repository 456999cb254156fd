"""Work out each marker's stage from its blockers and its probes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from kernelgate.config.models import Config
from kernelgate.disabled.blockers.statuses import BlockerContext, blocker_statuses, is_cleared
from kernelgate.disabled.probes import (
    Action,
    Decision,
    Evidence,
    decide,
    overall,
    ranked_features,
    suites_to_probe,
)
from kernelgate.engine.places import Place, place_name
from kernelgate.model.markers import Kind
from kernelgate.model.results import ProbeOutcome
from kernelgate_bot.store.tracking import DAY
from kernelgate_bot.store.tracking_rows import Probe, Stage, TrackedMarker

_FAILING = (ProbeOutcome.FAILS, ProbeOutcome.FLAKY)
_OUT_OF_REACH = "not probed: no runner offers a device of its suite on which it is off"


@dataclass(frozen=True)
class Assessed:
    tracked: TrackedMarker
    probes: Mapping[str, Probe]
    """By `Place.key`, stale ones included."""
    counted: Sequence[Place]
    """The places on whose results the decision rests."""
    decision: Decision

    @property
    def results(self) -> list[Probe]:
        found = (self.probes.get(place.key) for place in self.counted)
        return [probe for probe in found if probe and probe.result.applies]

    @property
    def failing(self) -> bool:
        return any(probe.result.outcome in _FAILING for probe in self.results)

    def unconfirmed(self, commits: Collection[str]) -> list[Place]:
        """Return the places where it was last probed on some other commit."""
        return [
            p for p in self.counted if p.key in self.probes and self.probes[p.key].head_sha not in commits
        ]


def is_stale_pass(probe: Probe, tracked: TrackedMarker, config: Config, now: float) -> bool:
    """Return whether a probe passed too long ago, or before its file changed. Failures never expire."""
    lifetime = max(DAY, 2 * DAY * config.disabled.probe_every_days)
    return probe.result.outcome is ProbeOutcome.PASSES and (
        probe.as_of < tracked.changed_at or probe.ended_at < now - lifetime
    )


def assess(
    tracked: TrackedMarker,
    contents: Mapping[str, bytes],
    probes: Mapping[str, Probe],
    places: Sequence[Place],
    config: Config,
    facts: BlockerContext,
    now: float,
) -> Assessed:
    """Decide a marker's stage and finding. `contents` must have its file once a probe has passed."""
    marker = tracked.marker
    if marker.kind is not Kind.DISABLED:
        return Assessed(tracked, {}, [], Decision(Action.KEEP, ""))
    valid = {key: probe for key, probe in probes.items() if not is_stale_pass(probe, tracked, config, now)}
    suites = suites_to_probe(marker, config.suites)
    counted = [
        place
        for place in places
        if place.cell.suite in suites
        and (place.needed or (place.key in valid and valid[place.key].result.outcome in _FAILING))
    ]
    evidence = [_evidence(place, valid.get(place.key), config) for place in counted]
    decision = decide(marker, contents.get(marker.path, b""), evidence)
    statuses = blocker_statuses(marker, facts)
    cleared = is_cleared(marker, statuses)
    if decision.action is not Action.KEEP:
        stage = Stage.READY
    else:
        stage = Stage.CLEARED if cleared else Stage.WAITING if statuses else Stage.UNTRACKED
    if valid or not (marker.removal or any(place.can_probe(marker, config) for place in places)):
        finding = _finding(decision, valid.values())
    else:
        in_reach = any(place.available and place.may_hold(marker, config) for place in places)
        finding = _OUT_OF_REACH if config.suites and not in_reach else ""
    cleared_at = (tracked.cleared_at or now) if cleared else None
    update = {"statuses": statuses, "cleared_at": cleared_at, "stage": stage, "finding": finding}
    holding = [place for place in counted if place.may_hold(marker, config)]
    probed = overall(decision, [valid[p.key].result if p.key in valid else None for p in holding])
    return Assessed(tracked.model_copy(update={**update, "probed": probed}), probes, counted, decision)


def _evidence(place: Place, probe: Probe | None, config: Config) -> Evidence:
    device = place.device or (probe.device if probe else None)
    added = config.suites[place.cell.suite].variants[place.cell.variant].features
    features = ranked_features(device, added) if device else place.features
    return Evidence(place_name(place.cell, device), features, probe.result if probe else None)


def _finding(decision: Decision, probes: Collection[Probe]) -> str:
    causes = [
        probe.result.message
        for probe in probes
        if probe.result.applies and probe.result.outcome is ProbeOutcome.NOT_PROBED
    ]
    if causes and decision.action is Action.KEEP and causes[0] != decision.reason:
        return f"{decision.reason}: {causes[0][:200]}"
    return decision.reason
