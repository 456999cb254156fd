"""Find the tests that a change adds, removes, renames, switches on or off, and loses."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kernelgate.config.models import ANY_DEVICE, Suite
from kernelgate.disabled.markers.index import MarkerIndex
from kernelgate.engine.plan.model import Plan
from kernelgate.engine.verdict.cells import BaseTest, CellRuns, HeadTest
from kernelgate.engine.verdict.model import ChangedTest, ChangeKind
from kernelgate.frameworks.base import framework_for
from kernelgate.frameworks.diff import Diff
from kernelgate.model.jobs import Cell
from kernelgate.model.markers import Kind, Scope
from kernelgate.model.results import ListedTest, Status

_Key = tuple[object, ...]


class _RenameKeys(NamedTuple):
    """For each way of renaming a test, the parts of it that stay the same. The surest comes first."""

    moved_with_file: _Key
    relabelled: _Key
    regrouped: _Key
    moved_alone: _Key
    same_line: _Key


_SAME, _RELABELLED, _REGROUPED, _MOVED_ALONE, _SAME_LINE = range(len(_RenameKeys._fields))


@dataclass
class Changes:
    changed: list[ChangedTest] = field(default_factory=list)
    removed_or_disabled: set[tuple[Cell, str]] = field(default_factory=set)
    """Tests that the diff deletes or marks, whether or not they ran before."""


@dataclass(frozen=True)
class _MissingTest:
    comparison: "_Comparison"
    test: BaseTest
    deleted: bool

    def may_match(self, level: int) -> bool:
        """Return whether a match at this level can be a rename. Loose ones need the test's deletion."""
        if self.deleted or level <= _RELABELLED:
            return True
        cell = self.comparison
        return level == _REGROUPED and cell.framework.may_regroup(
            self.test.listed, cell.diff, config_changed=cell.config_changed
        )


