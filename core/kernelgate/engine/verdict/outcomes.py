"""Turn one job's report into an outcome for each test."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kernelgate.engine.verdict.blame import Runs, blame
from kernelgate.engine.verdict.model import Blame, Outcome
from kernelgate.model.jobs import TestJob
from kernelgate.model.results import ListedTest, Result, Status


def by_id(results: Iterable[Result]) -> dict[str, list[Result]]:
    grouped = defaultdict(list)
    for result in results:
        grouped[result.id].append(result)
    return dict(grouped)


class JobOutcomes:
    """The outcomes of one job. `excuse` holds the kinds of failure that do not block."""

    def __init__(self, job: TestJob, excuse: Collection[str]) -> None:
        self._job, self._excuse = job, excuse
        report = job.report
        self._first, self._again = by_id(report.results), by_id(report.reruns)
        self._base, self._reenabled = by_id(report.base_results), set(report.reenabled)
        self._first_failure = next((r.id for r in report.results if r.status.is_failure), None)
        self._order = tuple(self._first)
        self._orders: dict[int, list[str]] = defaultdict(list)
        """The tests of each worker, in the order in which it ran them."""
        for test_id, results in self._first.items():
            self._orders[results[0].worker].append(test_id)
        planned = {test.id: test for test in report.planned}
        self.listing = {i: planned.get(i) or ListedTest(id=i) for i in planned | self._first | self._again}
        self.outcomes = {test.id: self._outcome(test) for test in self.listing.values()}
        self._spoiled: dict[str, set[str]] = defaultdict(set)
        for result in report.reruns:
            if result.cause:
                self._spare_if_spoiled(result)
        for order in self._orders.values():
            for position, test_id in enumerate(order):
                if (outcome := self.outcomes[test_id]).blocks:
                    self.outcomes[test_id] = replace(outcome, retest_with=self._retest_with(order, position))

    def _retest_with(self, order: Sequence[str], position: int) -> Sequence[str]:
        """Return the other tests without which a pass would not be a pass in the same way."""
        test_id = order[position]
        if spoiled := self._spoiled.get(test_id):
            last = max(index for index, other in enumerate(self._order) if other in spoiled)
            end = max(last, self._order.index(test_id)) + 1
            return tuple(other for other in self._order[:end] if other != test_id)
        runs = Runs.of([*self._first[test_id], *self._again.get(test_id, ())])
        fails_alone = runs.alone and runs.alone.status.is_failure
        passed_in_order = any(run.order and run.status is Status.PASSED for run in runs.in_order)
        if fails_alone or passed_in_order:
            return ()
        if not self._first[test_id][0].status.is_failure and any(run.order for run in runs.in_order):
            return self._order  # It failed only when the job ran its tests again, in another order.
        if not (runs.alone and (cause := runs.alone.cause) in self._first):
            return _Slice(order, range(position))
        return _Slice(order, range(order.index(cause), position)) if cause in order else (cause,)

    def _outcome(self, test: ListedTest) -> Outcome:
        job, first = self._job, self._first.get(test.id, ())
        results = [*first, *self._again.get(test.id, ())]
        base = self._base.get(test.id, ()) if first else ()
        needed = job.spec.runs_of(reenabled=test.id in self._reenabled)
        where = (job.spec.cell, job.device)
        if needed == len(first) == len(results) == 1 and not base and _is_plain_pass(first[0]):
            return Outcome(*where, first[0], test.path, test.line, head_runs=(Status.PASSED,))
        head = Runs.of(results)
        after_failure = test.id != self._first_failure
        finding = blame(head, Runs.of(base), after_failure=after_failure, every_run_counts=needed > 1)
        blocks = finding.blame in (Blame.NEW, Blame.NO_BASELINE)
        explanation = finding.explanation
        if finding.blame in (Blame.ALREADY_FAILING, Blame.FLAKY):
            if needed > 1:
                blocks, explanation = True, f"{explanation} It has to pass every run."
            elif finding.blame not in self._excuse:
                blocks, explanation = True, f"{explanation} `verdict.excuse` does not excuse that."
        result = _deciding_result(test.id, [r for r in results if not r.alone], needed if first else None)
        if after_failure and result.status.is_failure and head.alone and head.alone.status.is_failure:
            result = head.alone  # The first run may show the earlier failure's error.
        return Outcome(
            *where,
            result=result,
            path=test.path,
            line=test.line,
            blame=finding.blame,
            head_runs=tuple(run.status for run in results if not run.alone),
            base_runs=tuple(run.status for run in base if not run.alone),
            blocks=blocks,
            explanation=explanation,
            difference=finding.difference,
        )

    def _spare_if_spoiled(self, alone: Result) -> None:
        """Pass a test that fails only after another's failure, unless this change may be hiding behind it."""
        own, cause = self.outcomes[alone.id], self.outcomes.get(alone.cause)
        if cause and cause.result.status.is_failure and (cause.blocks or not own.blocks):
            self._spoiled[alone.cause].add(alone.id)
            self.outcomes[alone.id] = replace(
                own,
                result=alone,
                blame=None,
                blocks=False,
                explanation=f"It passes in a process in which {alone.cause} has not failed.",
                difference="",
            )


@dataclass(frozen=True)
class _Slice(Sequence[str]):
    """A part of a job's order, not copied: each of 20,000 failures may need all the tests before it."""

    order: Sequence[str] = field(repr=False)
    positions: range

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, index: Any) -> Any:
        at = self.positions[index]
        return _Slice(self.order, at) if isinstance(at, range) else self.order[at]


def _is_plain_pass(result: Result) -> bool:
    return result.status is Status.PASSED and not result.retried


def _deciding_result(test_id: str, results: Sequence[Result], needed: int | None) -> Result:
    """Pick the result that counts. `needed` is None if the first run is missing; no rerun mends that."""
    if failure := next((result for result in results if result.status.is_failure), None):
        return failure
    if needed is None or not results:
        return Result(id=test_id, status=Status.NOT_RUN)
    passes = sum(result.status is Status.PASSED for result in results)
    if results[0].status is Status.PASSED and passes < needed:
        return Result(id=test_id, status=Status.NOT_RUN, message=f"ran {passes} of the {needed} times needed")
    return next((result for result in results if result.retried), results[0])
