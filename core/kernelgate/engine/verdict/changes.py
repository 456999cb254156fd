"""Which tests the change adds, removes, renames, switches on or off, and loses."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kernelgate.config.models import ANY_DEVICE, SuiteType
from kernelgate.engine.plan.model import Plan
from kernelgate.engine.verdict.cells import AtBase, AtHead, CellRuns
from kernelgate.engine.verdict.diff import Diff, Markers, is_whole_file, name_of
from kernelgate.engine.verdict.model import ChangedTest, ChangeKind
from kernelgate.model.jobs import Cell
from kernelgate.model.markers import Kind, Scope
from kernelgate.model.results import ListedTest, Status

_Key = tuple[object, ...]


class _Keys(NamedTuple):
    """What stays the same through each way of renaming a test, the surest first."""

    moved_with_file: _Key
    relabelled: _Key
    regrouped: _Key
    moved_alone: _Key
    same_line: _Key


_SAME, _RELABELLED, _REGROUPED, _MOVED_ALONE, _SAME_LINE = range(len(_Keys._fields))


@dataclass
class Changes:
    changed: list[ChangedTest] = field(default_factory=list)
    by_the_diff: set[tuple[Cell, str]] = field(default_factory=set)
    """Tests that the diff deletes or marks, whether or not they ran before."""


@dataclass(frozen=True)
class _Vanished:
    comparison: "_Comparison"
    test: AtBase
    deleted: bool

    def may_follow(self, level: int) -> bool:
        """A namesake in another file stands in only for a test that the diff takes out of its own."""
        cell = self.comparison
        if self.deleted or level <= _RELABELLED:
            return True
        in_own_file = cell.kind is SuiteType.PYTEST and not cell.config_changed
        return level == _REGROUPED and (in_own_file or cell.diff.moves_group(self.test.listed, cell.kind))


class _Comparison:
    """One cell at the merge base and at the head."""

    def __init__(self, runs: CellRuns, kind: SuiteType, plan: Plan, diff: Diff) -> None:
        self.runs, self.kind, self.diff = runs, kind, diff
        affected = plan.affected.suites.get(runs.cell.suite)
        self.config_changed = affected is None or affected.config_changed
        tests = [test.listed for side in (runs.head, runs.base) for test in side.values()]
        self._ran_files = {test.listed.path for test in runs.base.values() if test.ran}
        changes = [(changed.change, changed.marker) for changed in plan.marker_changes]
        # Switching off a folder is how tests get lost, and a marker on one check leaves its test running.
        narrow = (Scope.TEST, Scope.FILE)
        added = [m for how, m in changes if how == "added" and m.scope in narrow]
        self.added = Markers([*added, *plan.own_guards], tests, kind)
        # Changed config may have stopped the collection, whatever mark the test got at the same time.
        self.hiding = Markers(added, tests, kind) if self.config_changed else self.added
        self._restated = Markers((m for m in plan.restated if m.scope in narrow), tests, kind)
        self.removed = Markers((m for how, m in changes if how == "removed"), tests, kind)

    def keys(self, test: ListedTest, path: str | None) -> _Keys:
        name = name_of(test, self.kind)
        place = path if self.kind in (SuiteType.PYTEST, SuiteType.LIT) else None
        return _Keys(
            (place, name),
            (place, name.groups, name.leaf),
            (place, name.leaf, name.case),
            (name.leaf or path, name.case),
            (path, test.line, name.case) if test.line else (test.id,),
        )

    def vanished(self) -> Iterator[_Vanished]:
        absent = [test for test_id, test in self.runs.base.items() if test_id not in self.runs.head]
        if not absent:
            return
        running = {
            self.keys(test.listed, test.listed.path).relabelled
            for test in self.runs.head.values()
            if not test.outcome.result.status.is_off
        }
        listed_files = {test.listed.path for test in self.runs.head.values()}
        for test in absent:
            path = self.diff.head_path(test.listed)
            if (is_whole_file(test.listed, self.kind) and path in listed_files) or self._fails_to_import(
                path
            ):
                continue
            others_run = self.keys(test.listed, path).relabelled in running
            deleted = self.diff.deletes(
                test.listed, self.kind, config_changed=self.config_changed, other_cases_run=others_run
            )
            yield _Vanished(self, test, deleted)

    def _fails_to_import(self, path: str | None) -> bool:
        """Then its tests are broken, not lost, and the file's own failure blocks."""
        file = self.runs.head.get(path or "")
        return bool(
            file
            and is_whole_file(file.listed, self.kind)
            and file.outcome.blame
            and file.outcome.blame.blocks
        )

    def arrivals(self) -> Iterator[AtHead]:
        is_new = self.runs.planned and self.runs.spec.base_suite is None
        for test_id, test in self.runs.head.items():
            if (test.compared or is_new) and test_id not in self.runs.base:
                yield test

    def compare(self, old: AtBase, new: AtHead) -> ChangedTest | None:
        """For a test that is on both sides."""
        result = new.outcome.result
        # A test that passes under a lenient xfail can no longer fail.
        toothless = new.listed.off is Status.EXPECTED_FAILURE and result.status is Status.PASSED
        if old.ran and (result.status.is_off or (toothless and old.listed.off is None)):
            if self.added.on(new.listed):
                return self.changed(old, result.id, ChangeKind.DISABLED, result.message)
            if old.unproven and new.listed.off is None:
                return None
            reason = new.listed.reason if toothless else result.message or new.listed.reason
            status = "marked xfail" if toothless else result.status.replace("_", " ")
            return self.changed(old, result.id, ChangeKind.LOST, f"{status}: {reason}" if reason else status)
        if not old.ran and result.status.ran and not toothless:
            unmarked = self.removed.on(old.listed) or self.removed.on(new.listed)
            return self.changed(old, result.id, ChangeKind.REENABLED if unmarked else ChangeKind.RESTORED)
        if old.listed.id != result.id:
            return self.changed(old, result.id, ChangeKind.RENAMED, old.listed.id)
        return None

    def is_disabled_by_diff(self, test: AtHead) -> bool:
        """A guard on a new test disables nothing: that test is still waiting for a device."""
        old = self.runs.base.get(test.listed.id)
        was_on = (old and old.ran) or (
            is_whole_file(test.listed, self.kind) and test.listed.path in self._ran_files
        )
        return any(was_on or marker.kind is not Kind.GUARD for marker in self.added.on(test.listed)) or bool(
            self._restated.on(test.listed)
        )

    def changed(self, old: AtBase, test_id: str, kind: ChangeKind, detail: str = "") -> ChangedTest:
        return ChangedTest(self.runs.cell, test_id, kind, detail, old.failed)


