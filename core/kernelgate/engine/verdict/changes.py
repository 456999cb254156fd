"""Find the tests that a change adds, removes, renames, switches on or off, and loses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kernelgate.engine.plan.model import Plan
from kernelgate.engine.verdict.cells import CellRuns, HeadTest
from kernelgate.engine.verdict.comparison import Comparison, Context, MissingTest
from kernelgate.engine.verdict.model import ChangedTest, ChangeKind
from kernelgate.engine.verdict.renames import Renames
from kernelgate.frameworks.definitions import Definition, DefinitionIndex, Language
from kernelgate.model.jobs import Cell


@dataclass
class Changes:
    changed: list[ChangedTest] = field(default_factory=list)
    removed_or_disabled: set[tuple[Cell, str]] = field(default_factory=set)
    """Tests that the diff deletes or marks, whether or not they ran before."""
    new_tests: list[tuple[CellRuns, HeadTest]] = field(default_factory=list)
    """Tests that the change writes and does not disable."""

    def add(self, changed: ChangedTest | None) -> None:
        if changed:
            self.changed.append(changed)
            if changed.kind in (ChangeKind.DISABLED, ChangeKind.REMOVED):
                self.removed_or_disabled.add((changed.cell, changed.id))


def find_changes(plan: Plan, cells: Sequence[CellRuns]) -> Changes:
    """Compare every cell with the merge base."""
    found = Changes()
    if not plan.has_base:
        return found
    context = Context(
        plan=plan,
        definitions=DefinitionIndex(plan.definitions.edited),
        moves={old: new for old, new in plan.files if old},
        running={test_id for runs in cells for test_id in runs.tests_that_ran},
        finished=all(runs.finished for runs in cells),
    )
    comparisons = [Comparison(runs, runs.suite, context) for runs in cells if runs.suite]
    for comparison in comparisons:
        for test_id, new in comparison.runs.head.items():
            if old := comparison.runs.base.get(test_id):
                found.add(comparison.compare(old, new))
            if new.outcome.result.status.is_off and comparison.is_disabled_by_diff(new):
                found.removed_or_disabled.add((comparison.runs.cell, test_id))
        found.changed += _shadowed(comparison, plan.definitions.shadowed)

    renames = Renames(comparisons, plan)
    # A test that left its cell may yet turn up in a new one.
    waiting = any(not runs.finished and runs.spec.base_suite is None for runs in cells)
    for gone, match in renames.pair([gone for comparison in comparisons for gone in comparison.missing()]):
        found.add(
            match[0].compare(gone.test, match[1]) if match else _unpaired(gone, may_be_lost=not waiting)
        )
    _add_new_tests(renames, plan, cells, found)
    return found


def _unpaired(gone: MissingTest, *, may_be_lost: bool) -> ChangedTest | None:
    comparison, test = gone.comparison, gone.test
    if marked := comparison.unlisted_by_marker(gone):
        return marked
    if gone.deleted:
        return comparison.changed(test, test.listed.id, ChangeKind.REMOVED)
    detail = "no longer listed" if comparison.runs.spec.suite else "dropped from the config"
    return comparison.lost(test, detail) if may_be_lost else None


def _shadowed(comparison: Comparison, definitions: Sequence[Definition]) -> Iterator[ChangedTest]:
    """Yield the tests that a second definition of their name replaces."""
    by_name: dict[str, list[Definition]] = defaultdict(list)
    for each in definitions:
        by_name[each.name].append(each)
    runs, listed = comparison.runs, {}
    tests = [test.listed for side in (runs.base, runs.head) for test in side.values()] if definitions else []
    for test in tests:
        for reference in comparison.framework.references(test):
            for each in by_name.get(reference.name, ()) if reference.language is Language.PYTHON else ():
                if reference.is_in(each.path):
                    listed[each] = test.id.partition("[")[0] if test.id in runs.head else ""
    files = {test.listed.path for test in runs.head.values()} if definitions else set()
    for each in definitions:
        # One that only the merge base lists is reported as missing.
        test_id = listed.get(each, f"{each.path}::{each.name}" if each.path in files else "")
        if test_id and each.lines:
            detail = f"shadowed by a second definition at {each.path}:{each.lines[0]}"
            yield ChangedTest(runs.cell, test_id, ChangeKind.LOST, detail)


def _add_new_tests(renames: Renames, plan: Plan, cells: Sequence[CellRuns], found: Changes) -> None:
    added_files = {new for old, new in plan.files if not old}
    old_ids = {test_id for runs in cells for test_id in runs.base} if renames.unclaimed else set()
    old_files = {test.listed.path for runs in cells for test in runs.base.values()} if old_ids else set()
    for (cell, test_id), (comparison, test) in renames.unclaimed.items():
        path, is_file = test.listed.path, comparison.framework.is_whole_file(test.listed)
        # A test is not new for being in a new cell, or in a file that the merge base could not import.
        is_old = test_id in old_ids or (path in old_files if is_file else path in old_ids)
        is_written = (test.compared or path in added_files) and not is_old
        if is_written and (cell, test_id) not in found.removed_or_disabled:
            found.new_tests.append((comparison.runs, test))
        if not is_file:
            unmarked = test.ran and comparison.removed.on(test.listed)
            found.add(ChangedTest(cell, test_id, ChangeKind.REENABLED if unmarked else ChangeKind.ADDED))
