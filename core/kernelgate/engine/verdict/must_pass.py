"""Hold a watched branch's run to the tests that failed on earlier commits."""

from collections.abc import Iterator, Sequence

from kernelgate.engine.fleet import driver_feature
from kernelgate.engine.plan.model import WHOLE_CELL, MustPass
from kernelgate.engine.verdict.model import Blame, CellVerdict, ChangeKind, Judgement
from kernelgate.model.jobs import Device, JobState
from kernelgate.model.results import Status


def still_owed(owed: MustPass, judgement: Judgement) -> list[str]:
    """Return the tests that neither passed where they had failed, nor were deleted or disabled."""
    cell = next((each for each in judgement.cells if each.cell == owed.cell), None)
    if cell is None:
        return list(owed.tests)

    def counts(device: Device | None) -> bool:
        return device is not None and owed.driver in (None, driver_feature(device))

    passes = [o for o in cell.outcomes if o.result.status is Status.PASSED and counts(o.device)]
    # A file that failed to import is listed as a test only for as long as it fails.
    listed = {outcome.result.id for outcome in cell.outcomes}
    settled = {o.result.id for o in passes} | ({o.path for o in passes} - listed)
    for change in judgement.changed(ChangeKind.REMOVED, ChangeKind.DISABLED, ChangeKind.RENAMED):
        if change.cell == owed.cell:
            settled.add(change.detail if change.kind is ChangeKind.RENAMED else change.id)
    if cell.state is JobState.DONE and not cell.problems and any(map(counts, cell.devices)):
        settled.add(WHOLE_CELL)
    return [test for test in owed.tests if test not in settled]


def failures_of(cell: CellVerdict) -> set[str]:
    """Return the ids of a cell's unexcused failures, with `WHOLE_CELL` if it could not be built or run."""
    broken = any(problem.in_code for problem in cell.problems)
    failed = {o.result.id for o in cell.outcomes if o.blocks or o.blame is Blame.ENVIRONMENT}
    return failed | ({WHOLE_CELL} if broken else set())


def unproven_gaps(must_pass: Sequence[MustPass], judgement: Judgement) -> Iterator[str]:
    """Yield a gap for the earlier failures about which a finished run shows nothing."""
    failing = {cell.cell: failures_of(cell) for cell in judgement.cells} if must_pass else {}
    for owed in must_pass if judgement.finished else ():
        if tests := [test for test in still_owed(owed, judgement) if test not in failing.get(owed.cell, ())]:
            others = f" and {len(tests) - 1:,} more" if tests[1:] else ""
            yield (
                f"{owed.cell.suite} on {owed.cell.device}: {tests[0] or 'the suite'}{others} failed at "
                f"{owed.since[:7]}, and no pass on that device has followed."
            )
