"""Decide whether a cell in which no test ran may pass."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kernelgate.engine.plan.model import Plan
from kernelgate.engine.verdict.cells import CellRuns
from kernelgate.engine.verdict.savings import all_spared, was_narrowed
from kernelgate.model.jobs import Cell, JobState
from kernelgate.model.results import Status


class EmptyRuns:
    def __init__(self, cells: Sequence[CellRuns], removed_or_disabled: set[tuple[Cell, str]]) -> None:
        self._removed_or_disabled = removed_or_disabled
        self._edited_cells = {cell for cell, _ in removed_or_disabled}
        self._suites: dict[str, list[CellRuns]] = defaultdict(list)
        self._ran: dict[str, set[str]] = defaultdict(set)
        for runs in cells:
            if runs.spec.suite is not None:
                self._suites[runs.cell.suite].append(runs)
                self._ran[runs.cell.suite].update(runs.tests_that_ran)

    @property
    def anything_ran(self) -> bool:
        return any(self._ran.values())

    @property
    def all_removed_or_disabled(self) -> bool:
        """Whether nothing ran because the diff deletes or disables the tests."""
        return not self.anything_ran and bool(self._removed_or_disabled)

    def gaps(self, runs: CellRuns) -> Iterator[str]:
        """Yield each reason why too little ran in a cell whose jobs all finished without a problem."""
        suite, selection = runs.cell.suite, runs.spec.selection
        if runs.spec.suite is None or runs.waived or (runs.spec.narrowed and not runs.head):
            return
        yield from (
            f"{runs.title}: the rule `run: {glob}` matches no test."
            for glob in selection.globs
            if glob in self._unmatched(suite)
        )
        if runs.tests_that_ran or all_spared(runs) or self._is_excused(runs):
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
        """Return the paths and globs that matched no test on any device or in any variant."""
        cells = [runs for runs in self._suites[suite] if runs.planned and not runs.waived]
        found = [{name for run in runs.current for name in run.report.unmatched} for runs in cells]
        return set.intersection(*found) if found else set()

    def _is_excused(self, runs: CellRuns) -> bool:
        """Return whether a cell in which nothing ran may pass."""
        suite = runs.cell.suite
        ran, partial = self._ran[suite], not runs.spec.selection.everything or was_narrowed(runs)
        if not runs.head:
            edited = any(other.cell in self._edited_cells for other in self._suites[suite])
            return runs.cell in self._edited_cells or (partial and (bool(ran) or edited))
        if ran and not runs.required:
            return True
        switched_off = {test for cell, test in self._removed_or_disabled if cell.suite == suite}
        edited_files = {
            side[test].listed.path for side in (runs.head, runs.base) for test in switched_off if test in side
        }
        for test_id, test in runs.head.items():
            # A skip at run time is also what a broken driver looks like, so only a declared one counts.
            for_other_cells = (
                partial and test.listed.off is not None and (test_id in ran or test_id in switched_off)
            )
            was_off = test.outcome.result.status in (Status.DISABLED, Status.EXPECTED_FAILURE) and (
                runs.cell in self._edited_cells or (partial and bool(ran))
            )
            # Selected only because it shares a file with a test that the diff takes out.
            old = runs.base.get(test_id)
            shares_file = (
                partial and test.listed.path in edited_files and test.listed.off and old and not old.ran
            )
            if not (
                (runs.cell, test_id) in self._removed_or_disabled or for_other_cells or was_off or shares_file
            ):
                return False
        return True
