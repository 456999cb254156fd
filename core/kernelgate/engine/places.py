"""Where markers are probed: each suite and variant, on each kind of device that its config takes in.

Devices are of one kind when their driver, its version and their features are the same. On the command
line, each device counts on its own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kernelgate.config.models import Config, DeviceRule
from kernelgate.digest import digest
from kernelgate.disabled.markers.narrowing import is_ruled_out
from kernelgate.disabled.probes import can_override, ranked_features, suites_to_probe
from kernelgate.engine.fleet import Fleet, id_feature, kind_feature, matches
from kernelgate.model.jobs import OVERRIDES, Cell, Device, NewJob, ProbeSpec
from kernelgate.model.markers import UNMARKED, Marker

MARKERS_PER_JOB = 200


def place_key(cell: Cell, rule: DeviceRule) -> str:
    return digest(*cell, rule.match)


@dataclass(frozen=True)
class Place:
    """One suite and variant on one kind of device."""

    key: str
    cell: Cell
    rule: DeviceRule
    device: Device | None
    """None when no runner has one, or each job starts its own runner."""
    features: tuple[str, ...]
    available: bool
    """A job queued for it can be expected to run."""
    needed: bool
    """No marker that may apply here is taken out without a pass here."""
    new_driver_at: float = 0
    overrides: bool = True
    """A runner here can run a test that is off without editing a file."""

    def may_hold(self, marker: Marker, config: Config) -> bool:
        """Return whether the marker may switch a test off here."""
        return self.cell.suite in suites_to_probe(marker, config.suites) and not (
            self.device and is_ruled_out(marker, self.features)
        )

    def can_probe(self, marker: Marker, config: Config) -> bool:
        """Return whether the marker may hold here, and a job here could run its tests."""
        has_way = bool(marker.removal) or (self.overrides and can_override(marker))
        return has_way and self.may_hold(marker, config)

    def job(self, config: Config, markers: Sequence[Marker], seconds: float | None = None) -> NewJob:
        spec = ProbeSpec(
            cell=self.cell,
            suite=config.suites[self.cell.suite],
            probes=tuple(each if self.overrides else replace(each, seen=()) for each in markers),
            probe_runs=config.disabled.probe_runs,
            probe_seconds=seconds,
        )
        return NewJob(spec=spec, device=self.rule)


def place_name(cell: Cell, device: Device | None) -> str:
    driver = f" with {device.driver} {device.driver_version}" if device else ""
    return f"{cell.device}{driver}" + f" in {cell.variant}" * (cell.variant != "default")


def places_of(config: Config, fleet: Fleet, now: float, trusted: bool = True) -> list[Place]:
    usable = replace(fleet, devices=[each for each in fleet.devices if trusted or each.sandboxed])
    # A config that names an undefined device is reported by the check.
    undefined = DeviceRule.model_construct(match="false")
    return [
        place
        for name, suite in config.suites.items()
        for device in suite.devices
        for variant in suite.variants
        for place in _in_cell(
            Cell(name, device, variant),
            config.device_rules.get(device, undefined),
            suite.variants[variant].features,
            usable,
            now,
        )
    ]


def _in_cell(cell: Cell, rule: DeviceRule, added: Sequence[str], fleet: Fleet, now: float) -> Iterator[Place]:
    started = bool(rule.workflow) and not fleet.local
    kinds = defaultdict(list)
    for each in fleet.devices:
        if not started and matches(each.device, rule.match):
            kinds[(id_feature if fleet.local else kind_feature)(each.device)].append(each)
    if not kinds:
        named = re.findall(r"(?<![!\w+=.-])[\w+=.-]+", rule.match)
        # A workflow's next runner is most likely of the release that its last ones were.
        earlier = [each for each in fleet.devices if matches(each.device, rule.match)]
        yield Place(
            place_key(cell, rule),
            cell,
            rule,
            None,
            (*added, *named),
            available=started,
            needed=started or rule.required,
            overrides=not earlier or any(OVERRIDES in each.capabilities for each in earlier),
        )
    horizon = now - 60 * rule.wait_minutes
    present = {
        kind for kind, alike in kinds.items() if fleet.local or any(each.seen_at > horizon for each in alike)
    }
    for kind, alike in kinds.items() if fleet.local else sorted(kinds.items()):
        device, since = alike[0].device, min(each.version_since for each in alike)
        new_driver = any(each.previous_version for each in alike) or any(
            each.device.driver == device.driver
            and each.device.driver_version != device.driver_version
            and each.version_since < since
            for each in fleet.devices
        )
        pinned = rule.model_copy(update={"match": f"({rule.match}) && {kind}", "required": True})
        yield Place(
            place_key(cell, pinned),
            cell,
            pinned,
            device,
            ranked_features(device, added),
            available=kind in present,
            needed=kind in present or (rule.required and not present),
            new_driver_at=since if new_driver else 0,
            overrides=any(OVERRIDES in each.capabilities for each in alike),
        )


def probe_jobs(config: Config, places: Sequence[Place], markers: Sequence[Marker]) -> list[NewJob]:
    """Plan a job in each needed place for the markers that may hold there."""
    return [
        place.job(config, held)
        for place in places
        if place.needed
        and (
            held := [
                marker
                for marker in markers
                if place.may_hold(marker, config) and (place.overrides or marker.form != UNMARKED)
            ]
        )
    ]