class _Arrivals:
    """Tests that are new to their cell. Each can stand in for one test that vanished."""

    def __init__(self, comparisons: Sequence[_Comparison], plan: Plan) -> None:
        self.unclaimed: dict[tuple[Cell, str], tuple[_Comparison, AtHead]] = {}
        self._rules = {job.spec.cell.device: job.device.match for job in plan.jobs}
        self._by_key: dict[_Key, dict[Cell, list[str]]] = defaultdict(lambda: defaultdict(list))
        for comparison in comparisons:
            cell = comparison.runs.cell
            arrivals = list(comparison.arrivals())
            listed = [test.listed for test in comparison.runs.head.values()] if arrivals else []
            lines = Counter(comparison.keys(test, test.path).same_line for test in listed)
            for test in reversed(arrivals):
                for level, key in enumerate(comparison.keys(test.listed, test.listed.path)):
                    # A line in a loop defines many tests, and one that is off takes nobody's place.
                    if level != _SAME_LINE or (lines[key] == 1 and test.outcome.result.status.ran):
                        self._by_key[level, key][cell].append(test.listed.id)
            self.unclaimed |= {(cell, test.listed.id): (comparison, test) for test in arrivals}

    def claim(self, gone: _Vanished, level: int, *, any_variant: bool) -> tuple[_Comparison, AtHead] | None:
        old, listed = gone.comparison.runs.cell, gone.test.listed
        key = gone.comparison.keys(listed, gone.comparison.diff.head_path(listed))[level]
        for cell, ids in self._by_key.get((level, key), {}).items():
            same_device = old.device == ANY_DEVICE or self._rules.get(old.device) == self._rules.get(
                cell.device
            )
            if cell == old or (
                level == _SAME and same_device and (any_variant or cell.variant == old.variant)
            ):
                while ids:
                    if heir := self.unclaimed.pop((cell, ids.pop()), None):
                        return heir
        return None


