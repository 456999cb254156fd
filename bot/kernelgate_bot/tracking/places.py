"""Where markers are probed: each suite and variant, on each kind of device that its config takes in.

Devices are of one kind when their driver, its version and their features are the same.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kernelgate.config.models import Config, DeviceRule
from kernelgate.disabled.markers.narrowing import applies_with
from kernelgate.disabled.probes import suites_to_ask, telling_features
from kernelgate.engine.plan.model import PlannedJob
from kernelgate.model.jobs import Cell, Device, ProbeSpec
from kernelgate.model.markers import Marker
from kernelgate_bot.scheduler.fitness import fits
from kernelgate_bot.scheduler.matcher import WaitingRunner
from kernelgate_bot.store.jobs import Demand
from kernelgate_bot.store.rows import RunnerDevice
from kernelgate_bot.tracking.text import digest

MARKERS_PER_JOB = 200


def kind_of(device: Device) -> str:
    return f"kind-{digest(device.driver, device.driver_version, sorted(device.features))}"


class ProbingSeat(WaitingRunner):
    """Also takes the jobs that ask for its device's kind as if that were a feature."""

    def can_take(self, demands: Iterable[Demand], granted: set[tuple[int, int]]) -> set[Demand]:
        device = self.device.model_copy(update={"features": (*self.device.features, kind_of(self.device))})
        return WaitingRunner(self.runner, device, self.sandboxed).can_take(demands, granted)


def place_key(cell: Cell, rule: DeviceRule) -> str:
    return digest(*cell, rule.match)


@dataclass(frozen=True)
class Place:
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

    def may_hold(self, marker: Marker, config: Config) -> bool:
        """Only for a pytest mark do the features settle it: a lit config can define more of them."""
        return self.cell.suite in suites_to_ask(marker, config.suites) and not (
            self.device
            and marker.form.startswith("pytest-mark-")
            and applies_with(marker, self.features) is False
        )

    def job(self, config: Config, markers: Sequence[Marker], seconds: float | None = None) -> PlannedJob:
        spec = ProbeSpec(
            cell=self.cell,
            suite=config.suites[self.cell.suite],
            probes=tuple(markers),
            probe_runs=config.disabled.probe_runs,
            probe_seconds=seconds,
        )
        return PlannedJob(spec=spec, device=self.rule)


def place_name(cell: Cell, device: Device | None) -> str:
    driver = f" with {device.driver} {device.driver_version}" if device else ""
    return f"{cell.device}{driver}" + f" in {cell.variant}" * (cell.variant != "default")


def places_of(
    config: Config, devices: Sequence[RunnerDevice], now: float, trusted: bool = True
) -> list[Place]:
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
            [each for each in devices if trusted or each.sandboxed],
            now,
        )
    ]


def _in_cell(
    cell: Cell, rule: DeviceRule, added: Sequence[str], devices: Sequence[RunnerDevice], now: float
) -> Iterator[Place]:
    kinds = defaultdict(list)
    for each in devices:
        if not rule.workflow and fits(each.device, each.sandboxed, rule.match, trusted=True):
            kinds[kind_of(each.device)].append(each)
    if not kinds:
        named = re.findall(r"(?<![!\w+=.-])[\w+=.-]+", rule.match)
        started = bool(rule.workflow)
        yield Place(
            place_key(cell, rule), cell, rule, None, (*added, *named), started, started or rule.required
        )
    horizon = now - 60 * rule.wait_minutes
    present = {kind for kind, alike in kinds.items() if any(each.seen_at > horizon for each in alike)}
    for kind, alike in sorted(kinds.items()):
        device, since = alike[0].device, min(each.version_since for each in alike)
        new_driver = any(each.previous_version for each in alike) or any(
            each.device.driver == device.driver
            and each.device.driver_version != device.driver_version
            and each.version_since < since
            for each in devices
        )
        pinned = rule.model_copy(update={"match": f"({rule.match}) && {kind}", "required": True})
        yield Place(
            place_key(cell, pinned),
            cell,
            pinned,
            device,
            telling_features(device, added),
            available=kind in present,
            needed=kind in present or (rule.required and not present),
            new_driver_at=since if new_driver else 0,
        )
