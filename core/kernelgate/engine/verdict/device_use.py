"""What the counted kernel launches say: which tests used the device, and which have stopped."""

from collections.abc import Iterator, Sequence

from kernelgate.engine.verdict.cells import CellRuns
from kernelgate.engine.verdict.model import ChangedTest, ChangeKind, Outcome
from kernelgate.model.jobs import JobState
from kernelgate.model.results import Result

_MOST_NAMES = 3


def left_device(cell: CellRuns, changes: Sequence[ChangedTest]) -> Iterator[ChangedTest]:
    """Yield the tests that launched kernels at the merge base and launch none now, as lost tests."""
    left: dict[str, Result] = {}
    at_base = {r.id: r for run in cell.runs if run.state is JobState.DONE for r in run.report.base_results}
    for run in cell.runs:
        for result in run.report.results if left else ():
            if result.id in left and result.launched_as_much_as(left[result.id]):
                del left[result.id]
        left |= {result.id: result for result in run.report.left_device}
    for test in changes:
        if test.kind is ChangeKind.RENAMED and test.cell == cell.cell and test.id in cell.head:
            before = at_base.get(test.detail)
            if before and before.launches and cell.head[test.id].outcome.result.passed_without_launch:
                left[test.id] = before
    for test_id, old in left.items():
        who = "it" if old.counted_for == "test" else f"its {old.counted_for}"
        detail = (
            f"stopped using the device; at the merge base {who} launched {_some(list(old.launches or ()))}"
        )
        yield ChangedTest(cell.cell, test_id, ChangeKind.LOST, detail, left_device=True)


def unchecked_notes(cells: Sequence[CellRuns]) -> Iterator[str]:
    """Yield a note for each cell in which a test may have stopped using the device unnoticed."""
    for cell in cells:
        if tests := [test for run in cell.current for test in run.report.launches_unchecked]:
            yield (
                f"{cell.title}: {_some(tests)} launched no kernel, and may have stopped using the device. "
                "The merge base was too slow or too broken to tell."
            )


def describe_use(outcomes: Sequence[Outcome]) -> str:
    """Say how many of the tests that ran used the device, claiming no more than was seen."""
    ran = [outcome.result for outcome in outcomes if outcome.result.status.ran]
    seen = [result for result in ran if result.launches is not None]
    if not seen:
        return "kernel launches cannot be seen" if ran else ""
    # If a whole binary or command launched nothing, then none of its tests did.
    own = [result for result in seen if result.counted_for == "test" or not result.launches]
    parts = (
        [f"{sum(bool(result.launches) for result in own):,} of {len(own):,} used the device"] if own else []
    )
    for whole in ("binary", "command"):
        if shared := sum(result.counted_for == whole and bool(result.launches) for result in seen):
            parts.append(f"{shared:,} ran in a {whole} that used the device")
    if unseen := len(ran) - len(seen):
        parts.append(f"launches cannot be seen for {unseen:,}")
    return ", ".join(parts)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")