class _Comparison:
    """One cell at the merge base and at the head."""

    def __init__(self, runs: CellRuns, suite: Suite, plan: Plan, diff: Diff) -> None:
        self.runs, self.framework, self.diff = runs, framework_for(suite.type), diff
        affected = plan.affected.suites.get(runs.cell.suite)
        self.config_changed = affected is None or affected.config_changed
        tests = [test.listed for side in (runs.head, runs.base) for test in side.values()]
        self._ran_files = {test.listed.path for test in runs.base.values() if test.ran}
        changes = [(changed.change, changed.marker) for changed in plan.marker_changes]
        # Switching off a folder is how tests get lost, and a marker on one check leaves its test running.
        narrow = (Scope.TEST, Scope.FILE)
        added = [m for how, m in changes if how == "added" and m.scope in narrow]
        self.added = MarkerIndex([*added, *plan.own_guards], tests, suite.type)
        # Changed config may have stopped the collection, whatever mark the test got at the same time.
        self.unlisting = MarkerIndex(added, tests, suite.type) if self.config_changed else self.added
        self._restated = MarkerIndex((m for m in plan.restated if m.scope in narrow), tests, suite.type)
        self.removed = MarkerIndex((m for how, m in changes if how == "removed"), tests, suite.type)

    def keys(self, test: ListedTest, path: str | None) -> _RenameKeys:
        name = self.framework.parse_id(test.id)
        place = path if self.framework.ids_hold_paths else None
        return _RenameKeys(
            moved_with_file=(place, name),
            relabelled=(place, name.groups, name.leaf),
            regrouped=(place, name.leaf, name.case),
            moved_alone=(name.leaf or path, name.case),
            same_line=(path, test.line, name.case) if test.line else (test.id,),
        )

    def missing(self) -> Iterator[_MissingTest]:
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
            path = self.diff.head_path(test.listed.path)
            now_imports = self.framework.is_whole_file(test.listed) and path in listed_files
            if now_imports or self._fails_to_import(path):
                continue
            others_run = self.keys(test.listed, path).relabelled in running
            deleted = self.framework.is_deleted(
                test.listed, self.diff, config_changed=self.config_changed, other_cases_run=others_run
            )
            yield _MissingTest(self, test, deleted)

    def _fails_to_import(self, path: str | None) -> bool:
        """Return whether a file's failure to import blocks. Its tests are then broken, not lost."""
        file = self.runs.head.get(path or "")
        return bool(file and self.framework.is_whole_file(file.listed) and file.outcome.blocks)

    def new_tests(self) -> Iterator[HeadTest]:
        is_new = self.runs.planned and self.runs.spec.base_suite is None
        for test_id, test in self.runs.head.items():
            if (test.compared or is_new) and test_id not in self.runs.base:
                yield test

    def compare(self, old: BaseTest, new: HeadTest) -> ChangedTest | None:
        """Return how a test that is on both sides changed, if it did."""
        result = new.outcome.result
        # A test that passes under a lenient xfail can no longer fail.
        cannot_fail = new.listed.off is Status.EXPECTED_FAILURE and result.status is Status.PASSED
        if old.ran and (result.status.is_off or (cannot_fail and old.listed.off is None)):
            if self.added.on(new.listed):
                return self.changed(old, result.id, ChangeKind.DISABLED, result.message)
            if old.unproven and new.listed.off is None:
                return None
            reason = new.listed.reason if cannot_fail else result.message or new.listed.reason
            status = "marked xfail" if cannot_fail else result.status.replace("_", " ")
            return self.changed(old, result.id, ChangeKind.LOST, f"{status}: {reason}" if reason else status)
        if not old.ran and result.status.ran and not cannot_fail:
            unmarked = self.removed.on(old.listed) or self.removed.on(new.listed)
            return self.changed(old, result.id, ChangeKind.REENABLED if unmarked else ChangeKind.RESTORED)
        if old.listed.id != result.id:
            return self.changed(old, result.id, ChangeKind.RENAMED, old.listed.id)
        return None

    def is_disabled_by_diff(self, test: HeadTest) -> bool:
        """Return whether the diff marks a test as off. A guard on a new test only waits for a device."""
        old = self.runs.base.get(test.listed.id)
        was_on = (old and old.ran) or (
            self.framework.is_whole_file(test.listed) and test.listed.path in self._ran_files
        )
        return any(was_on or marker.kind is not Kind.GUARD for marker in self.added.on(test.listed)) or bool(
            self._restated.on(test.listed)
        )

    def changed(self, old: BaseTest, test_id: str, kind: ChangeKind, detail: str = "") -> ChangedTest:
        return ChangedTest(self.runs.cell, test_id, kind, detail, old.failed)


class _NewTests:
    """The tests that are new to tmatch cell. Each may be the new name of one missing test."""

    def __init__(self, comparisons: Sequence[_Comparison], plan: Plan) -> None:
        self.unclaimed: dict[tuple[Cell, str], tuple[_Comparison, HeadTest]] = {}
        self._rules = {job.spec.cell.device: job.device.match for job in plan.jobs}
        self._by_key: dict[_Key, dict[Cell, list[str]]] = defaultdict(lambda: defaultdict(list))
        for comparison in comparisons:
            cell = comparison.runs.cell
            new_tests = list(comparison.new_tests())
            listed = [test.listed for test in comparison.runs.head.values()] if new_tests else []
            lines = Counter(comparison.keys(test, test.path).same_line for test in listed)
            for test in reversed(new_tests):
                for level, key in enumerate(comparison.keys(test.listed, test.listed.path)):
                    # A line in a loop defines many tests, and one that is off takes nobody's place.
                    if level != _SAME_LINE or (lines[key] == 1 and test.outcome.result.status.ran):
                        self._by_key[level, key][cell].append(test.listed.id)
            self.unclaimed |= {(cell, test.listed.id): (comparison, test) for test in new_tests}

    def claim(
        self, gone: _MissingTest, level: int, *, any_variant: bool
    ) -> tuple[_Comparison, HeadTest] | None:
        old, listed = gone.comparison.runs.cell, gone.test.listed
        key = gone.comparison.keys(listed, gone.comparison.diff.head_path(listed.path))[level]
        for cell, ids in self._by_key.get((level, key), {}).items():
            same_device = old.device == ANY_DEVICE or self._rules.get(old.device) == self._rules.get(
                cell.device
            )
            if cell == old or (
                level == _SAME and same_device and (any_variant or cell.variant == old.variant)
            ):
                while ids:
                    if match := self.unclaimed.pop((cell, ids.pop()), None):
                        return match
        return None


