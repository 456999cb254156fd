"""What records spared a cell."""

from collections.abc import Iterator

from kernelgate.engine.verdict.cells import CellRuns
from kernelgate.selection.model import describe_saving


def was_narrowed(runs: CellRuns) -> bool:
    return any(saving.tests for run in runs.current for saving in run.report.savings)


def all_spared(runs: CellRuns) -> bool:
    """Return whether a record left the cell no test, apart from those that were off then and still are."""
    off = {test for narrowing in runs.spec.narrowings for test in narrowing.off}
    return was_narrowed(runs) and all(
        i in off and test.outcome.result.status.is_off for i, test in runs.head.items()
    )


def saving_notes(runs: CellRuns) -> Iterator[str]:
    savings = [saving for run in runs.current if not run.report.widened for saving in run.report.savings]
    if tests := sum(saving.tests for saving in savings):
        seconds = sum(saving.seconds for saving in savings)
        yield f"{runs.title}: a record saved {describe_saving(tests, seconds)}."
    for saving in savings:
        if saving.unfit:
            yield f"{runs.title}: selection is static, as {saving.unfit}."
