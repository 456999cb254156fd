"""Where each of a marker's blockers stands, given what is known."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING

from kernelgate.blockers.parse import DriverVersion, Reference, parse_blocker
from kernelgate.blockers.state import BlockerStatus, State
from kernelgate.markers.model import Kind, Marker
from kernelgate.markers.narrowing import applies_with

if TYPE_CHECKING:
    from kernelgate.jobs import Device


@dataclass(frozen=True)
class Facts:
    today: date
    references: Mapping[str, BlockerStatus] = field(default_factory=dict)
    """By `Reference.key`. Any other reference is not checked."""
    devices: "Sequence[Device] | None" = None
    """Every known device; None when they were not looked for."""
    variants: Sequence[Sequence[str]] = ()
    """The features that each variant adds to a device's."""


def references_of(markers: Iterable[Marker]) -> list[Reference]:
    """What has to be looked up to judge these markers."""
    texts = dict.fromkeys(text for m in markers if m.kind is Kind.DISABLED for text in m.blockers)
    return [blocker for blocker in map(parse_blocker, texts) if isinstance(blocker, Reference)]


def judge(marker: Marker, facts: Facts) -> tuple[BlockerStatus, ...]:
    """One status for each of `marker.blockers`."""
    return tuple(_status(text, marker, facts) for text in marker.blockers)


def is_cleared(marker: Marker, statuses: Iterable[BlockerStatus]) -> bool:
    """True when a disable has blockers and all are cleared. Guards and intended markers never are."""
    return marker.kind is Kind.DISABLED and {status.state.cleared for status in statuses} == {True}


def _status(text: str, marker: Marker, facts: Facts) -> BlockerStatus:
    match blocker := parse_blocker(text):
        case Reference():
            return facts.references.get(blocker.key) or BlockerStatus(text, State.NOT_CHECKED)
        case date():
            return BlockerStatus(text, State.DATE_PASSED if facts.today > blocker else State.DATE_NOT_YET)
        case DriverVersion():
            return _driver_status(text, blocker, marker, facts)
    return BlockerStatus(text, State.OUTSIDE)


def _driver_status(text: str, wanted: DriverVersion, marker: Marker, facts: Facts) -> BlockerStatus:
    if facts.devices is None:
        return BlockerStatus(text, State.NOT_CHECKED)
    # A device whose own driver has another of the marker's blockers is judged by that one.
    others = {b.driver for b in map(parse_blocker, marker.blockers) if isinstance(b, DriverVersion)}
    others.discard(wanted.driver)
    concerned = [
        device
        for device in facts.devices
        if device.driver not in others
        and any(applies_with(marker, (*device.features, *v)) is not False for v in ((), *facts.variants))
    ]
    if all(device.driver != wanted.driver for device in concerned):
        return BlockerStatus(text, State.NO_RUNNER)
    behind = {
        f"{device.driver} {device.driver_version}"
        for device in concerned
        if device.driver != wanted.driver or not wanted.is_reached_by(device.driver_version)
    }
    if behind:
        return BlockerStatus(text, State.DRIVER_NOT_REACHED, detail=", ".join(sorted(behind)))
    return BlockerStatus(text, State.DRIVER_REACHED)
