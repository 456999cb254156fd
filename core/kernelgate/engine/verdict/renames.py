"""Pair the tests that a change takes out of a listing with their new names."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from kernelgate.config.models import ANY_DEVICE
from kernelgate.engine.plan.model import Plan
from kernelgate.engine.verdict.cells import HeadTest
from kernelgate.engine.verdict.comparison import Comparison, MissingTest
from kernelgate.frameworks.base import WORD, Framework
from kernelgate.model.jobs import Cell
from kernelgate.model.results import ListedTest

_Key = tuple[object, ...]
NewTest = tuple[Comparison, HeadTest]


class _Way(Enum):
    """A way of renaming a test. The surest comes first."""

    MOVED_WITH_FILE = auto()
    SUCCESSOR = auto()
    RESHARDED = auto()
    RELABELLED = auto()
    REGROUPED = auto()
    RELABELLED_SUCCESSOR = auto()
    MOVED_ALONE = auto()
    SAME_LINE = auto()


_ACROSS_CELLS = (_Way.MOVED_WITH_FILE, _Way.SUCCESSOR)
_RELABELLING = (_Way.RELABELLED, _Way.RELABELLED_SUCCESSOR)


def _keys(framework: Framework, test: ListedTest, path: str | None) -> dict[_Way, _Key]:
    """Return, for each way of renaming that needs no definition, the parts of a test that stay the same."""
    name = framework.parse_id(test.id)
    place = path if framework.ids_hold_paths else None
    return {
        _Way.MOVED_WITH_FILE: (place, name),
        _Way.RESHARDED: (path, framework.binary_case(test)),
        _Way.RELABELLED: (place, name.groups, name.leaf),
        _Way.REGROUPED: (place, name.leaf, name.case),
        _Way.MOVED_ALONE: (name.leaf or path, name.case),
        _Way.SAME_LINE: (path, test.line, name.case) if test.line else (test.id,),
    }


class Renames:
    """Holds the tests that are new to their cells. Each may be the new name of one missing test."""

    def __init__(self, comparisons: Sequence[Comparison], plan: Plan) -> None:
        self.unclaimed: dict[tuple[Cell, str], NewTest] = {}
        self._rules = {job.spec.cell.device: job.device.match for job in plan.jobs}
        self._changed_files = {old for old, _ in plan.files if old}
        self._by_key: dict[_Key, dict[Cell, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._old_folders = {
            word
            for old, new in plan.files
            if old and new
            for word in {*WORD.findall(old)} - {*WORD.findall(new)}
        }
        for comparison in comparisons:
            if new_tests := list(comparison.new_tests()):
                self._add(comparison, new_tests)

    def _add(self, comparison: Comparison, new_tests: list[HeadTest]) -> None:
        cell, framework = comparison.runs.cell, comparison.framework
        listed = (test.listed for test in comparison.runs.head.values())
        lines = Counter(_keys(framework, test, test.path)[_Way.SAME_LINE] for test in listed)
        old_groups = {framework.group(test.listed) for test in comparison.runs.base.values()}
        for test in reversed(new_tests):
            keys = _keys(framework, test.listed, test.listed.path)
            # A line in a loop defines many tests, and one that is off takes nobody's place.
            if lines[keys[_Way.SAME_LINE]] > 1 or not test.ran:
                del keys[_Way.SAME_LINE]
            # A run of the binary that is itself new may differ in more than its shard.
            if not framework.binary_case(test.listed) or framework.group(test.listed) not in old_groups:
                del keys[_Way.RESHARDED]
            case = framework.parse_id(test.listed.id).case
            names = {reference[:2] for reference in framework.references(test.listed)}
            for key in (
                *keys.items(),
                *((_Way.SUCCESSOR, (*name, case)) for name in names),
                *((_Way.RELABELLED_SUCCESSOR, name) for name in names),
            ):
                self._by_key[key][cell].append(test.listed.id)
        self.unclaimed |= {(cell, test.listed.id): (comparison, test) for test in new_tests}

    def pair(self, missing: list[MissingTest]) -> Iterator[tuple[MissingTest, NewTest | None]]:
        """Yield each missing test with its new name, or with None."""
        for way in _Way:
            for any_variant in (False, True) if way in _ACROSS_CELLS else (False,):
                left = []
                barred = self._not_relabelled(missing) if way in _RELABELLING else set()
                for position, gone in enumerate(missing):
                    if position not in barred and (match := self._claim(gone, way, any_variant=any_variant)):
                        yield gone, match
                    else:
                        left.append(gone)
                missing = left
        yield from ((gone, None) for gone in missing)

    def _not_relabelled(self, missing: Sequence[MissingTest]) -> set[int]:
        """Return the positions of the parameter cases for which a new case of their test cannot stand.

        It can if the change deletes the old one, or if it edits the test and all its cases get new labels.
        """

        def function(comparison: Comparison, test: ListedTest) -> _Key:
            return comparison.runs.cell, _keys(comparison.framework, test, test.path)[_Way.RELABELLED]

        comparisons = {gone.comparison for gone in missing} if self.unclaimed else set()
        cases = Counter(
            function(each, test.listed) for each in comparisons for test in each.runs.base.values()
        )
        functions = [function(gone.comparison, gone.test.listed) for gone in missing]
        left, barred = Counter(functions), set()
        for position, (gone, key) in enumerate(zip(missing, functions, strict=True)):
            framework, listed = gone.comparison.framework, gone.test.listed
            in_edited_file = listed.path in self._changed_files or not framework.ids_hold_paths
            is_edited = gone.definitions or (in_edited_file and cases[key] > 1)
            has_label = framework.parse_id(listed.id).case
            if has_label and not (gone.deleted or (is_edited and left[key] == cases[key])):
                barred.add(position)
        return barred

    def _wanted(self, gone: MissingTest, way: _Way) -> list[_Key]:
        """Return the keys of a missing test's possible new names. Loose ones need an edited definition."""
        framework, listed = gone.comparison.framework, gone.test.listed
        name = framework.parse_id(listed.id)
        if way in (_Way.SUCCESSOR, _Way.RELABELLED_SUCCESSOR):
            case = (name.case,) if way is _Way.SUCCESSOR else ()
            return [(each.language, each.successor, *case) for each in gone.definitions if each.successor]
        # A report's class name often spells the path of a file, and so changes when that moves.
        moved = not framework.ids_hold_paths and not self._old_folders.isdisjoint(name.groups)
        regrouped = way is _Way.REGROUPED and (moved or bool(gone.definitions))
        if gone.deleted or regrouped or way in (_Way.MOVED_WITH_FILE, _Way.RESHARDED, _Way.RELABELLED):
            return [_keys(framework, listed, gone.path)[way]]
        return []

    def _claim(self, gone: MissingTest, way: _Way, *, any_variant: bool) -> NewTest | None:
        old = gone.comparison.runs.cell
        for key in self._wanted(gone, way) if self.unclaimed else ():
            for cell, ids in self._by_key.get((way, key), {}).items():
                same_device = old.device == ANY_DEVICE or self._rules.get(old.device) == self._rules.get(
                    cell.device
                )
                if cell == old or (
                    way in _ACROSS_CELLS and same_device and (any_variant or cell.variant == old.variant)
                ):
                    while ids:
                        if match := self.unclaimed.pop((cell, ids.pop()), None):
                            return match
        return None
