"""Summing up the runs of a probe."""

from collections import Counter
from collections.abc import Sequence

from kernelgate.model.markers import Marker
from kernelgate.model.results import ListedTest, ProbeOutcome, ProbeResult, Result, Status


def conclusion(
    marker: Marker, rounds: Sequence[Sequence[Result]], doubts: Sequence[Result], still_off: str
) -> ProbeResult:
    """Sum up the rounds. The outcome is `passes` only if every test passed in every round.

    `doubts` are tests that were not run, and `still_off` says of a test that it is off after all.
    """
    failing = [
        [r for r in results if r.retried or (r.status.is_failure and not is_off(r))] for results in rounds
    ]
    if failures := [result for results in failing for result in results]:
        test_id, count = Counter(result.id for result in failures).most_common(1)[0]
        worst = next(result for result in failures if result.id == test_id)
        return _result(
            marker,
            ProbeOutcome.FAILS
            if count == len(rounds) and not any(r.retried for r in failures)
            else ProbeOutcome.FLAKY,
            f"{worst.id}: {worst.message or worst.status.replace('_', ' ')}",
            runs=len(rounds),
            failures=sum(map(bool, failing)),
        )
    unproven = [*doubts, *(r for results in rounds for r in results if r.status is not Status.PASSED)]
    if unproven:
        how = still_off if is_off(unproven[0]) else "did not run"
        return not_probed(marker, f"{unproven[0].id} {how}: {unproven[0].message}".removesuffix(": "))
    return _result(marker, ProbeOutcome.PASSES, runs=len(rounds))


def is_off(result: Result) -> bool:
    """Return whether a marker still holds the test. An unexpected pass shows that one does."""
    return result.status.is_off or result.status is Status.UNEXPECTED_PASS


def listed_off(tests: Sequence[ListedTest]) -> list[Result]:
    return [Result(id=test.id, status=test.off, message=test.reason) for test in tests if test.off]


def inapplicable(marker: Marker) -> ProbeResult:
    return not_probed(marker, "it switches no test off here").model_copy(update={"applies": False})


def not_probed(marker: Marker, reason: str) -> ProbeResult:
    return _result(marker, ProbeOutcome.NOT_PROBED, reason)


def _result(
    marker: Marker, outcome: ProbeOutcome, message: str = "", *, runs: int = 0, failures: int = 0
) -> ProbeResult:
    return ProbeResult(
        path=marker.path,
        line=marker.line,
        test=marker.test,
        outcome=outcome,
        runs=runs,
        failures=failures,
        message=message,
    )
