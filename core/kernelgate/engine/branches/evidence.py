"""Pick from a watched branch's job the results that pull requests may rely on."""

from collections.abc import Iterator

from kernelgate.engine.verdict.blame import Runs
from kernelgate.engine.verdict.evidence import cacheable
from kernelgate.engine.verdict.outcomes import by_id
from kernelgate.model.results import Result, TestReport

_FAILURES_NEEDED = 3
"""Fewer runs do not show that a test always fails."""


def base_results_from(report: TestReport) -> Iterator[Result]:
    """Yield the results of the tests that passed, or that failed often enough to count as failing there."""
    for results in _by_test(report):
        runs = Runs.of(results)
        if runs.in_order and not runs.failures:
            yield runs.in_order[0].model_copy(update={"log": ""})
        elif runs.always_fails and len(runs.failures) >= _FAILURES_NEEDED:
            yield from results


def flaky_evidence(report: TestReport) -> list[Result]:
    """Return the runs of the tests that both failed and passed in the job's order."""
    return [
        result for runs in map(Runs.of, _by_test(report)) if runs.intermittent for result in runs.in_order
    ]


def _by_test(report: TestReport) -> list[list[Result]]:
    return list(by_id(cacheable((*report.results, *report.reruns))).values())
