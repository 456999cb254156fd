"""What keeps a cell whose tests were only listed from passing, and what such a listing cannot show."""

from collections.abc import Iterator

from kernelgate.engine.verdict.cells import CellRuns
from kernelgate.model.jobs import JobState


def listing_gaps(runs: CellRuns) -> Iterator[str]:
    """Yield each reason why the two listings may hide a lost test."""
    if runs.state is not JobState.DONE:
        yield f"{runs.title} was not listed."
    elif runs.problems:
        yield from (f"{runs.title}: {p.summary.rstrip('.')}." for p in runs.problems if not p.in_code)
    elif runs.base_problems:
        for problem in runs.base_problems:
            yield f"{runs.title} could not be listed at the merge base: {problem.summary.rstrip('.')}."
    elif unread := runs.import_errors_at_base:
        yield f"{runs.title} could not be listed at the merge base: {unread[0]} fails to import."
    elif not (runs.tests_that_ran or any(test.ran for test in runs.base.values())):
        yield f"{runs.title} lists no test that is on here, so a lost test would not show."


def listing_notes(runs: CellRuns) -> Iterator[str]:
    """Yield how many tests are off on both sides, since a device might have run them."""
    off = sum(not test.ran and i in runs.head and not runs.head[i].ran for i, test in runs.base.items())
    if off:
        tests = f"{off:,} tests are" if off > 1 else "1 test is"
        yield f"{runs.title}: {tests} off here before and after the change, so a new skip there may not show."
