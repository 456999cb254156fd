"""Plan the run that `kernelgate test` was asked for, and run it in the work tree."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import PurePosixPath

from kernelgate.config.models import Config, DeviceRule
from kernelgate.disabled.markers.hints import tracker_hint
from kernelgate.engine.advance import Step
from kernelgate.engine.fleet import Fleet
from kernelgate.engine.narrowing import device_choices, on_device, with_spec
from kernelgate.engine.plan.model import Plan, PlannedJob
from kernelgate.engine.plan.planning import plan_change, plan_everything
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import Judgement
from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import Device, JobState
from kernelgate.model.recording import Recording
from kernelgate_cli.disabled.github import scan_settings
from kernelgate_cli.local_run import local_fleet, run_locally
from kernelgate_cli.project import Project
from kernelgate_cli.testing.progress import show_progress
from kernelgate_cli.testing.records import find_records
from kernelgate_runner.devices.base import LocalDevice


@dataclass(frozen=True)
class Wanted:
    """The options that narrow a run."""

    device: str | None = None
    driver: str | None = None
    suite: str | None = None
    variant: str | None = None
    tests: tuple[str, ...] = ()


@dataclass(frozen=True)
class LocalResult:
    step: Step[Run]
    """The run's last step."""
    notes: tuple[str, ...] = ()
    """What a reader should know of this machine's devices."""

    @cached_property
    def judgement(self) -> Judgement:
        """The tests' judgement, with the engine's verdict on the whole run."""
        state = self.step.state
        notes = (*state.judgement.notes, *self.notes, *_plan_notes(state))
        return replace(state.judgement, verdict=self.step.verdict, notes=notes)


def run_here(
    project: Project, wanted: Wanted, find_devices: Callable[[], Sequence[LocalDevice]], *, quiet: bool
) -> LocalResult:
    """Run the wanted tests on this machine's devices."""
    config, plan = project.configs.config, _plan(project, find_records(project))
    chosen = _filtered(plan.jobs, wanted, config)
    found = find_devices() if chosen else []
    devices = [local for local in found if _has_driver(local.device, wanted.driver)]
    jobs = _on_device(chosen, wanted.device, config, local_fleet(devices)) if wanted.device else chosen
    step = _run(project, wanted, plan, jobs, devices, quiet)
    return LocalResult(step, tuple(_device_notes(step.state, wanted, chosen, found)))


def list_here(project: Project, wanted: Wanted, *, quiet: bool) -> LocalResult:
    """List each affected suite at the head and at the merge base, with no device."""
    from kernelgate.engine.plan.listing import listing_jobs

    config, plan = project.configs.config, _plan(project, ())
    _check("device", wanted.device, [*config.device_rules, *(job.spec.cell.device for job in plan.jobs)])
    chosen = _filtered(plan.jobs, wanted, config)
    jobs, devices = listing_jobs([job for job in chosen if wanted.device in (None, job.spec.cell.device)])
    plan = plan.model_copy(update={"list_only": True})
    return LocalResult(_run(project, wanted, plan, jobs, [LocalDevice(each) for each in devices], quiet))


def narrowed_jobs(
    plan: Plan, wanted: Wanted, config: Config, devices: Sequence[LocalDevice]
) -> list[PlannedJob]:
    """Return the plan's jobs for the wanted suite, variant and device."""
    jobs = _filtered(plan.jobs, wanted, config)
    return _on_device(jobs, wanted.device, config, local_fleet(devices)) if wanted.device else jobs


def _run(
    project: Project,
    wanted: Wanted,
    plan: Plan,
    jobs: Sequence[PlannedJob],
    devices: Sequence[LocalDevice],
    quiet: bool,
) -> Step[Run]:
    """Run `jobs` in place of the plan's own."""
    base = project.change.base if project.change else None
    left_out = sorted({job.spec.cell.suite for job in plan.jobs} - {job.spec.cell.suite for job in jobs})
    gaps = (*_gaps(project, wanted, jobs), *(_submodule_gaps(project, plan) if jobs else ()))
    narrowed = {"jobs": tuple(jobs), "gaps": gaps, "notes": project.notes}
    if base and left_out:
        note = f"Affected, but left out: {', '.join(left_out)}."
        narrowed |= {"left_out": tuple(left_out), "notes": (*project.notes, note)}
    plan = plan.model_copy(update=narrowed)
    run = Run(
        head_sha=project.head.revision,
        base_sha=base.revision if base else None,
        config=project.configs.config,
        plan=plan,
    )
    head = project.repository.path if _runs_in_place(project) else project.head
    return run_locally(run, devices, head, base, partial(show_progress, quiet=quiet))


def _runs_in_place(project: Project) -> bool:
    return project.repository.has_work_tree and not project.merged


