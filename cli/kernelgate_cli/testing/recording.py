"""Run every suite for `kernelgate record`, and keep the records."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kernelgate.engine.advance import Step
from kernelgate.engine.observing import observe
from kernelgate.engine.plan.planning import plan_everything
from kernelgate.engine.run import Purpose, Run
from kernelgate.model.jobs import Cell, JobState, TestJob
from kernelgate.model.recording import NOT_RECORDED
from kernelgate_cli.disabled.observations import keep_observation
from kernelgate_cli.local_run import run_locally
from kernelgate_cli.project import Project
from kernelgate_cli.terminal import one_line
from kernelgate_cli.testing.progress import show_progress
from kernelgate_cli.testing.records import keep
from kernelgate_cli.testing.running import Wanted, narrowed_jobs
from kernelgate_runner.devices.base import LocalDevice


@dataclass(frozen=True)
class RecordedCell:
    cell: Cell
    file: Path | None = None
    tests: int = 0
    failing: int = 0
    missing: str = ""
    """Why there is no record."""
    failed: bool = False
    """There should have been one."""


def record_here(
    project: Project, wanted: Wanted, devices: Sequence[LocalDevice], *, quiet: bool
) -> tuple[list[RecordedCell], Step[Run]]:
    """Run a clean copy of the head. A cache in the work tree would hide the work that fills it."""
    commit, config = project.head.revision, project.config
    plan = plan_everything(config, record=True)
    plan = plan.model_copy(update={"jobs": tuple(narrowed_jobs(plan, wanted, config, devices))})
    step = run_locally(
        Run(purpose=Purpose.BRANCH, head_sha=commit, config=config, plan=plan),
        devices,
        project.head,
        project.head,  # With a base, paths into the work tree lead to the copy.
        partial(show_progress, quiet=quiet),
    )
    keep_observation(observe(step.state))
    return [_kept(job, commit) for job in step.state.tests], step


def _kept(job: TestJob, commit: str) -> RecordedCell:
    cell, report = job.spec.cell, job.report
    if job.state is not JobState.DONE:
        return RecordedCell(cell, missing="this machine has no such device", failed=job.rule.required)
    if not report.recordings:
        problem = next((problem.summary for problem in report.problems), "")
        reasons = (note.partition(NOT_RECORDED)[2] for note in report.notes if NOT_RECORDED in note)
        reason = next(reasons, "this suite cannot be recorded")
        return RecordedCell(cell, missing=problem or reason, failed=bool(problem))
    file = keep(report.recordings[0].model_copy(update={"commit": commit}))
    return RecordedCell(cell, file, len(report.results), sum(r.status.is_failure for r in report.results))


def as_json(cells: Sequence[RecordedCell]) -> str:
    rows = [
        {
            **c.cell._asdict(),
            "file": c.file and str(c.file),
            "tests": c.tests,
            "failing": c.failing,
            "missing": c.missing,
        }
        for c in cells
    ]
    return json.dumps({"records": rows})


def as_text(cells: Sequence[RecordedCell]) -> str:
    return (
        "\n".join(one_line(f"{', '.join(cell.cell)}: {_outcome(cell)}") for cell in cells)
        or "The config has no suite."
    )


def _outcome(cell: RecordedCell) -> str:
    if cell.file is None:
        return f"no record: {cell.missing}"
    failing = f" ({cell.failing:,} failing)" if cell.failing else ""
    return f"recorded {cell.tests:,} test{'s' * (cell.tests != 1)}{failing} in {cell.file}"
