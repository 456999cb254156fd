"""Say what a pull request's own run made of the tests that it broke, and what its selection saved."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from kernelgate.engine.plan.model import WHOLE_CELL
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.must_pass import failures_of
from kernelgate.model.jobs import Cell, JobState
from kernelgate.model.results import Status


class OnPull(StrEnum):
    """What became of a test on the pull request that broke it."""

    LEFT_OUT = "left_out"
    """The selection left it out, which is a miss."""
    PASSED = "passed"
    FAILED = "failed"
    NOT_RUN = "not_run"
    """It was skipped, or the run was not started or not finished."""


def on_pull(state: RunState[Run] | None, cell: Cell, tests: Sequence[str]) -> dict[str, OnPull]:
    """Look tests up in the last run of a pull request."""
    suite = state.run.config.suites.get(cell.suite) if state and not state.run.plan_error else None
    if not (state and suite and cell.device in suite.devices and cell.variant in suite.variants):
        return dict.fromkeys(tests, OnPull.NOT_RUN)
    verdict = next((each for each in state.judgement.cells if each.cell == cell), None)
    if verdict is None:
        return dict.fromkeys(tests, OnPull.LEFT_OUT)
    finished = verdict.state is JobState.DONE and not verdict.problems
    found = {WHOLE_CELL: OnPull.PASSED if finished else OnPull.NOT_RUN}
    for outcome in verdict.outcomes:
        status = outcome.result.status
        found[outcome.result.id] = (
            OnPull.FAILED
            if status.is_failure
            else OnPull.PASSED
            if status is Status.PASSED
            else OnPull.NOT_RUN
        )
    found |= dict.fromkeys(failures_of(verdict), OnPull.FAILED)
    own = [job for job in state.tests if job.spec.cell == cell]
    spared = any(saving.tests for job in own for saving in job.report.savings)
    narrowed = spared or not any(job.spec.selection.everything for job in own)
    return {
        test: found.get(test, OnPull.LEFT_OUT if finished and narrowed else OnPull.NOT_RUN) for test in tests
    }


class DeviceTime(NamedTuple):
    """Seconds in tests."""

    used: float
    saved: float


def device_time(state: RunState[Run], durations: Mapping[Cell, Mapping[str, float]]) -> DeviceTime:
    """Return the time of a run's tests, and the time that the tests it left out last took."""
    outcomes = state.judgement.outcomes
    taken = {(outcome.cell, outcome.result.id) for outcome in outcomes}
    unserved = {cell.cell for cell in state.judgement.cells if not cell.devices}
    suites = state.run.config.suites
    saved = sum(
        seconds
        for cell, tests in durations.items()
        if (suite := suites.get(cell.suite))
        and cell.device in suite.devices
        and cell.variant in suite.variants
        if cell not in unserved
        for test, seconds in tests.items()
        if (cell, test) not in taken
    )
    return DeviceTime(sum(outcome.result.seconds for outcome in outcomes), saved)
