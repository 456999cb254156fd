"""Decide whose failure it is, from one test's runs in one job. An excuse needs evidence."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

from kernelgate.engine.verdict.evidence import difference, environment_error, is_same_failure
from kernelgate.engine.verdict.model import Blame
from kernelgate.model.results import Result, Status

_CHANCE = 0.01
"""A flaky test is plainly worse when luck explains its further failures less often than this."""


class Runs(NamedTuple):
    """One test's runs on one side."""

    in_order: Sequence[Result]
    alone: Result | None

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Runs":
        ran = [result for result in results if result.status.ran]
        return cls([r for r in ran if not r.alone], next((r for r in ran if r.alone), None))

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.in_order if result.status.is_failure]

    @property
    def always_fails(self) -> bool:
        return 0 < len(self.failures) == len(self.in_order)

    @property
    def intermittent(self) -> bool:
        return 0 < len(self.failures) < len(self.in_order)

    @property
    def needs_earlier_test(self) -> bool:
        return self.always_fails and self.alone is not None and self.alone.status is Status.PASSED


class Finding(NamedTuple):
    blame: Blame | None = None
    explanation: str = ""
    difference: str = ""


def blame(head: Runs, base: Runs, *, after_failure: bool, every_run_counts: bool = False) -> Finding:
    """Classify a test. `after_failure` says that an earlier test of the job failed too."""
    if not head.failures:
        if any(result.retried for result in head.in_order):
            return Finding(Blame.FLAKY, "It failed, and passed when the project's own tool retried it.")
        fixed = head.in_order and base.always_fails and not any(map(environment_error, base.failures))
        return Finding(Blame.FIXED if fixed else None)
    if every_run_counts:
        finding = Finding(Blame.NO_BASELINE, "It has to pass every run.")
    else:
        finding = _compare(head, base, after_failure=after_failure)
    sentences = (_counts(head, base), _order(head), finding.explanation)
    return finding._replace(explanation=" ".join(filter(None, sentences)))


def _compare(head: Runs, base: Runs, *, after_failure: bool) -> Finding:
    if not base.in_order:
        return Finding(Blame.NO_BASELINE, "The base has no result to compare with.")
    if not base.failures:
        return Finding(Blame.NEW)
    if error := next(filter(None, map(environment_error, base.failures)), None):
        if all(map(environment_error, head.failures)):
            return Finding(Blame.ENVIRONMENT, "The error is the environment's, so the test shows nothing.")
        return Finding(Blame.NO_BASELINE, f"On the base it could not run: {error}")
    if not all(failure.digest for failure in head.failures):
        return Finding(Blame.NO_BASELINE, "Its output was cut short, or its runner is too old to compare it.")
    seen = [failure for failure in base.failures if failure.order == head.failures[0].order]
    if not seen:
        return Finding(Blame.NO_BASELINE, "The base has no result for the same order of tests.")
    if other := next((failure for failure in head.failures if not is_same_failure(failure, seen)), None):
        return _differs(other, seen, "On the base it fails in another way.")
    if head.always_fails and base.always_fails:
        return _compare_alone(head, base, after_failure=after_failure)
    if head.always_fails or _fails_more_often(head, base):
        return Finding(Blame.NEW, "The failure is the same, but this change makes it more frequent.")
    return Finding(Blame.FLAKY, "The failure is the same on both sides.")


def _compare_alone(head: Runs, base: Runs, *, after_failure: bool) -> Finding:
    """Check that what looks alike on both sides is not an earlier test's doing, which would hide the rest."""
    own = head.alone or (None if after_failure else head.failures[0])
    if own is None or (own.status.is_failure and base.alone is None):
        return Finding(Blame.NO_BASELINE, "It was not run alone, so an earlier failure may hide a new one.")
    if own.status.is_failure and base.alone:
        if base.alone.status is Status.PASSED:
            return Finding(Blame.NEW, "Run alone, it passes on the base.")
        # One run cannot show what varies, so the others help if they look like it.
        alike = is_same_failure(base.alone, base.failures)
        if not is_same_failure(own, [base.alone, *(base.failures if alike else ())]):
            return _differs(own, [base.alone], "Run alone, it fails in another way on the base.")
    return Finding(Blame.ALREADY_FAILING, "The failure is the same on both sides.")


def _differs(failure: Result, seen: Sequence[Result], explanation: str) -> Finding:
    if all(failure.checks != result.checks for result in seen):
        explanation += " It points to other lines of the source."
    return Finding(Blame.NEW, explanation, difference(failure, seen))


def _fails_more_often(head: Runs, base: Runs) -> bool:
    """Apply Fisher's exact test to the two sides' counts of failures."""
    here, there, failures = len(head.in_order), len(base.in_order), len(head.failures) + len(base.failures)
    ways = sum(comb(here, n) * comb(there, failures - n) for n in range(len(head.failures), failures + 1))
    return ways < _CHANCE * comb(here + there, failures)


def _counts(head: Runs, base: Runs) -> str:
    runs = len(head.in_order)
    on_base = f" and {len(base.failures)} of {len(base.in_order)} on the base" if base.in_order else ""
    return f"It failed {len(head.failures)} of {runs} run{'s' * (runs != 1)} with this change{on_base}."


def _order(head: Runs) -> str:
    if head.alone and head.alone.cause:
        return f"It passes alone, and fails after {head.alone.cause}."
    return "It passed when run alone." if head.needs_earlier_test else ""
