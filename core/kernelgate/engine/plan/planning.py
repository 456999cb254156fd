"""Plan one job for each suite, device and variant that a change touches."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from kernelgate import limits
from kernelgate.config.image_names import ImageName
from kernelgate.config.models import ANY_DEVICE, Config, Suite
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.engine.plan.file_names import escaped, selectable
from kernelgate.engine.plan.model import Plan, PlannedJob
from kernelgate.errors import KernelgateError
from kernelgate.frameworks.base import framework_for
from kernelgate.frameworks.definitions import Language
from kernelgate.git.trees import Change, FileChange
from kernelgate.model.jobs import Cell, Selection, TestSpec
from kernelgate.model.markers import MarkerChange
from kernelgate.model.recording import Recording
from kernelgate.selection.model import Affected, AffectedSuite

_EVERYTHING = Selection(everything=True)


def plan_everything(config: Config, *, record: bool = False) -> Plan:
    """Plan jobs for every test, with no merge base to compare with."""
    _check_job_count(sum(map(_cell_count, config.suites.values())))
    specs = (
        TestSpec(cell=cell, suite=suite, selection=_EVERYTHING, record=record)
        for name, suite in config.suites.items()
        for cell in _cells(name, suite)
    )
    return Plan(jobs=tuple(_job(spec, config) for spec in specs), has_base=False)


def plan_change(
    change: Change,
    config: Config,
    base_suites: Mapping[str, Suite],
    settings: ScanSettings,
    *,
    everything: bool = False,
    records: Sequence[Recording] = (),
) -> Plan:
    """Plan a change's jobs. `config` has the head's suites and the base branch's other settings.

    `records` come from the base branch. A merge group is given none.
    """
    from kernelgate.disabled.markers.changes import marker_changes
    from kernelgate.engine.plan.definitions.find import find_definitions
    from kernelgate.engine.plan.marks import own_guards, restated_markers
    from kernelgate.selection.find import find_affected  # A run of everything needs neither analysis.

    affected = find_affected(change, config.suites, base_suites, () if everything else records)
    if everything:
        affected = _widened(affected, config)
    affected = selectable(affected)
    dropped = list(_dropped_jobs(config, base_suites))
    _check_job_count(len(dropped) + sum(_cell_count(config.suites[name]) for name in affected.suites))
    markers = tuple(
        escaped(replace(changed, marker=replace(changed.marker, removal=())))
        for changed in marker_changes(change, settings)
    )
    jobs = [
        _job(spec, config, found.fingerprint)
        for name, found in affected.suites.items()
        for spec in _specs(name, config.suites[name], base_suites.get(name), found, change.files, markers)
    ] + dropped
    compared = list(
        {job.spec.cell.suite: job.spec.base_suite for job in jobs if job.spec.base_suite}.values()
    )
    added = [changed.marker for changed in markers if changed.change == "added"]
    in_python = any(Language.PYTHON in framework_for(suite.type).languages for suite in compared)
    return Plan(
        jobs=tuple(jobs),
        affected=affected,
        files=change.files,
        excuse=config.verdict.excuse,
        marker_changes=markers,
        own_guards=escaped(tuple(own_guards(change, added))) if in_python else (),
        restated=tuple(escaped(replace(m, removal=())) for m in restated_markers(change, settings))
        if jobs
        else (),
        definitions=escaped(find_definitions(change, compared)),
    )


def _widened(affected: Affected, config: Config) -> Affected:
    """Select every test of every suite, whatever the change affects."""
    changed = {name for name, found in affected.suites.items() if found.config_changed}
    suites = {
        name: AffectedSuite(
            selection=_EVERYTHING,
            whole_reason="all tests were asked for",
            config_changed=name in changed,
            fingerprint="",
        )
        for name in config.suites
    }
    return affected.model_copy(update={"suites": suites})


def _specs(
    name: str,
    suite: Suite,
    base: Suite | None,
    found: AffectedSuite,
    files: Sequence[FileChange],
    markers: Sequence[MarkerChange],
) -> Iterator[TestSpec]:
    selected = set(found.selection.paths)
    if len(selected) > limits.TESTS_PER_JOB:
        raise KernelgateError(
            f"the change affects {len(selected):,} test files of suite {name}, and a job takes at most "
            f"{limits.TESTS_PER_JOB:,} tests; split the suite"
        )

    def within(path: str) -> bool:
        return path in selected or PurePosixPath(path).is_relative_to(suite.root)

    framework = framework_for(suite.type)
    deleted = {old for old, new in files if new is None}
    reenabled = tuple(
        changed.marker
        for changed in markers
        if changed.change == "removed"
        and changed.marker.path not in deleted
        and (found.selection.everything or within(changed.marker.path))
    )
    compare = (
        found.config_changed
        or suite != base
        or bool(reenabled)
        or any(framework.may_define_tests(p, in_suite=within(p)) for file in files for p in file if p)
    )
    for cell in _cells(name, suite):
        existed = _has(base, cell)
        yield TestSpec(
            cell=cell,
            suite=suite,
            base_suite=base if existed else None,
            selection=found.selection,
            compare=compare and existed,
            reenabled=reenabled,
            narrowings=tuple(each.narrowing for each in found.narrowed if each.cell.variant == cell.variant),
        )


def _dropped_jobs(config: Config, base_suites: Mapping[str, Suite]) -> Iterator[PlannedJob]:
    rules = config.device_rules
    for name, base in base_suites.items():
        if base == config.suites.get(name):
            continue
        _check_job_count(_cell_count(base))
        for cell in _cells(name, base):
            if not _has(config.suites.get(name), cell):
                spec = TestSpec(cell=cell, suite=None, base_suite=base, selection=_EVERYTHING, compare=True)
                # The device's definition may have gone too, and any device can list the tests.
                yield PlannedJob(spec=spec, device=rules.get(cell.device, rules[ANY_DEVICE]))


def _job(spec: TestSpec, config: Config, sources: str = "") -> PlannedJob:
    rule = config.device_rules.get(spec.cell.device)
    if rule is None:
        raise KernelgateError(
            f"suite {spec.cell.suite} names the device {spec.cell.device!r}, which `devices` does not "
            f"define; use one of {', '.join(config.device_rules)}"
        )
    if any(suite.image and not ImageName.parse(suite.image).digest for suite in spec.suites):
        sources = ""  # Only a runner can tell whether the tag has moved, so nothing is reused.
    identity = sources + spec.model_dump_json() + rule.model_dump_json()
    return PlannedJob(
        spec=spec, device=rule, fingerprint=sources and hashlib.sha256(identity.encode()).hexdigest()
    )


def _cells(name: str, suite: Suite) -> Iterator[Cell]:
    return (Cell(name, device, variant) for device in suite.devices for variant in suite.variants)


def _has(suite: Suite | None, cell: Cell) -> bool:
    return suite is not None and cell.device in suite.devices and cell.variant in suite.variants


def _cell_count(suite: Suite) -> int:
    return len(suite.devices) * len(suite.variants)


def _check_job_count(count: int) -> None:
    if count > limits.JOBS_PER_COMMIT:
        raise KernelgateError(
            f"suites x devices x variants come to {count:,} jobs, and a commit may have at most "
            f"{limits.JOBS_PER_COMMIT}; list fewer devices or variants"
        )
