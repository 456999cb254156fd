"""Join what a full run saw off with the markers, so that each test has one explanation."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from kernelgate.config.models import Suite
from kernelgate.disabled.markers.changes import marker_changes
from kernelgate.disabled.markers.index import MarkerIndex
from kernelgate.disabled.markers.kinds import reports_fault
from kernelgate.disabled.markers.settings import ScannedFile, ScanSettings
from kernelgate.disabled.probes import can_override
from kernelgate.disabled.unmarked import unmarked_test
from kernelgate.git.trees import Change
from kernelgate.model.markers import Kind, Marker
from kernelgate.model.observations import Observation, OffTest, Seen
from kernelgate.model.results import ListedTest
from kernelgate.syntax.source import squeezed

_REASONS_KEPT = 5
_INVERTED = "WILL_FAIL"
"""CTest's reason for a test that passes by exiting with an error."""


class Since(NamedTuple):
    """What has gone between the observed commit and the one that is listed."""

    markers: Sequence[Marker] = ()
    paths: Collection[str] = ()


def gone_in(change: Change, settings: ScanSettings) -> Since:
    removed = [each.marker for each in marker_changes(change, settings) if each.change == "removed"]
    return Since(removed, change.base.files.keys() - change.head.files.keys())


def join(
    markers: Sequence[Marker],
    observation: Observation,
    suites: Mapping[str, Suite],
    settings: ScanSettings,
    gone: Since,
) -> dict[Marker, Seen]:
    """Return every disable, each guard that held, and a stand-in for each test that is off with no marker.

    A disable that names no blocker takes those that the tool printed for all the tests that it alone holds.
    """
    held: dict[Marker, list[OffTest]] = {marker: [] for marker in markers if marker.kind is Kind.DISABLED}
    for name, suite in suites.items():
        tests = [test for test in observation.tests if test.suite == name and test.path not in gone.paths]
        for marker, test in _causes(markers, tests, suite, settings, gone):
            held.setdefault(marker, []).append(test)
    causes = Counter((test.suite, test.id) for tests in held.values() for test in tests)
    return {
        _with_blockers(marker, [t for t in tests if causes[t.suite, t.id] == 1], settings): _seen(tests)
        for marker, tests in held.items()
    }


def _causes(
    markers: Sequence[Marker], tests: Sequence[OffTest], suite: Suite, settings: ScanSettings, gone: Since
) -> Iterator[tuple[Marker, OffTest]]:
    listed = [_listed(test) for test in tests]
    skips = [marker for marker in markers if can_override(marker)]
    present, removed = (MarkerIndex(each, listed, suite.type) for each in (skips, gone.markers))
    shared, shared_removed = ([m for m in each if is_shared(m)] for each in (skips, gone.markers))

    @cache
    def giving(reason: str) -> tuple[list[Marker], bool]:
        return [m for m in shared if _gives(m, reason)], any(_gives(m, reason) for m in shared_removed)

    for test, each in zip(tests, listed, strict=True):
        reasons = _reasons(test)
        if removed.on(each) or any(giving(reason)[1] for reason in reasons):
            continue
        elsewhere = [marker for reason in reasons for marker in giving(reason)[0]]
        elsewhere.sort(key=lambda marker: marker.path != test.path)
        yield from ((marker, test) for marker in _explaining(test, present.on(each), elsewhere, settings))


def _explaining(
    test: OffTest, on_it: Sequence[Marker], elsewhere: Sequence[Marker], settings: ScanSettings
) -> Sequence[Marker]:
    """Return the markers under which to list a test: its disables, or else one other."""
    reasons = _reasons(test)
    own = [marker for marker in on_it if any(_gives(marker, reason) for reason in reasons)]
    if disables := [marker for marker in on_it if marker.kind is Kind.DISABLED]:
        # A conditional disable did not hold if the tool gave only guards' reasons.
        guarded = own and all(any(_gives(marker, reason) for marker in own) for reason in reasons)
        if not (guarded and all(marker.condition and marker not in own for marker in disables)):
            return disables
    if reasons == [_INVERTED]:
        return []
    stand_in = _stand_in(test, settings)
    matching = [*own, *elsewhere]
    if disables := [marker for marker in matching if marker.kind is Kind.DISABLED]:
        return disables[:1]
    # A guard on the test does not explain a fault that a hook reports, perhaps on another device.
    unexplained = [reason for reason in reasons if not any(_gives(marker, reason) for marker in matching)]
    faults = [each for each in unexplained if reports_fault(each, ScannedFile(test.path, b"", settings))]
    if faults and stand_in.kind is Kind.DISABLED:
        return [stand_in]
    if matching or on_it:
        return [*matching, *on_it][:1]
    if stand_in.kind is Kind.DISABLED:
        return [stand_in]
    return [replace(stand_in, test=test.id.partition("[")[0])]  # It is never probed, so its cases share it.


def is_shared(marker: Marker) -> bool:
    """Return whether a marker lies in a hook, a fixture or a value, where only its reason shows its tests."""
    name = marker.test.rpartition("::")[2]
    return marker.form == "python-mark-value" or (
        marker.path.endswith(".py") and marker.test != marker.path and not name.lower().startswith("test")
    )


def with_seen(marker: Marker, seen: Seen) -> Marker:
    """Return a marker as a probe needs it: one in a hook or a fixture carries the tests seen under it."""
    return replace(marker, seen=seen.tests) if seen.tests and is_shared(marker) else marker


def disables_in(joined: Mapping[Marker, Seen]) -> list[Marker]:
    """Return what can be probed of a join's result."""
    return [with_seen(marker, seen) for marker, seen in joined.items() if marker.kind is Kind.DISABLED]


def _gives(marker: Marker, reason: str) -> bool:
    """Return whether a tool's reason is the marker's own, which a comment may follow."""
    return f"{marker.reason} ".startswith(f"{reason} ")


def _reasons(test: OffTest) -> list[str]:
    return list(dict.fromkeys(filter(None, (squeezed(each.reason) for each in test.sightings))))


def _listed(test: OffTest) -> ListedTest:
    return ListedTest(id=test.id, path=test.path or None, line=test.line or None)


def _stand_in(test: OffTest, settings: ScanSettings) -> Marker:
    return unmarked_test(test.suite, _listed(test), "\n".join(_reasons(test)), settings)


def _with_blockers(marker: Marker, tests: Sequence[OffTest], settings: ScanSettings) -> Marker:
    if marker.blockers or marker.kind is not Kind.DISABLED or not tests:
        return marker
    distinct = {tuple(_reasons(test)): test for test in tests}.values()
    first, *others = (_stand_in(test, settings).blockers for test in distinct)
    return replace(marker, blockers=tuple(text for text in first if all(text in each for each in others)))


def _seen(tests: Sequence[OffTest]) -> Seen:
    by_place = defaultdict(list)
    for sighting in dict.fromkeys(each for test in tests for each in test.sightings):
        by_place[sighting.place, sighting.status].append(sighting)
    return Seen(
        tuple(dict.fromkeys(test.id for test in tests)),
        tuple(dict.fromkeys(test.id for test in tests if test.nowhere)),
        tuple(each for alike in by_place.values() for each in alike[:_REASONS_KEPT]),
    )
