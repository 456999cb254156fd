"""Probing every disabled test on this machine's devices, in scratch copies."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kernelgate.config.models import Config, DeviceRule, Suite
from kernelgate.disabled.markers.patch import edited_files, unified_diff
from kernelgate.disabled.markers.scan import scan
from kernelgate.disabled.probes import Decision, Evidence, decide, lies_in, suites_to_ask, telling_features
from kernelgate.errors import KernelgateError
from kernelgate.features import satisfies
from kernelgate.model.jobs import Cell, ProbeSpec
from kernelgate.model.markers import Kind, LeftOut, Marker
from kernelgate.model.protocol import Ending
from kernelgate.model.results import ProbeReport, ProbeResult
from kernelgate_cli.disabled.github import scan_settings
from kernelgate_cli.project import Project
from kernelgate_runner.environments.base import LocalDevice
from kernelgate_runner.environments.local import local_environment
from kernelgate_runner.jobs.probe import probe_markers

Progress = Callable[[Cell, ProbeResult], None]


class Probed(NamedTuple):
    marker: Marker
    results: list[tuple[Cell, ProbeResult]]
    """Only from where the marker applies. A cell's device is an id on this machine."""
    decision: Decision


@dataclass(frozen=True)
class Findings:
    markers: list[Probed]
    patch: str
    problems: list[str]
    left_out: tuple[LeftOut, ...]


@dataclass
class _Place:
    """One suite, device and variant. Without `local`, the config names a device that this machine lacks."""

    cell: Cell
    features: tuple[str, ...]
    local: LocalDevice | None = None
    results: dict[Marker, ProbeResult] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.cell.device + ("" if self.cell.variant == "default" else f" ({self.cell.variant})")


def probe_here(
    project: Project, devices: Sequence[LocalDevice], wanted: str | None, runs: int, progress: Progress
) -> Findings:
    config = project.config
    scanned = scan(project.head, scan_settings(project, None))
    markers = [marker for marker in scanned.markers if marker.kind is Kind.DISABLED]
    chosen = _chosen(wanted, config, devices)
    places = _places(config, devices, chosen if wanted else ())
    problems = []
    for name, suite in config.suites.items():
        asked = tuple(marker for marker in markers if name in suites_to_ask(marker, config.suites))
        visited = [place for place in places if place.cell.suite == name and place.local in chosen]
        if not visited and not wanted and any(lies_in(marker, suite) for marker in asked):
            problems.append(f"{name}: this machine has none of its devices ({', '.join(suite.devices)})")
        for place in visited if asked else ():
            spec = ProbeSpec(cell=place.cell, suite=suite, probes=asked, probe_runs=runs)
            problems += [f"{name} on {place.name}: {text}" for text in _visit(project, place, spec, progress)]
    contents = {path: content or b"" for path, content in project.head.read({m.path for m in markers})}
    probed = [_conclude(marker, contents[marker.path], places, config) for marker in markers]
    edited = edited_files(contents, ((found.marker.path, found.decision.edits) for found in probed))
    return Findings(probed, unified_diff(contents, edited), problems, scanned.left_out)


def _chosen(name: str | None, config: Config, devices: Sequence[LocalDevice]) -> Sequence[LocalDevice]:
    if name is None:
        return devices
    if rule := config.device_rules.get(name):
        found = _matching(rule, devices)
    else:
        found = [d for d in devices if d.device.id == name] or [
            d for d in devices if name in d.device.features
        ]
    if not found:
        ids = ", ".join(local.device.id for local in devices) or "none"
        raise KernelgateError(f"no device here is {name!r}; this machine has {ids}")
    return found


def _matching(rule: DeviceRule, devices: Sequence[LocalDevice]) -> list[LocalDevice]:
    return [local for local in devices if satisfies(local.device.features, rule.match)]


def _places(config: Config, devices: Sequence[LocalDevice], asked_for: Sequence[LocalDevice]) -> list[_Place]:
    """Everywhere that a marker must be proved needless. A device that no suite lists takes them all."""
    rules = config.device_rules

    def listed(suite: Suite) -> list[LocalDevice]:
        return [local for name in suite.devices for local in _matching(rules[name], devices)]

    unlisted = [d for d in asked_for if all(d not in listed(suite) for suite in config.suites.values())]
    places = []
    for name, suite in config.suites.items():
        for variant_name, variant in suite.variants.items():
            for id, local in {d.device.id: d for d in (*listed(suite), *unlisted)}.items():
                features = telling_features(local.device, variant.features)
                places.append(_Place(Cell(name, id, variant_name), features, local))
            for absent in (device for device in suite.devices if not _matching(rules[device], devices)):
                known = re.findall(r"(?<![!\w+=.-])[\w+=.-]+", rules[absent].match)
                places.append(_Place(Cell(name, absent, variant_name), (*variant.features, *known)))
    return places


def _visit(project: Project, place: _Place, spec: ProbeSpec, progress: Progress) -> list[str]:
    """Fills in the place's results, and says what went wrong with the job as a whole."""
    assert place.local
    problems: list[str] = []
    waiting = iter(spec.probes)

    def emit(piece: ProbeReport) -> None:
        problems.extend(problem.summary for problem in piece.problems)
        for result in piece.probes:  # They come in the markers' order, and two may share a line.
            place.results[next(waiting)] = result
            progress(place.cell, result)

    with local_environment(place.local, project.head) as environment:
        if asyncio.run(probe_markers(spec, environment, emit)) is Ending.DEVICE_SICK:
            problems.append(f"the device fell sick: {environment.last_health_error}")
    return problems


def _conclude(marker: Marker, content: bytes, places: Sequence[_Place], config: Config) -> Probed:
    results = [(p.cell, result) for p in places if (result := p.results.get(marker)) and result.applies]
    suites = suites_to_ask(marker, config.suites)
    evidence = [Evidence(p.name, p.features, p.results.get(marker)) for p in places if p.cell.suite in suites]
    return Probed(marker, results, decide(marker, content, evidence))