def find_changes(plan: Plan, cells: Sequence[CellRuns]) -> Changes:
    found = Changes()
    if not plan.has_base:
        return found
    gone_words = {path: set(words.gone) for path, words in plan.erased.items()}
    diff = Diff(plan.files, gone_words, {path: words.fewer for path, words in plan.erased.items()})
    comparisons = [_Comparison(runs, runs.suite, plan, diff) for runs in cells if runs.suite]
    for comparison in comparisons:
        for test_id, new in comparison.runs.head.items():
            old = comparison.runs.base.get(test_id)
            if old and (changed := comparison.compare(old, new)):
                found.changed.append(changed)
            if new.outcome.result.status.is_off and comparison.is_disabled_by_diff(new):
                found.removed_or_disabled.add((comparison.runs.cell, test_id))

    new_tests = _NewTests(comparisons, plan)
    left = _match_renames(
        [gone for comparison in comparisons for gone in comparison.missing()], new_tests, found
    )
    # A test that left its cell may yet turn up in a new one.
    waiting = any(not runs.finished and runs.spec.base_suite is None for runs in cells)
    for gone in left:
        _classify_missing(gone, found, may_be_lost=not waiting)
    for (cell, test_id), (comparison, test) in new_tests.unclaimed.items():
        if comparison.framework.is_whole_file(test.listed):
            continue
        unmarked = test.outcome.result.status.ran and comparison.removed.on(test.listed)
        found.changed.append(
            ChangedTest(cell, test_id, ChangeKind.REENABLED if unmarked else ChangeKind.ADDED)
        )
    return found


def _match_renames(missing: list[_MissingTest], new_tests: _NewTests, found: Changes) -> list[_MissingTest]:
    """Pair missing tests with new names, surest matches first, and return those left unpaired."""
    later = (_RELABELLED, _REGROUPED, _MOVED_ALONE, _SAME_LINE)
    for level, any_variant in ((_SAME, False), (_SAME, True), *((level, False) for level in later)):
        left = []
        for gone in missing:
            match = new_tests.claim(gone, level, any_variant=any_variant) if gone.may_match(level) else None
            if match is None:
                left.append(gone)
            elif changed := match[0].compare(gone.test, match[1]):
                found.changed.append(changed)
                if changed.kind is ChangeKind.DISABLED:
                    found.removed_or_disabled.add((changed.cell, changed.id))
        missing = left
    return missing


def _classify_missing(gone: _MissingTest, found: Changes, *, may_be_lost: bool) -> None:
    comparison, test = gone.comparison, gone.test
    moved = test.listed.model_copy(update={"path": comparison.diff.head_path(test.listed.path)})
    marked = comparison.unlisting.on(moved)
    if marked or gone.deleted:
        found.removed_or_disabled.add((comparison.runs.cell, moved.id))
        kind = ChangeKind.DISABLED if marked else ChangeKind.REMOVED
        found.changed.append(comparison.changed(test, moved.id, kind, marked[0].reason if marked else ""))
    elif test.ran and may_be_lost:
        detail = "no longer listed" if comparison.runs.spec.suite else "dropped from the config"
        found.changed.append(comparison.changed(test, moved.id, ChangeKind.LOST, detail))
