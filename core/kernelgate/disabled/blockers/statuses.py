"""Working out the status of each of a marker's blockers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING

from kernelgate.disabled.blockers.parse import ANY_DRIVER, DriverVersion, Reference, parse_blocker
from kernelgate.disabled.blockers.state import BlockerStatus, State
from kernelgate.disabled.blockers.versions import comparable_version, versions_named
from kernelgate.disabled.markers.forms import form_of
from kernelgate.disabled.markers.narrowing import applies_with
from kernelgate.disabled.markers.references import awaited_versions
from kernelgate.model.markers import Kind, Marker

if TYPE_CHECKING:
    from kernelgate.model.jobs import Device


@dataclass(frozen=True)
class BlockerContext:
    today: date
    references: Mapping[str, BlockerStatus] = field(default_factory=dict)
    """By `Reference.key`. Any other reference is not checked."""
    devices: "Sequence[Device] | None" = None
    """Every known device; None when they were not looked for."""
    variants: Sequence[Sequence[str]] = ()
    """The features that each variant adds to a device's."""


def references_of(markers: Iterable[Marker]) -> list[Reference]:
    """Return the issues and pull requests that block these markers, to be looked up."""
    texts = dict.fromkeys(text for m in markers if m.kind is Kind.DISABLED for text in m.blockers)
    return [blocker for blocker in map(parse_blocker, texts) if isinstance(blocker, Reference)]


def blocker_statuses(marker: Marker, facts: BlockerContext) -> tuple[BlockerStatus, ...]:
    """Return the status of each of `marker.blockers`."""
    return tuple(_status(text, marker, facts) for text in marker.blockers)


def is_cleared(marker: Marker, statuses: Iterable[BlockerStatus]) -> bool:
    """Return whether a disable has blockers and all are cleared. Other kinds of marker never are."""
    return marker.kind is Kind.DISABLED and {status.state.cleared for status in statuses} == {True}


def _status(text: str, marker: Marker, facts: BlockerContext) -> BlockerStatus:
    match blocker := parse_blocker(text):
        case Reference():
            return facts.references.get(blocker.key) or BlockerStatus(text, State.NOT_CHECKED)
        case date():
            return BlockerStatus(text, State.DATE_PASSED if facts.today > blocker else State.DATE_NOT_YET)
        case DriverVersion():
            return _driver_status(text, blocker, marker, facts)
    return BlockerStatus(text, State.OUTSIDE)


def _driver_status(text: str, wanted: DriverVersion, marker: Marker, facts: BlockerContext) -> BlockerStatus:
    if facts.devices is None or (wanted.driver == ANY_DRIVER and not _shows_whose_driver(marker)):
        return BlockerStatus(text, State.NOT_CHECKED)
    applying = [
        device
        for device in facts.devices
        if any(applies_with(marker, (*device.features, *v)) is not False for v in ((), *facts.variants))
    ]
    named = [device for device in applying if _names(wanted, device)]
    if not named:
        return BlockerStatus(text, State.NO_RUNNER)
    behind = [device for device in named if not _has_reached(device, wanted)]
    # The test is off on other drivers too, and they hold it back unless they have a blocker of their own.
    if not form_of(marker).only_on_named_drivers:
        versions = [b for b in map(parse_blocker, marker.blockers) if isinstance(b, DriverVersion)]
        behind += [device for device in applying if not any(_names(version, device) for version in versions)]
    if behind:
        detail = ", ".join(sorted({_describe(device, wanted) for device in behind}))
        return BlockerStatus(text, State.DRIVER_NOT_REACHED, detail=detail)
    return BlockerStatus(text, State.DRIVER_REACHED)


def _names(wanted: DriverVersion, device: "Device") -> bool:
    return wanted.names(device) or bool(versions_named(wanted.driver, device))


def _reported(device: "Device", wanted: DriverVersion) -> str | None:
    name = device.driver if wanted.names(device) else wanted.driver
    return comparable_version(name, wanted.version, device)


def _has_reached(device: "Device", wanted: DriverVersion) -> bool:
    return wanted.is_reached_by(_reported(device, wanted) or "")


def _describe(device: "Device", wanted: DriverVersion) -> str:
    """Return the version that was compared, or else the driver's."""
    reported = _reported(device, wanted)
    if reported in (None, device.driver_version):
        return f"{device.driver} {device.driver_version}"
    return f"{device.driver if wanted.driver == ANY_DRIVER else wanted.driver} {reported}"


def _shows_whose_driver(marker: Marker) -> bool:
    """Return whether `driver` means each device's own. In `is_hip and driver < (6, 0)` it does not."""
    only_versions = all(map(awaited_versions, re.split(r" and |&&", marker.condition)))
    return not marker.condition or only_versions or applies_with(marker, ()) is not None
