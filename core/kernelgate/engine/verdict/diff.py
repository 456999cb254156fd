"""Whether the diff itself deletes or marks a test."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from kernelgate.config.models import SuiteType
from kernelgate.disabled.markers.coverage import covers
from kernelgate.engine.plan.model import Plan
from kernelgate.engine.plan.removed_names import C_FAMILY, WORD
from kernelgate.model.markers import Marker
from kernelgate.model.results import ListedTest

_PART = re.compile(r"[^\W_]+")
_MOST_PARTS = 12


class Name(NamedTuple):
    """`file.py::Group::leaf[case]`, or GoogleTest's `Prefix/Group.leaf/case`."""

    groups: tuple[str, ...]
    leaf: str
    case: str


def name_of(test: ListedTest, kind: SuiteType) -> Name:
    if kind is SuiteType.LIT:
        return Name((), "", "")
    function, _, case = test.id.partition("[")
    if kind is SuiteType.PYTEST:
        *groups, leaf = function.split("::")[1:] or [""]
        return Name(tuple(groups), leaf, case)
    group, _, last = function.split("  # ")[0].replace("::", ".").rpartition(".")
    leaf, _, value = last.partition("/") if group else (last, "", "")
    return Name(tuple(WORD.findall(group)), leaf.removeprefix("DISABLED_"), value + case)


def is_whole_file(test: ListedTest, kind: SuiteType) -> bool:
    """pytest lists a file in place of its tests when importing it fails or skips."""
    return kind is SuiteType.PYTEST and test.id == test.path


def is_on(marker: Marker, test: ListedTest, kind: SuiteType) -> bool:
    ids = [test.id, *(_as_its_tool_calls_it(test.id, marker.path) if kind is SuiteType.COMMAND else ())]
    return any(covers(marker, test_id, test.path) for test_id in ids)


def _as_its_tool_calls_it(test_id: str, path: str) -> Iterator[str]:
    """JUnit's `classname::name` as GoogleTest's name, or as pytest's if the class name leads to `path`."""
    classname, _, name = test_id.partition("::")
    if not path.endswith(".py"):
        yield f"{classname}.{name}"
        return
    parts = classname.split(".")
    for count in range(1, len(parts) + 1):
        if f"/{path}".endswith(f"/{'/'.join(parts[:count])}.py"):
            yield "::".join((path, *parts[count:], name))


class Markers:
    """Finds the markers on a test without trying every marker on every test."""

    def __init__(self, markers: Iterable[Marker], tests: Iterable[ListedTest], kind: SuiteType) -> None:
        # Only in these two types does a marker in a test's file stay within that file.
        test_files = {test.path for test in tests} if kind in (SuiteType.PYTEST, SuiteType.LIT) else set()
        self._kind = kind
        self._by_file: dict[str | None, list[Marker]] = defaultdict(list)
        self._elsewhere: list[Marker] = []
        for marker in markers:
            (self._by_file[marker.path] if marker.path in test_files else self._elsewhere).append(marker)

    def on(self, test: ListedTest) -> list[Marker]:
        near = (*self._by_file.get(test.path, ()), *self._elsewhere)
        return [marker for marker in near if is_on(marker, test, self._kind)]


class Diff:
    def __init__(self, plan: Plan) -> None:
        self._moves = {old: new for old, new in plan.files if old}
        self._gone = {path: set(erased.gone) for path, erased in plan.erased.items()}
        self._fewer = {path: {*erased.gone, *erased.fewer} for path, erased in plan.erased.items()}
        self._gone_anywhere = {word for words in self._gone.values() for word in words}
        self._losers: dict[str, set[str]] = defaultdict(set)
        for path, words in self._fewer.items():
            for word in words:
                self._losers[word].add(path)
        self._deleted_stems = {PurePosixPath(old).stem for old, new in self._moves.items() if new is None}
        self._left_behind = {
            word
            for old, new in self._moves.items()
            if new
            for word in {*WORD.findall(old)} - {*WORD.findall(new)}
        }

    def moves_group(self, test: ListedTest, kind: SuiteType) -> bool:
        """A JUnit class name often spells the path of a file, and so changes when that moves."""
        return kind is SuiteType.COMMAND and not self._left_behind.isdisjoint(name_of(test, kind).groups)

    def head_path(self, test: ListedTest) -> str | None:
        """Where the file of a test of the merge base is now."""
        return self._moves.get(test.path or "", test.path)

    def deletes(
        self, test: ListedTest, kind: SuiteType, *, config_changed: bool, other_cases_run: bool
    ) -> bool:
        """For a test that the merge base lists and the head does not."""
        path = test.path or ""
        if self._moves.get(path, path) is None:
            return True
        if kind is SuiteType.LIT:
            return False
        name = name_of(test, kind)
        fewer, gone = self._fewer.get(path, set()), self._gone.get(path, set())
        leaf = set(WORD.findall(name.leaf))
        if (leaf and leaf <= fewer) or not gone.isdisjoint(name.groups):
            return True
        if name.case and self._deletes_case(
            name, path, config_changed=config_changed, others_run=other_cases_run
        ):
            return True
        if kind is SuiteType.PYTEST:
            # An inherited test is defined in another file. With changed config, that word proves too little.
            return not config_changed and name.leaf in self._gone_anywhere
        if kind is SuiteType.COMMAND:
            # A JUnit report need not say which file defines a test.
            return not path and (
                bool(self._files_losing(leaf)) or not self._gone_anywhere.isdisjoint(name.groups[-1:])
            )
        if name.groups and PurePosixPath(path).suffix in C_FAMILY:
            # Another file may instantiate it, but a prefix such as `Smoke` is shared by many suites.
            named = [group for group in name.groups if not group.isdigit()]
            instantiation = set(named[-2:]) if len(named) > 1 else set()
            return bool(self._files_losing(instantiation) or self._files_losing({*named[-1:], *leaf}))
        if name.groups:
            # A GoogleTest case may be listed under the file that registers its executable.
            with_leaf = self._files_losing(leaf)
            return any(
                group in self._gone_anywhere or with_leaf & self._files_losing({group})
                for group in name.groups
            )
        # CMake builds names such as `test_${name}` from a list, or from the files in a folder.
        return any(part in gone or part in self._deleted_stems for part in _parts(name.leaf))

    def _files_losing(self, words: set[str]) -> set[str]:
        return set.intersection(*(self._losers.get(word, set()) for word in words)) if words else set()

    def _deletes_case(self, name: Name, path: str, *, config_changed: bool, others_run: bool) -> bool:
        words = set(WORD.findall(name.case))
        if not others_run:
            return not words.isdisjoint(self._gone.get(path, ()))
        named = not (self._losers.keys().isdisjoint(words) and words.isdisjoint(self._deleted_stems))
        # Cases such as `shape2` are numbered, not named. Unchanged config cannot be what dropped them.
        return named or not config_changed


def _parts(name: str) -> list[str]:
    """Every run of whole words in a name: `a_b` gives `a`, `a_b` and `b`."""
    spans = [match.span() for match in _PART.finditer(name)][:_MOST_PARTS]
    return [name[start:end] for n, (start, _) in enumerate(spans) for _, end in spans[n:]]
