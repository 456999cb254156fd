"""Trace a regression: rerun the last good commit on today's driver, confirm the failure, then bisect."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from kernelgate.config.models import Config
from kernelgate.engine.branches.model import Driver, Regression, Seen
from kernelgate.engine.branches.planning import is_offered
from kernelgate.engine.fleet import Fleet, driver_feature
from kernelgate.engine.known_failures import pinned
from kernelgate.engine.narrowing import as_required, with_spec
from kernelgate.engine.plan.model import WHOLE_CELL, Pin, Plan
from kernelgate.engine.plan.planning import plan_everything
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import Outcome
from kernelgate.model.jobs import Cell, Device, JobState
from kernelgate.model.results import Status

PASSES_NEEDED = 5
"""A commit is good only if the test passes this often, so that luck seldom blames the next one."""
_MOST_SKIPPED = 8


class Cause(StrEnum):
    COMMIT = "commit"
    SEVERAL = "several"
    """One of a few commits, between which the test could not be run."""
    DRIVER = "driver"
    FLAKY = "flaky"
    OUTSIDE = "outside"
    """The last good commit fails too, on the same driver."""
    OLDER = "older"
    """No commit is known at which it passes."""
    UNTRACED = "untraced"
    """The commits at the ends could not be tested, or were rewritten."""


class Diagnosis(NamedTuple):
    cause: Cause | None
    """None while it is being traced."""
    commits: Sequence[str] = ()
    """The suspects, oldest first. While it is being traced, the commit to test next."""


class Trial(NamedTuple):
    """One step of a bisection."""

    commit: str
    cell: Cell
    device: Device
    only: tuple[str, ...] | None


def diagnose(regression: Regression) -> Diagnosis:
    seen, commits = regression.seen, regression.commits
    if Seen.BOTH in seen.values():
        return Diagnosis(Cause.FLAKY)
    if regression.good is None:
        return Diagnosis(Cause.OLDER)
    if regression.rewritten or commits == ():
        return Diagnosis(Cause.UNTRACED)
    if commits is None:
        return Diagnosis(None)
    for end, expected in ((commits[0], Seen.PASSED), (commits[-1], Seen.FAILED)):
        if end not in seen:
            return Diagnosis(None, [end])
        if seen[end] is not expected:
            return Diagnosis(_surprise(regression, end))
    return _bisect(commits, seen)


def _surprise(regression: Regression, commit: str) -> Cause:
    """Explain why the good commit did not pass, or the bad one did not fail."""
    seen, before = regression.seen[commit], regression.passed_on
    if seen is not Seen.FAILED:
        return Cause.FLAKY if seen is Seen.PASSED else Cause.UNTRACED
    if before is None or commit != regression.good:
        return Cause.OLDER
    return Cause.OUTSIDE if Driver.of(before) == Driver.of(regression.device) else Cause.DRIVER


def _bisect(commits: Sequence[str], seen: dict[str, Seen]) -> Diagnosis:
    bad = next(n for n, commit in enumerate(commits) if seen.get(commit) is Seen.FAILED)
    good = max(n for n in range(bad) if seen.get(commits[n]) is Seen.PASSED)
    untried = [n for n in range(good + 1, bad) if commits[n] not in seen]
    if untried and bad - good - 1 - len(untried) < _MOST_SKIPPED:
        # Commits that do not build come in stretches, so go as far from every tried one as possible.
        tried = [n for n in range(good, bad + 1) if commits[n] in seen]
        return Diagnosis(None, [commits[max(untried, key=lambda n: min(abs(n - m) for m in tried))]])
    return Diagnosis(Cause.COMMIT if bad - good == 1 else Cause.SEVERAL, commits[good + 1 : bad + 1])


def trials(regressions: Sequence[Regression]) -> list[Trial]:
    """Return the steps that can be taken now, for the oldest regression first. Equal ones are merged."""
    wanted: dict[tuple[str, Cell, Driver], list[Regression]] = defaultdict(list)
    for each in regressions:
        if commit := _next_commit(each):
            wanted[commit, each.cell, Driver.of(each.device)].append(each)
    return [
        Trial(commit, cell, alike[0].device, _union([each.only for each in alike]))
        for (commit, cell, _), alike in wanted.items()
    ]


def _next_commit(regression: Regression) -> str | None:
    cause, commits = diagnose(regression)
    return commits[0] if cause is None and commits else None


def _union(lists: Sequence[tuple[str, ...] | None]) -> tuple[str, ...] | None:
    return None if None in lists else tuple(dict.fromkeys(test for each in lists for test in each or ()))


def plan_trial(trial: Trial, config: Config, fleet: Fleet, now: float) -> Plan | None:
    """Plan a step under its commit's config. Return None while its device is away."""
    jobs = []
    for job in plan_everything(config).jobs:
        if job.spec.cell == trial.cell:
            job = with_spec(job, only=trial.only, repeat=1 if trial.only is None else PASSES_NEEDED)
            if job.device.workflow:
                jobs.append(as_required(job))
            elif is_offered(job, trial.device, fleet, now):
                jobs.append(pinned(job, [Pin(feature=driver_feature(trial.device))]))
            else:
                return None
    return Plan(jobs=tuple(jobs), has_base=False, excuse=())


