"""Running a plan's jobs one after another in the work tree."""

import asyncio
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.engine.plan.model import Plan, PlannedJob
from kernelgate.engine.plan.planning import plan_change, plan_everything
from kernelgate.engine.verdict.judging import judge
from kernelgate.engine.verdict.model import Judgement, Verdict
from kernelgate.globs import id_matches
from kernelgate.model.jobs import Hints, JobRun, JobState
from kernelgate.model.protocol import Ending
from kernelgate.model.results import Problem, Report, TestReport
from kernelgate.selection.index import is_under
from kernelgate.selection.scope import Scope
from kernelgate_cli.project import Project
from kernelgate_cli.terminal import one_line
from kernelgate_cli.testing.narrowing import Wanted, narrow, place
from kernelgate_runner.environments.base import LocalDevice
from kernelgate_runner.environments.local import local_environment
from kernelgate_runner.jobs.execute import execute


def run_here(
    project: Project, wanted: Wanted, devices: Callable[[], Sequence[LocalDevice]], *, quiet: bool
) -> Judgement:
    plan = _plan(project)
    jobs = narrow(plan.jobs, wanted, project.config)
    placed = place(jobs, wanted.device, project.config, devices()) if jobs else []
    gaps = tuple(_not_checked_out(project, [job for job, _ in placed]))  # Before tests can delete anything.
    runs = [_run(project, job, device, quiet=quiet) for job, device in placed]
    judgement = judge(plan.model_copy(update={"jobs": tuple(job for job, _ in placed)}), runs)

    notes = list(judgement.notes)
    if left_out := {job.spec.cell.suite for job in jobs} - {job.spec.cell.suite for job, _ in placed}:
        notes.append(f"Left out, as they do not run on {wanted.device}: {', '.join(sorted(left_out))}.")
    if any(job.device.required and device is None for job, device in placed):
        notes.append(
            f"This machine's devices: {', '.join(local.device.id for local in devices()) or 'none'}."
        )
    gaps += tuple(_unmatched(project, wanted, jobs, judgement))
    verdict = Verdict.INCOMPLETE if gaps and judgement.verdict is Verdict.PASS else judgement.verdict
    return replace(judgement, verdict=verdict, gaps=judgement.gaps + gaps, notes=tuple(notes))


def _unmatched(
    project: Project, wanted: Wanted, jobs: Sequence[PlannedJob], judgement: Judgement
) -> Iterator[str]:
    """What was asked for here and did not run, though no job can know."""
    if not jobs and project.change is None:
        yield "The config has no suite."
    elif not jobs and wanted.tests:
        yield "The change affects no test, so --test matches none."
    elif ran := [outcome.result.id for outcome in judgement.outcomes]:
        for glob in wanted.tests:
            if not any(id_matches(test, (glob,)) for test in ran):
                yield f"--test {glob} matches no selected test."


def _not_checked_out(project: Project, jobs: Sequence[PlannedJob]) -> Iterator[str]:
    roots = {Scope(job.spec.suite).root for job in jobs if job.spec.suite}
    if roots and project.repository.has_work_tree:
        for path in project.head.files:
            in_suite = any(is_under(path, root) for root in roots)
            if in_suite and not os.path.lexists(project.repository.path / path):
                yield f"{path} is not checked out, so tests may be missing; see `git sparse-checkout`."
                break


def _plan(project: Project) -> Plan:
    config, base = project.config, project.base_config
    if project.change is None:
        return plan_everything(config)
    policy = (base or config).disabled
    if base:  # A dropped cell's device may be defined only at the base.
        config = config.model_copy(update={"devices": base.devices | config.devices})
    settings = ScanSettings(repository=policy.tracker, macros=policy.macros, lists=policy.lists)
    return plan_change(project.change, config, base.suites if base else {}, settings)


def _run(project: Project, job: PlannedJob, device: LocalDevice | None, *, quiet: bool) -> JobRun:
    if device is None:
        return JobRun(spec=job.spec, state=JobState.NO_DEVICE, required=job.device.required)
    head = project.repository.path if project.repository.has_work_tree else project.head
    pieces: list[Report] = []
    with (
        local_environment(device, head, project.change.base if project.change else None) as environment,
        _progress(" ".join(job.spec.cell), pieces, shown=not quiet and sys.stderr.isatty()) as emit,
    ):
        if asyncio.run(execute(job.spec, Hints(), environment, emit)) is Ending.DEVICE_SICK:
            sick = Problem(summary=f"the device fell sick: {environment.last_health_error}", in_code=False)
            pieces.append(Report(problems=(sick,)))
    return JobRun(
        spec=job.spec,
        state=JobState.DONE,
        required=job.device.required,
        device=device.device,
        report=TestReport.joined(pieces),
    )


@contextmanager
def _progress(title: str, pieces: list[Report], *, shown: bool) -> Iterator[Callable[[Report], None]]:
    """Gathers a job's report into `pieces`."""
    if not shown:
        yield pieces.append
        return
    from rich import progress  # Slow to import, and of no use in a pipe.
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[stage]}", markup=False),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(one_line(title), total=None, stage="building and listing")
        failures = 0

        def emit(piece: Report) -> None:
            nonlocal failures
            pieces.append(piece)
            if not isinstance(piece, TestReport):
                return
            failures += sum(result.status.is_failure for result in piece.results)
            if piece.planned:
                bar.update(task, total=len(piece.planned), stage="")
            elif piece.results:
                bar.update(task, advance=len(piece.results), stage=f"{failures} failed" if failures else "")
            elif piece.reruns:
                bar.update(task, stage="running again")
            elif piece.compared or piece.base_results:
                bar.update(task, stage="comparing with the merge base")

        yield emit
