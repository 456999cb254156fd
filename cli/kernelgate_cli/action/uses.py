"""The action's uses: list or test a change, record a branch, and list a branch's disabled tests."""

import os
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kernelgate.engine.advance import advance
from kernelgate.engine.plan.configs import NO_CONFIG
from kernelgate.engine.run import PlanError, Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import Verdict
from kernelgate.errors import ConfigError, KernelgateError
from kernelgate_bot.publish.annotations import Annotation
from kernelgate_cli.action.annotations import cleared_annotations, run_annotations, unread_annotations
from kernelgate_cli.action.history import fetch_base, fetch_submodules
from kernelgate_cli.action.job import Job, MergeGroup, PullRequest
from kernelgate_cli.disabled import github, listing_output
from kernelgate_cli.disabled.listing import list_markers
from kernelgate_cli.project import open_project
from kernelgate_cli.testing import output, recording
from kernelgate_cli.testing.marker_notes import MarkerNotes, read_marker_notes, unread_notes
from kernelgate_cli.testing.records import records_folder
from kernelgate_cli.testing.running import LocalResult, list_here, run_here
from kernelgate_runner import settings
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.devices.discovery import find_devices

CACHED_RECORDS = ".git/kernelgate-records"
"""What action.yml saves and restores. No commit can hold this path, and it is the same on every runner."""

_AGE_SECONDS = 0.1


class Findings(NamedTuple):
    exit_code: int
    text: str
    markdown: str
    annotations: Sequence[Annotation]


def respond(job: Job) -> Findings:
    """Do what the event and `run-tests` ask for."""
    if not (job.workspace / ".git").is_dir():
        raise KernelgateError("the workspace holds no repository; put actions/checkout before this step")
    with tempfile.TemporaryDirectory(dir=job.temporary, ignore_cleanup_errors=True) as cache:
        # A self-hosted runner keeps its home folder, where one pull request's caches would serve the next.
        os.environ["XDG_CACHE_HOME"] = cache
        if job.change:
            return _judge_change(job, job.change)
        return _record(job) if job.run_tests else _list_disabled(job)


def _judge_change(job: Job, change: PullRequest | MergeGroup) -> Findings:
    base, restored = fetch_base(job, change), job.workspace / CACHED_RECORDS
    if job.run_tests and isinstance(change, PullRequest) and restored.is_dir():
        shutil.copytree(restored, records_folder())
    with open_project(job.workspace, base=base) as opened:
        project = replace(opened.with_tip_merged(), own_devices=False)
        fetch_submodules(job, project)
        try:
            if job.run_tests:
                result = run_here(project, job.wanted, lambda: _devices(job), quiet=False)
            else:
                result = list_here(project, job.wanted, quiet=False)
        except ConfigError as mistake:
            if job.runner_config and mistake.path == str(job.runner_config):
                raise
            on_base = mistake.path not in (project.change.paths if project.change else ())
            return _config_mistake(mistake, project.head.revision, on_base=on_base)
        return _findings(result, read_marker_notes(project, result.step.state, job.token))


def _config_mistake(mistake: ConfigError, head: str, *, on_base: bool) -> Findings:
    error = PlanError(problem=mistake.problem, path=mistake.path, line=mistake.line, on_base=on_base)
    step = advance(RunState(Run(head_sha=head, config=NO_CONFIG, plan_error=error), (), time.time()))
    return _findings(LocalResult(step), MarkerNotes())._replace(text=f"error: {mistake}")


def _record(job: Job) -> Findings:
    """Run every test, and leave the records for action.yml to save. A failing test fails the job."""
    with open_project(job.workspace, head="HEAD") as project:
        cells, step = recording.record_here(project, job.wanted, _devices(job), quiet=False)
    if records_folder().is_dir():
        shutil.copytree(records_folder(), job.workspace / CACHED_RECORDS, dirs_exist_ok=True)
    notes = (f"{', '.join(cell.cell)} has no record: {cell.missing}." for cell in cells if cell.file is None)
    return _findings(LocalResult(step, tuple(notes)), MarkerNotes())


def _list_disabled(job: Job) -> Findings:
    """List the disabled tests. On a schedule a cleared blocker fails the job, or nobody would be told."""
    with open_project(job.workspace, head="HEAD") as project:
        listing = list_markers(
            project,
            github.scan_settings(project, None),
            ask_github=True,
            ask_drivers=False,  # This runner's drivers are not those that the tests wait for.
            age_seconds=_AGE_SECONDS,
            token=job.token,
        )
    cleared = [(row.marker, row.statuses) for row in listing.rows if row.cleared]
    statuses = (status for row in listing.rows for status in row.statuses)
    return Findings(
        exit_code=int(bool(cleared) and job.event == "schedule"),
        text=listing_output.as_text(listing, everything=True),
        markdown=listing_output.as_markdown(listing),
        annotations=[*cleared_annotations(cleared), *unread_annotations(unread_notes(statuses))],
    )


def _devices(job: Job) -> list[LocalDevice]:
    return find_devices(settings.load(job.runner_config))


def _findings(result: LocalResult, markers: MarkerNotes) -> Findings:
    return Findings(
        exit_code=int(result.judgement.verdict is not Verdict.PASS),
        text=output.as_text(result, markers),
        markdown=output.as_markdown(result, markers),
        annotations=[
            *run_annotations(result),
            *cleared_annotations(markers.cleared),
            *unread_annotations(markers.notes),
        ],
    )