def _has_driver(device: Device, wanted: str | None) -> bool:
    return wanted is None or " ".join(wanted.split()).casefold() in (
        device.driver.casefold(),
        " ".join(f"{device.driver} {device.driver_version}".split()).casefold(),
    )


def _plan(project: Project, records: Sequence[Recording]) -> Plan:
    config, base_suites = project.configs
    if project.change is None:
        return plan_everything(config)
    return plan_change(
        project.change, config, base_suites, scan_settings(project, None, config), records=records
    )


def _filtered(jobs: Sequence[PlannedJob], wanted: Wanted, config: Config) -> list[PlannedJob]:
    _check("suite", wanted.suite, [*config.suites, *(job.spec.cell.suite for job in jobs)])
    suites = [suite for name, suite in config.suites.items() if wanted.suite in (None, name)]
    jobs = [job for job in jobs if wanted.suite in (None, job.spec.cell.suite)]
    variants = [name for suite in suites for name in suite.variants]
    _check("variant", wanted.variant, [*variants, *(job.spec.cell.variant for job in jobs)])
    return [
        with_spec(job, only_globs=wanted.tests)
        for job in jobs
        if wanted.variant in (None, job.spec.cell.variant)
    ]


def _check(kind: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and name not in known:
        raise KernelgateError(f"there is no {kind} {name!r}; use one of {', '.join(dict.fromkeys(known))}")


def _on_device(jobs: Sequence[PlannedJob], name: str, config: Config, fleet: Fleet) -> list[PlannedJob]:
    rule = device_choices(config, fleet).get(name)
    if jobs and not rule and not re.fullmatch(r"[-+=.:\w]+", name):
        raise KernelgateError(
            f"--device takes one name, feature or id, not {name!r}; see `kernelgate devices`"
        )
    return on_device(jobs, name, rule or DeviceRule.model_construct(match="false"), fleet)


def _gaps(project: Project, wanted: Wanted, jobs: Sequence[PlannedJob]) -> Iterator[str]:
    """Name what was asked for and cannot run, which no job could know."""
    if not jobs and project.change is None:
        yield "The config has no suite."
    elif not jobs and wanted.tests:
        yield "The change affects no test, so --test matches none."
    roots = {job.spec.suite.root for job in jobs if job.spec.suite}
    if roots and _runs_in_place(project):
        for path in project.head.files:
            absent = not os.path.lexists(f"{project.repository.path}/{path}")
            if absent and any(map(PurePosixPath(path).is_relative_to, roots)):
                yield f"{path} is not checked out, so tests may be missing; see `git sparse-checkout`."
                break


def _submodule_gaps(project: Project, plan: Plan) -> Iterator[str]:
    """Name the submodules that would be empty on one side only, which may hide a lost test."""
    for submodule, commit in project.missing_submodule_commits():
        folder = submodule.path.relative_to(project.repository.path)
        yield f"The submodule {folder} lacks commit {commit}, so tests may be missing; fetch it there."
    if plan.list_only and project.change:
        for path in sorted(project.change.base.submodules.keys() - project.head.submodules.keys()):
            if not (project.repository.path / path / ".git").exists():
                yield f"The submodule {path} is gone, so the merge base was listed without it."


def _device_notes(
    state: RunState[Run], wanted: Wanted, chosen: Sequence[PlannedJob], found: Sequence[LocalDevice]
) -> Iterator[str]:
    if left_out := {job.spec.cell.suite for job in chosen} - {job.spec.cell.suite for job in state.jobs}:
        yield f"Left out, as they do not run on {wanted.device}: {', '.join(sorted(left_out))}."
    if any(job.rule.required and job.state is JobState.NO_DEVICE for job in state.jobs):
        drivers = (
            f" ({each.device.driver} {each.device.driver_version})" * bool(wanted.driver) for each in found
        )
        ids = ", ".join(each.device.id + driver for each, driver in zip(found, drivers, strict=True))
        unserved = (job.spec for job in state.jobs if job.state is JobState.NO_DEVICE)
        for suite, count in {spec.cell.suite: spec.device_count for spec in unserved}.items():
            if count > 1:
                yield f"{suite} needs {count} matching devices of one driver (`device_count`)."
        yield f"This machine's devices: {ids or 'none'}."


def _plan_notes(state: RunState[Run]) -> Iterator[str]:
    for name, affected in state.run.plan.affected.suites.items():
        if affected.static_reason and not state.run.plan.list_only:
            yield f"{name}: selection is static, as {affected.static_reason}."
    for marker in state.untracked if state.untracked_blocks else ():
        place = f"{marker.path}:{marker.line}"
        yield f"{place}: {marker.test} is disabled with no blocker. Add: {tracker_hint(marker)}"
