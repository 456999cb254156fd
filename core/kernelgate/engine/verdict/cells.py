"""Combine the reports of all jobs for one cell: a suite on a device, in a variant."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from kernelgate.config.models import Excuse, Suite
from kernelgate.engine.verdict.evidence import environment_error
from kernelgate.engine.verdict.model import Blame, Outcome
from kernelgate.engine.verdict.outcomes import JobOutcomes, by_id
from kernelgate.frameworks.base import framework_for
from kernelgate.model.jobs import Cell, JobState, TestJob, TestSpec
from kernelgate.model.results import ListedTest, Problem, Status

_status = attrgetter("status")
_RAN = frozenset(status for status in Status if status.ran)  # Quicker than asking each of 20,000 results.
_UNFINISHED = {
    JobState.QUEUED: "is waiting for a device",
    JobState.RUNNING: "is still running",
    JobState.NO_DEVICE: "did not run: no such device was available",
    JobState.ABANDONED: "was given up: runners were lost or devices fell sick too often",
    JobState.CANCELLED: "was cancelled",
}
_LEAST_FINISHED_FIRST = (*_UNFINISHED, JobState.DONE, JobState.HANDED_ON)


class HeadTest(NamedTuple):
    listed: ListedTest
    outcome: Outcome
    compared: bool
    ran: bool
    """Whether it ran, by its result or, in a job that only lists, by the listing."""


class BaseTest(NamedTuple):
    listed: ListedTest
    ran: bool
    """Whether it ran, by its results or, lacking those, by the listing."""
    failed: bool
    unproven: bool
    """The base could be listed but not run, so a skip at run time would not show."""


@dataclass
class CellRuns:
    spec: TestSpec
    """The planned spec, or the first job's in a cell that only a retest asked for."""
    planned: bool
    required: bool
    excuse: tuple[Excuse, ...]
    runs: list[TestJob] = field(default_factory=list)

    @property
    def cell(self) -> Cell:
        return self.spec.cell

    @property
    def suite(self) -> Suite | None:
        return self.spec.suite or self.spec.base_suite

    @property
    def title(self) -> str:
        suite, device, variant = self.cell
        several = self.suite and len(self.suite.variants) > 1
        return f"{suite} on {device}" + (f" ({variant})" if several else "")

    @cached_property
    def current(self) -> Sequence[TestJob]:
        """The jobs whose state and problems count: only a job for the whole cell supersedes earlier ones."""
        whole = [
            n for n, run in enumerate(self.runs) if self._takes_whole_cell(run.spec) and not run.spec.exclude
        ]
        return self.runs[whole[-1] if whole else 0 :]

    @cached_property
    def counted(self) -> list[TestJob]:
        return [run for run in self.current if run.rule.required or run.state is not JobState.NO_DEVICE]

    @property
    def waived(self) -> bool:
        """Whether the device is optional and no runner offered it."""
        return bool(self.runs) and not self.counted

    @cached_property
    def state(self) -> JobState:
        states = (run.state for run in self.counted or self.current)
        return min(states, key=_LEAST_FINISHED_FIRST.index, default=JobState.QUEUED)

    @property
    def finished(self) -> bool:
        return self.state not in (JobState.QUEUED, JobState.RUNNING)

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(dict.fromkeys(problem for run in self.current for problem in run.report.problems))

    @cached_property
    def base_problems(self) -> tuple[Problem, ...]:
        return tuple(dict.fromkeys(problem for run in self.current for problem in run.report.base_problems))

    @cached_property
    def leaked(self) -> str:
        """What a shard has left changed for the tests of the others, which have not run after it."""
        return next((each for run in self.current for each in run.report.leaked), "")

    @cached_property
    def installed(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(package for run in self.current for package in run.report.installed))

    @cached_property
    def head(self) -> dict[str, HeadTest]:
        """Each test's outcome, from the latest job that may speak for it."""
        tests: dict[str, HeadTest] = {}
        on_sick_device: set[str] = set()
        for run in self.runs:
            job, compared = JobOutcomes(run, self.excuse), run.report.compared and run.state is JobState.DONE
            ran = {r.id: r.worker for r in run.report.results if r.status is not Status.NOT_RUN}
            for test_id, outcome in job.outcomes.items():
                earlier = tests[test_id].outcome if test_id in tests else None
                if earlier and not _replaces(outcome.result.status, earlier.result.status):
                    continue
                # A failure on a device that then fell sick is not the test's, so the next job starts anew.
                if earlier and test_id not in on_sick_device:
                    outcome = _after_retest(earlier, outcome, ran)
                listed = job.listing[test_id]
                is_on = listed.off is None if run.spec.list_only else outcome.result.status in _RAN
                tests[test_id] = HeadTest(listed, outcome, compared, is_on)
                if run.state is JobState.HANDED_ON and not earlier:
                    on_sick_device.add(test_id)
                else:
                    on_sick_device.discard(test_id)
        return tests

    @cached_property
    def tests_that_ran(self) -> list[str]:
        """The ids of the tests that ran. A file that fails to import is not one, even if excused."""
        files = self._whole_files(self.head)
        return [test_id for test_id, test in self.head.items() if test.ran and test_id not in files]

    @cached_property
    def base(self) -> dict[str, BaseTest]:
        """The merge base's tests, from finished jobs only: before then, one that skips there looks lost."""
        tests: dict[str, BaseTest] = {}
        stopped: set[str] = set()
        for run in self.runs:
            if run.state is JobState.DONE:
                ran = {result.id for result in run.report.results if result.status in _RAN}
                for test in _at_base(run):
                    if test.listed.id not in stopped:
                        tests[test.listed.id] = test
                        if test.ran and test.listed.id not in ran:
                            stopped.add(test.listed.id)
        return tests

    @property
    def import_errors_at_base(self) -> list[str]:
        """The files that import only at the head, in which a lost test would go unnoticed."""
        files = self._whole_files(self.base)
        return [file for file, listed in files.items() if listed.off is None and file not in self.head]

    def _whole_files(self, tests: Mapping[str, HeadTest | BaseTest]) -> dict[str, ListedTest]:
        if self.suite is None:
            return {}
        is_whole_file = framework_for(self.suite.type).is_whole_file
        return {test_id: test.listed for test_id, test in tests.items() if is_whole_file(test.listed)}

    def gaps(self) -> Iterator[str]:
        """Yield each reason why these jobs do not amount to the planned one."""
        if self.waived:
            return
        if self.state in _UNFINISHED:
            yield f"{self.title} {_UNFINISHED[self.state] if self.runs else 'has not started'}."
            return
        if self.problems:
            yield from (f"{self.title}: {p.summary.rstrip('.')}." for p in self.problems if not p.in_code)
            return
        missing = sum(test.outcome.result.status is Status.NOT_RUN for test in self.head.values())
        if missing:
            yield f"{self.title}: {missing:,} of {len(self.head):,} tests did not run."
        elif not self._is_covered():
            yield f"{self.title}: only a part of the job has run."
        if self.leaked:
            yield f"{self.title} has yet to run in one job, since a shard left changes to {self.leaked}."
        yield from self._failure_gaps()
        for summary in (problem.summary.rstrip(".") for problem in self.base_problems if not problem.in_code):
            yield f"{self.title} could not be compared with the merge base: {summary}."

    def _failure_gaps(self) -> Iterator[str]:
        """Yield a gap if failures that do not block leave the change untested."""
        outcomes = [test.outcome for test in self.head.values()]
        if broken := [outcome.result for outcome in outcomes if outcome.blame is Blame.ENVIRONMENT]:
            others = f" and {len(broken) - 1:,} more" if broken[1:] else ""
            error = environment_error(broken[0]) or broken[0].message
            yield f"{self.title}: {broken[0].id}{others} cannot run here, on the base either: {error}"
        elif self.tests_that_ran and not any(o.blocks or o.result.status is Status.PASSED for o in outcomes):
            yield f"{self.title}: no test passed."

    def _takes_whole_cell(self, spec: TestSpec) -> bool:
        """Return whether a job takes every test of the cell that it does not exclude by id."""
        return (spec.only, spec.only_globs) in ((None, ()), (self.spec.only, self.spec.only_globs)) and (
            spec.selection.everything or spec.selection == self.spec.selection
        )

    def _is_covered(self) -> bool:
        if not all(
            self._has_successor(n) for n, run in enumerate(self.current) if run.state is JobState.HANDED_ON
        ):
            return False
        if not self.planned:
            return True
        whole_runs = [run for run in self.counted if self._takes_whole_cell(run.spec)]
        taken = {*self.head, *(test for run in self.counted for test in run.spec.only or ())}
        compared = self.base_problems or any(run.report.compared for run in whole_runs)
        return any(taken.issuperset(run.spec.exclude) for run in whole_runs) and (
            bool(compared) or not (self.spec.compare and self.spec.base_suite)
        )

    def _has_successor(self, position: int) -> bool:
        """Return whether a later job takes the tests that this one left when its device failed."""
        report = self.current[position].report
        left = {test.id for test in report.planned} - {r.id for r in report.results if r.status.ran}
        return any(
            all(map(later.spec.share(), left))
            and (bool(report.planned) or later.spec.only == self.current[position].spec.only)
            for later in self.current[position + 1 :]
        )


def _replaces(later: Status, earlier: Status) -> bool:
    """Return whether a later job's status for a test supersedes an earlier job's."""
    if later is Status.NOT_RUN:
        return earlier is Status.PASSED
    return later.ran or not earlier.is_failure


def _after_retest(earlier: Outcome, later: Outcome, ran: Mapping[str, int]) -> Outcome:
    """Return a test's outcome once a job in which the tests `ran`, by worker, has run it again."""
    worker = ran.get(later.result.id, 0)
    if missing := [test_id for test_id in earlier.retest_with if ran.get(test_id) != worker]:
        note = f" A retest without {missing[-1]} does not clear it."
        return replace(earlier, explanation=earlier.explanation.removesuffix(note) + note)
    return later


def _at_base(run: TestJob) -> Iterator[BaseTest]:
    results = by_id(r for r in run.report.base_results if r.status is not Status.NOT_RUN)
    for test in run.report.base_planned:
        statuses = list(map(_status, results.get(test.id, ())))
        yield BaseTest(
            listed=test,
            ran=any(status.ran for status in statuses) if statuses else test.off is None,
            failed=bool(statuses) and all(status.is_failure for status in statuses),
            unproven=not statuses and bool(run.report.base_problems),
        )
