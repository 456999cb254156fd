"""Whether enough really ran for a pass."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kernelgate.engine.plan.model import Plan
from kernelgate.engine.verdict.cells import CellRuns
from kernelgate.model.jobs import Cell, JobState
from kernelgate.model.results import Status


class EmptyRuns:
    def __init__(self, cells: Sequence[CellRuns], by_the_diff: set[tuple[Cell, str]]) -> None:
        self._by_the_diff = by_the_diff
        self._edited_cells = {cell for cell, _ in by_the_diff}
        self._suites: dict[str, list[CellRuns]] = defaultdict(list)
        self._ran: dict[str, set[str]] = defaultdict(set)
        for runs in cells:
            if runs.spec.suite is not None:
                self._suites[runs.cell.suite].append(runs)
                self._ran[runs.cell.suite].update(runs.really_ran)

    @property
    def anything_ran(self) -> bool:
        return any(self._ran.values())

    @property
    def all_taken_out(self) -> bool:
        """Nothing ran, and the diff is why."""
        return not self.anything_ran and bool(self._by_the_diff)

    def gaps(self, runs: CellRuns) -> Iterator[str]:
        """For a cell whose jobs all finished in good order."""
        suite, selection = runs.cell.suite, runs.spec.selection
        if runs.spec.suite is None or runs.waived or (runs.spec.narrowed and not runs.head):
            return
        yield from (
            f"{runs.title}: the rule `run: {glob}` matches no test."
            for glob in selection.globs
            if glob in self._unmatched(suite)
        )
        if runs.really_ran or self._is_excused(runs):
            return
        if runs.head:
            yield f"{runs.title} ran nothing: every test is skipped, switched off or fails to import."
        else:
            yield f"{runs.title} found no test to run."

    def never_ran(self, plan: Plan) -> Iterator[str]:
        for suite, cells in self._suites.items():
            if not all(runs.finished for runs in cells):
                continue
            listed = dict.fromkeys(test_id for runs in cells for test_id in runs.head)
            yield from (test_id for test_id in listed if test_id not in self._ran[suite])
            yield from sorted(self._unmatched(suite))
            if (
                suite in plan.affected.suites
                and not any(runs.state is JobState.DONE for runs in cells)
                and not listed
            ):
                yield from (test.id for test in plan.affected.suites[suite].tests)

    def _unmatched(self, suite: str) -> set[str]:
        """What matched no test in any cell; a listing may depend on the device and the variant."""
        cells = [runs for runs in self._suites[suite] if runs.planned and not runs.waived]
        found = [{name for run in runs.current for name in run.report.unmatched} for runs in cells]
        return set.intersection(*found) if found else set()

    def _is_excused(self, runs: CellRuns) -> bool:
        """Whether a cell in which nothing ran may pass."""
        suite = runs.cell.suite
        ran, partial = self._ran[suite], not runs.spec.selection.everything
        if not runs.head:
            edited = any(other.cell in self._edited_cells for other in self._suites[suite])
            return runs.cell in self._edited_cells or (partial and (bool(ran) or edited))
        if ran and not runs.required:
            return True
        taken_out = {test for cell, test in self._by_the_diff if cell.suite == suite}
        edited_files = {
            side[test].listed.path for side in (runs.head, runs.base) for test in taken_out if test in side
        }
        for test_id, test in runs.head.items():
            # A skip at run time is also what a broken driver looks like, so only a declared one counts.
            meant_for_others = (
                partial and test.listed.off is not None and (test_id in ran or test_id in taken_out)
            )
            was_off = test.outcome.result.status in (Status.DISABLED, Status.EXPECTED_FAILURE) and (
                runs.cell in self._edited_cells or (partial and bool(ran))
            )
            # Selected only because it shares a file with a test that the diff takes out.
            old = runs.base.get(test_id)
            bystander = (
                partial and test.listed.path in edited_files and test.listed.off and old and not old.ran
            )
            if not ((runs.cell, test_id) in self._by_the_diff or meant_for_others or was_off or bystander):
                return False
        return True
