"""Probe every disabled test on this machine's devices, in scratch copies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from kernelgate.config.models import Config, DeviceRule
from kernelgate.disabled import ranking
from kernelgate.disabled.markers.patch import edited_files, unified_diff
from kernelgate.disabled.markers.scan import scan
from kernelgate.disabled.observed import disables_in
from kernelgate.disabled.probes import Decision, Evidence, decide, lies_in, overall, suites_to_probe
from kernelgate.engine.advance import Request
from kernelgate.engine.fleet import Fleet, id_feature, matches
from kernelgate.engine.narrowing import device_choices
from kernelgate.engine.places import Place, places_of, probe_jobs
from kernelgate.engine.probe_results import results_of
from kernelgate.engine.run import Purpose, Run
from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import Cell, Device, Job, NewJob, ProbeJob
from kernelgate.model.markers import UNMARKED, LeftOut, Marker
from kernelgate.model.results import ProbeReport, ProbeResult, Report
from kernelgate_cli.disabled.github import scan_settings
from kernelgate_cli.disabled.observations import with_observation
from kernelgate_cli.disabled.probes_choice import Choice, choose
from kernelgate_cli.local_run import local_fleet, run_locally
from kernelgate_cli.project import Project
from kernelgate_runner.devices.base import LocalDevice

Progress = Callable[[Cell, ProbeResult], None]


class Wanted(NamedTuple):
    """The options that narrow what is probed."""

    device: str | None = None
    suite: str | None = None
    tests: tuple[str, ...] = ()


class Probed(NamedTuple):
    marker: Marker
    results: list[tuple[Cell, ProbeResult]]
    """Only from where the marker applies. A cell's device is an id on this machine."""
    decision: Decision
    outcome: ranking.Probed


@dataclass(frozen=True)
class Findings:
    markers: list[Probed]
    patch: str
    problems: list[str]
    left_out: tuple[LeftOut, ...]


def probe_here(
    project: Project, devices: Sequence[LocalDevice], wanted: Wanted, runs: int, progress: Progress
) -> Findings:
    """Probe every disabled test on all devices here, or as far as `wanted` narrows that."""
    suites = [name for name in project.config.suites if wanted.suite in (None, name)]
    if wanted.suite is not None and not suites:
        raise KernelgateError(
            f"there is no suite {wanted.suite!r}; use one of {', '.join(project.config.suites)}"
        )
    settings = scan_settings(project, None)
    scanned = scan(project.head, settings)
    fleet = local_fleet(devices)
    chosen = _chosen(wanted.device, project.config, fleet)
    config = _with_unlisted(project.config, chosen if wanted.device else ())
    config = config.model_copy(update={"disabled": config.disabled.model_copy(update={"probe_runs": runs})})
    places = _by_device_id(places_of(config, fleet, 0))
    visited = [place for place in places if place.device in chosen and place.cell.suite in suites]
    markers = [
        marker
        for marker in disables_in(with_observation(project, scanned.markers, settings)[0])
        if wanted.suite in (None, *suites_to_probe(marker, config.suites))
        and not (wanted.tests and marker.form == UNMARKED)  # `choose` sees those afresh.
    ]
    run = partial(_run, project, config, devices, progress)
    markers, earlier = (
        choose(wanted.tests, markers, visited, config, settings, run) if wanted.tests else Choice(markers)
    )
    jobs = ProbeJob.among(run(probe_jobs(config, visited, markers)))
    problems = [
        f"{name}: this machine has none of its devices ({', '.join(config.suites[name].devices)})"
        for name in suites
        if not wanted.device
        and all(place.cell.suite != name for place in visited)
        and ((wanted.tests and not markers) or any(_belongs_to(marker, name, config) for marker in markers))
    ]
    problems += dict.fromkeys(
        f"{job.spec.cell.suite} on {_name(job.spec.cell)}: {problem.summary}"
        for job in (*earlier, *jobs)
        for problem in job.report.problems
    )
    if wanted.tests and not (markers or problems):
        raise KernelgateError(f"no test that is off here matches {', '.join(map(repr, wanted.tests))}")
    results = {(job.spec.cell, marker): result for job in jobs for marker, result in results_of(job)}
    contents = {path: text or b"" for path, text in project.head.read({m.path for m in markers if m.removal})}
    probed = [
        _conclude(marker, contents.get(marker.path, b""), places, results, config) for marker in markers
    ]
    edited = edited_files(contents, ((found.marker.path, found.decision.edits) for found in probed))
    return Findings(probed, unified_diff(contents, edited), problems, scanned.left_out)


def _belongs_to(marker: Marker, suite: str, config: Config) -> bool:
    return marker.subject == suite if marker.form == UNMARKED else lies_in(marker, config.suites[suite])


def _run(
    project: Project,
    config: Config,
    devices: Sequence[LocalDevice],
    progress: Progress,
    jobs: Sequence[NewJob],
) -> Sequence[Job]:
    @contextmanager
    def watch(job: Job) -> Iterator[Callable[[Report], None]]:
        def show(piece: Report) -> None:
            for result in piece.probes if isinstance(piece, ProbeReport) else ():
                progress(job.spec.cell, result)

        yield show

    run = Run(purpose=Purpose.PROBE, head_sha=project.head.revision, config=config)
    return run_locally(run, devices, project.head, None, watch, Request(queue=jobs)).state.jobs


def _chosen(name: str | None, config: Config, fleet: Fleet) -> list[Device]:
    devices = [each.device for each in fleet.devices]
    if name is None:
        return devices
    rule = device_choices(config, fleet).get(name)
    if found := [device for device in devices if rule and matches(device, rule.match)]:
        return found
    raise KernelgateError(
        f"no device here is {name!r}; this machine has {', '.join(d.id for d in devices) or 'none'}"
    )


def _with_unlisted(config: Config, asked_for: Sequence[Device]) -> Config:
    """Add each device that was asked for, and that no suite lists, to every suite."""
    listed = [config.device_rules[name].match for suite in config.suites.values() for name in suite.devices]
    extra = {
        id_feature(device): DeviceRule(match=id_feature(device))
        for device in asked_for
        if not any(matches(device, match) for match in listed)
    }
    suites = {
        name: suite.model_copy(update={"devices": (*suite.devices, *extra)})
        for name, suite in config.suites.items()
    }
    return config.model_copy(update={"suites": suites, "devices": config.devices | extra})


def _by_device_id(places: Sequence[Place]) -> list[Place]:
    """Name the needed places after their devices' ids, so that two rules for one device give one place."""
    named = {
        p.cell._replace(device=p.device.id if p.device else p.cell.device): p for p in places if p.needed
    }
    return [replace(place, cell=cell) for cell, place in named.items()]


def _name(cell: Cell) -> str:
    return cell.device + ("" if cell.variant == "default" else f" ({cell.variant})")


def _conclude(
    marker: Marker,
    content: bytes,
    places: Sequence[Place],
    results: Mapping[tuple[Cell, Marker], ProbeResult],
    config: Config,
) -> Probed:
    suites = suites_to_probe(marker, config.suites)
    found = [(place, results.get((place.cell, marker))) for place in places if place.cell.suite in suites]
    evidence = [Evidence(_name(place.cell), place.features, result) for place, result in found]
    applying = [(place.cell, result) for place, result in found if result and result.applies]
    decision = decide(marker, content, evidence)
    holding = [result for place, result in found if place.may_hold(marker, config)]
    return Probed(marker, applying, decision, overall(decision, holding))
