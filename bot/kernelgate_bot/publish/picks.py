"""Say how each suite's tests were really selected: by a record, or statically."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kernelgate.engine.run import Purpose, Run
from kernelgate.engine.state import RunState
from kernelgate.model.jobs import TestJob
from kernelgate.model.record_keys import device_key
from kernelgate.selection.model import AffectedSuite, AffectedTest, Narrowed

State = RunState[Run]

_KEPT = {"branch": "is failing on the base branch", "change": "failed on an earlier commit of this change"}


class Picks(NamedTuple):
    suite: str
    tests: Sequence[AffectedTest]
    whole: bool
    whole_reason: str | None
    record: str | None = None
    """The commit of the record that selected them."""
    static_reason: str = ""


def picks_of(state: State) -> list[Picks]:
    return [_picks(state, name, suite) for name, suite in state.run.plan.affected.suites.items()]


def _picks(state: State, name: str, suite: AffectedSuite) -> Picks:
    jobs = [job for job in state.tests if job.spec.cell.suite == name]
    reason = _static_reason(state, name, suite, jobs)
    if reason or not suite.narrowed:
        return Picks(name, suite.tests, suite.selection.everything, suite.whole_reason, static_reason=reason)
    used = {device_key(job.device) for job in jobs if job.device and _was_narrowed(job)}
    shown = next((each for each in suite.narrowed if each.narrowing.device in used), suite.narrowed[0])
    tests = (*shown.tests, *_kept(state, shown))
    return Picks(name, tests, shown.narrowing.kept.everything, shown.whole_reason, shown.commit)


def _was_narrowed(job: TestJob) -> bool:
    return any(not saving.unfit for saving in job.report.savings)


def _static_reason(state: State, name: str, suite: AffectedSuite, jobs: Sequence[TestJob]) -> str:
    """Return why no record has narrowed any of a suite's jobs, as far as that is known yet."""
    if suite.static_reason and state.run.purpose is Purpose.MERGE_GROUP:
        return "a merge group never uses a record"
    if not suite.narrowed or any(map(_was_narrowed, jobs)):
        return suite.static_reason
    if not any(job.spec.narrowings for job in state.run.plan.jobs if job.spec.cell.suite == name):
        return "the suite is failing on the base branch, or has no record of this variant"
    listed = [job for job in jobs if job.report.planned and job.spec.narrowings and not job.spec.narrowed]
    unfit = [saving.unfit for job in listed for saving in job.report.savings]
    return next(iter(unfit), "its runner is too old to use a record" if listed else "")


def _kept(state: State, shown: Narrowed) -> Iterator[AffectedTest]:
    """Yield the known failures that ran although the record gave no reason."""
    unexplained = {each.result.id for each in state.judgement.outcomes if each.cell.suite == shown.cell.suite}
    unexplained -= {test.id for test in shown.tests}
    for kept in state.run.plan.kept:
        failing = set(kept.failing)
        for test in kept.tests or ():
            if kept.cell.suite == shown.cell.suite and test in unexplained:
                unexplained.remove(test)
                reason = "runs before a test that " * (test not in failing) + _KEPT[kept.because_of]
                yield AffectedTest(id=test, path=None, reason=reason)