def find_changes(plan: Plan, cells: Sequence[CellRuns]) -> Changes:
    found = Changes()
    if not plan.has_base:
        return found
    diff = Diff(plan)
    comparisons = [_Comparison(runs, runs.suite.type, plan, diff) for runs in cells if runs.suite]
    for comparison in comparisons:
        for test_id, new in comparison.runs.head.items():
            old = comparison.runs.base.get(test_id)
            if old and (changed := comparison.compare(old, new)):
                found.changed.append(changed)
            if new.outcome.result.status.is_off and comparison.is_disabled_by_diff(new):
                found.by_the_diff.add((comparison.runs.cell, test_id))

    arrivals = _Arrivals(comparisons, plan)
    left = _follow([gone for comparison in comparisons for gone in comparison.vanished()], arrivals, found)
    # A test that left its cell may yet turn up in a new one.
    waiting = any(not runs.finished and runs.spec.base_suite is None for runs in cells)
    for gone in left:
        _account_for(gone, found, may_be_lost=not waiting)
    for (cell, test_id), (comparison, test) in arrivals.unclaimed.items():
        if is_whole_file(test.listed, comparison.kind):
            continue
        unmarked = test.outcome.result.status.ran and comparison.removed.on(test.listed)
        found.changed.append(
            ChangedTest(cell, test_id, ChangeKind.REENABLED if unmarked else ChangeKind.ADDED)
        )
    return found


def _follow(vanished: list[_Vanished], arrivals: _Arrivals, found: Changes) -> list[_Vanished]:
    """Pair tests with their new names, surest matches first. Returns the tests that have none."""
    later = (_RELABELLED, _REGROUPED, _MOVED_ALONE, _SAME_LINE)
    for level, any_variant in ((_SAME, False), (_SAME, True), *((level, False) for level in later)):
        left = []
        for gone in vanished:
            heir = arrivals.claim(gone, level, any_variant=any_variant) if gone.may_follow(level) else None
            if heir is None:
                left.append(gone)
            elif changed := heir[0].compare(gone.test, heir[1]):
                found.changed.append(changed)
                if changed.kind is ChangeKind.DISABLED:
                    found.by_the_diff.add((changed.cell, changed.id))
        vanished = left
    return vanished


def _account_for(gone: _Vanished, found: Changes, *, may_be_lost: bool) -> None:
    comparison, test = gone.comparison, gone.test
    moved = test.listed.model_copy(update={"path": comparison.diff.head_path(test.listed)})
    marked = comparison.hiding.on(moved)
    if marked or gone.deleted:
        found.by_the_diff.add((comparison.runs.cell, moved.id))
        kind = ChangeKind.DISABLED if marked else ChangeKind.REMOVED
        found.changed.append(comparison.changed(test, moved.id, kind, marked[0].reason if marked else ""))
    elif test.ran and may_be_lost:
        detail = "no longer listed" if comparison.runs.spec.suite else "dropped from the config"
        found.changed.append(comparison.changed(test, moved.id, ChangeKind.LOST, detail))
