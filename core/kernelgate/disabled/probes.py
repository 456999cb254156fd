"""What a marker's probes prove, and what to do with the marker."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import PurePosixPath

from kernelgate.config.models import Suite
from kernelgate.disabled.markers.forms import form_of
from kernelgate.disabled.markers.narrowing import applies_with, narrower_condition
from kernelgate.disabled.ranking import Probed
from kernelgate.globs import id_matches
from kernelgate.model.jobs import Device
from kernelgate.model.markers import UNMARKED, Edit, Marker, Scope
from kernelgate.model.results import ProbeOutcome, ProbeResult

OUT_OF_TIME = "the time for probing ran out before its turn"
"""The message of a result that says nothing new: keep any earlier one, and probe the marker again."""
NO_REMOVAL = "the marker has to be taken out by hand before the test can be tried"
_NO_PATCH = "its skip is stale, and has to be taken out by hand"


@dataclass(frozen=True)
class Evidence:
    """A marker's probe result for one suite, on one device, in one variant."""

    device: str
    """The name to show."""
    features: tuple[str, ...]
    """From `ranked_features`."""
    result: ProbeResult | None
    """None when the marker was not probed there."""


class Action(StrEnum):
    REMOVE = "remove"
    NARROW = "narrow"
    KEEP = "keep"


@dataclass(frozen=True)
class Decision:
    action: Action
    reason: str
    condition: str = ""
    """The new condition, when narrowing."""
    edits: tuple[Edit, ...] = ()
    """The edits of the marker's file that carry out the action."""


def lies_in(marker: Marker, suite: Suite) -> bool:
    return PurePosixPath(marker.path).is_relative_to(suite.root)


def names_of(marker: Marker) -> list[str]:
    """Return the names by which a person may ask for a marker's tests."""
    return [name for test in (marker.test, *marker.reaches) for name in (test, f"{marker.path}::{test}")]


def is_named(marker: Marker, globs: Sequence[str]) -> bool:
    return any(id_matches(name, globs) for name in names_of(marker))


def named_among(markers: Iterable[Marker], globs: Sequence[str]) -> Iterator[Marker]:
    """Yield the markers that the globs name, themselves or by a test that a run saw them hold."""

    def is_wanted(test_id: str) -> bool:
        function = test_id.partition("[")[0]
        return any(id_matches(name, globs) for name in (test_id, function, function.rpartition("::")[2]))

    for marker in markers:
        if is_named(marker, globs) or (marker.form == UNMARKED and is_wanted(marker.test)):
            yield marker
        elif wanted := tuple(filter(is_wanted, marker.seen)):
            yield replace(marker, seen=wanted)


def can_override(marker: Marker) -> bool:
    """Return whether a marker's tests may be run in spite of it: they exist, and it holds them whole."""
    return marker.scope is not Scope.CHECK and not form_of(marker).commented_out


def suites_to_probe(marker: Marker, suites: Mapping[str, Suite]) -> list[str]:
    """Return the suites in which the marker may switch tests off."""
    if marker.form == UNMARKED:
        return [name for name in suites if name == marker.subject]
    own = [name for name, suite in suites.items() if lies_in(marker, suite)]
    return own if own and not form_of(marker).crosses_suites else list(suites)


def ranked_features(device: Device, variant_features: Sequence[str] = ()) -> tuple[str, ...]:
    """Order features as a narrowed condition should prefer them: the variant's, then the driver."""
    own = sorted(device.features, key=lambda name: (name != device.driver, name in ("fp16", "fp64")))
    return (*variant_features, *own)


def decide(marker: Marker, content: bytes, evidence: Sequence[Evidence]) -> Decision:
    """Decide whether to remove, narrow or keep a marker, whose file holds `content`.

    `evidence` must name every device and variant that the project tests on, probed or not.
    """
    passing = _with_outcome(evidence, ProbeOutcome.PASSES)
    failing = _with_outcome(evidence, ProbeOutcome.FAILS, ProbeOutcome.FLAKY)
    unproven = _with_outcome(evidence, ProbeOutcome.NOT_PROBED) + _unvisited(marker, evidence)
    tried = any(e.result and e.result.message != NO_REMOVAL for e in evidence)
    if not (marker.removal or tried or marker.seen or marker.form == UNMARKED):
        return Decision(Action.KEEP, NO_REMOVAL)
    if failing and not passing:
        return Decision(Action.KEEP, f"still fails on {_names(failing)}")
    if unproven:
        return Decision(Action.KEEP, f"not probed on {_names(unproven)}")
    if not passing:
        return Decision(Action.KEEP, "switches off no test on any device that was probed")
    reason = f"passed every run on {_names(passing)}"
    if not marker.removal:
        rest = f"still fails on {_names(failing)}" if failing else _NO_PATCH
        return Decision(Action.KEEP, f"{reason}; {rest}")
    condition = narrower_condition(marker, [e.features for e in passing], [e.features for e in failing])
    if not failing and not condition:
        return Decision(Action.REMOVE, reason, edits=marker.removal)
    reason += (
        f"; still fails on {_names(failing)}" if failing else f"; no device that was probed is {condition}"
    )
    narrow = form_of(marker).narrow
    if condition and narrow and (edits := narrow(marker, content, condition)):
        return Decision(Action.NARROW, reason, condition, edits)
    return Decision(Action.KEEP, f"{reason}; its condition cannot be narrowed to that")


def overall(decision: Decision, results: Sequence[ProbeResult | None]) -> Probed:
    """Return whether a marker's tests fail somewhere, or pass everywhere, with or without a patch.

    `results` has an entry for each place where the marker may hold.
    """
    if decision.action is not Action.KEEP:
        return Probed.PASSES
    outcomes = {result.outcome for result in results if result and result.applies}
    if outcomes & {ProbeOutcome.FAILS, ProbeOutcome.FLAKY}:
        return Probed.FAILS
    return Probed.PASSES if outcomes == {ProbeOutcome.PASSES} and all(results) else Probed.UNKNOWN


def _with_outcome(evidence: Sequence[Evidence], *outcomes: ProbeOutcome) -> list[Evidence]:
    return [e for e in evidence if e.result and e.result.applies and e.result.outcome in outcomes]


def _unvisited(marker: Marker, evidence: Sequence[Evidence]) -> list[Evidence]:
    """Return the devices with no result on which the marker may apply."""
    # A lit config can define features of its own. Then the known ones cannot rule a device out.
    predictable = all(applies_with(marker, e.features) for e in _with_outcome(evidence, *ProbeOutcome))
    return [
        e
        for e in evidence
        if e.result is None and (not predictable or applies_with(marker, e.features) is not False)
    ]


def _names(evidence: Sequence[Evidence]) -> str:
    return ", ".join(dict.fromkeys(e.device for e in evidence))
