"""Which markers to probe in each place, and how soon."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from kernelgate.engine.places import Place, place_key
from kernelgate.model.jobs import ProbeJob
from kernelgate.model.markers import Kind
from kernelgate.model.results import ProbeOutcome
from kernelgate_bot.store.tracking import DAY
from kernelgate_bot.store.tracking_rows import TrackedMarker
from kernelgate_bot.tracking.assessing import Assessed, is_stale_pass
from kernelgate_bot.tracking.state import TrackingState


@dataclass(frozen=True)
class Needs:
    place: Place
    prompt: list[TrackedMarker]
    """Markers to probe now: something may have fixed them, or their pass needs confirming."""
    scheduled: list[TrackedMarker]
    """Markers whose regular probe is due, longest unprobed first."""


def needs_of(state: TrackingState, under_way: Sequence[ProbeJob], to_offer: Collection[str]) -> list[Needs]:
    """Return what to probe in each place. `to_offer` has the markers that await a pull request."""
    asked = {
        (place_key(job.spec.cell, job.rule), marker): job.queued_at
        for job in under_way
        for marker in job.spec.probes
    }
    found = []
    for place in (place for place in state.places if place.available):
        prompt, scheduled = [], []
        for each in state.markers:
            marker = each.tracked.marker
            if marker.kind is not Kind.DISABLED or not place.can_probe(marker, state.tracker.config):
                continue
            if (queued_at := asked.get((place.key, marker))) is not None:
                if queued_at < (each.tracked.cleared_at or 0):  # That job's commit may lack the fix.
                    prompt.append(each.tracked)
            elif _is_prompt(each, place, state, to_offer):
                prompt.append(each.tracked)
            elif (due_at := _due_at(each, place, state)) <= state.now:
                scheduled.append((due_at, each.tracked))
        scheduled.sort(key=lambda pair: pair[0])
        found.append(Needs(place, prompt, [tracked for _, tracked in scheduled]))
    return found


def _is_prompt(each: Assessed, place: Place, state: TrackingState, to_offer: Collection[str]) -> bool:
    tracked, probe = each.tracked, each.probes.get(place.key)
    if probe is None:
        return bool(tracked.cleared_at) or place.new_driver_at > tracked.first_seen
    if probe.asked_at < (tracked.cleared_at or 0):
        return True
    if is_stale_pass(probe, tracked, state.tracker.config, state.now):
        return True
    unconfirmed = each.unconfirmed(state.commits) if tracked.key in to_offer else []
    return place in unconfirmed and all(other.available for other in unconfirmed)


def _due_at(each: Assessed, place: Place, state: TrackingState) -> float:
    probe = each.probes.get(place.key)
    if probe is None:
        return 0
    period = DAY * state.tracker.config.disabled.probe_every_days
    not_probed = probe.result.applies and probe.result.outcome is ProbeOutcome.NOT_PROBED
    return probe.ended_at + (min(period, DAY) if not_probed else period)