def after_trial(regressions: Sequence[Regression], trial: Trial, state: RunState[Run]) -> list[Regression]:
    """Note what a finished step showed. Tests that behaved differently part ways."""
    key = trial.commit, trial.cell, Driver.of(trial.device)
    return [
        new
        for each in regressions
        for new in (
            _observed(each, state)
            if (_next_commit(each), each.cell, Driver.of(each.device)) == key
            else [each]
        )
    ]


def _observed(regression: Regression, state: RunState[Run]) -> Iterator[Regression]:
    pinned_jobs = [job for job in state.tests if not job.rule.workflow]
    if any(job.state in (JobState.NO_DEVICE, JobState.CANCELLED) for job in pinned_jobs):
        yield regression  # The step is taken again when the device is back.
        return
    others = [
        job for job in state.tests if job.device and Driver.of(job.device) != Driver.of(regression.device)
    ]
    if others and pinned_jobs:  # The driver was updated, and steps on two drivers do not compare.
        yield regression.model_copy(update={"device": others[0].device, "seen": {}})
        return
    see, groups = _observer(regression, state), defaultdict(list)
    for test in regression.tests:
        groups[Seen.UNKNOWN if others else see(test)].append(test)
    failing = set(regression.failing)
    for seen, tests in groups.items():
        yield regression.model_copy(
            update={
                "tests": tuple(tests),
                "failing": tuple(test for test in tests if test in failing),
                "seen": regression.seen | {state.run.head_sha: seen},
                "message": regression.message if tests[0] == regression.tests[0] else "",
            }
        )


def _observer(regression: Regression, state: RunState[Run]) -> Callable[[str], Seen]:
    """Return a function that says what a test did in a step."""
    cells = state.judgement.cells
    problems = [problem for cell in cells for problem in cell.problems]
    done = not state.run.plan_error and all(cell.state is JobState.DONE for cell in cells)
    outcomes = {outcome.result.id: outcome for outcome in state.judgement.outcomes}
    # A test that never passed may be new, and then it is at fault from its first commit.
    absent = Seen.PASSED if done and not problems and regression.passed_on is None else Seen.UNKNOWN

    def see(test: str) -> Seen:
        if test != WHOLE_CELL:
            return _seen_in(outcomes[test], absent) if test in outcomes else absent
        if any(problem.in_code for problem in problems):
            return Seen.FAILED
        return Seen.PASSED if cells and done and not problems else absent

    return see


def _seen_in(outcome: Outcome, when_off: Seen) -> Seen:
    status = outcome.result.status
    if status.is_failure:
        return Seen.BOTH if Status.PASSED in outcome.head_runs else Seen.FAILED
    return Seen.PASSED if status is Status.PASSED else when_off if status.is_off else Seen.UNKNOWN
