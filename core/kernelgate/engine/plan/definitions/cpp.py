"""Find the C++ test cases and instantiations that a change deletes, moves or gives fewer parameters."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kernelgate.engine.plan.definitions.successors import pair_up
from kernelgate.frameworks.definitions import Definition, EditedDefinition, Language
from kernelgate.git.trees import Change, Tree
from kernelgate.syntax import suffixes
from kernelgate.syntax.cpp import Code, defined_tests
from kernelgate.syntax.cpp_parameters import declared_values, instantiations, macro_arguments
from kernelgate.syntax.source import SourceFile, is_test_path, squeezed

_DEPTH = 3


class _Defined(NamedTuple):
    body: str | None
    parameters: Counter[str]


class _File(NamedTuple):
    tests: dict[str, _Defined]
    values: dict[str, Counter[str]]


class _Side:
    def __init__(self, tree: Tree, paths: Iterable[str | None]) -> None:
        self.files = tree.parse((p for p in paths if p in tree.files and p.endswith(suffixes.CPP)), _read)
        read = {path: file for path, file in self.files.items() if file}
        self.tests = {(path, name): test for path, file in read.items() for name, test in file.tests.items()}
        self._values = {path: file.values for path, file in read.items()}
        self._shared = {name: tokens for file in read.values() for name, tokens in file.values.items()}

    def parameters(self, place: tuple[str, str]) -> Counter[str]:
        """Return the tokens of a test's parameters, and of the lists that they name."""
        found = latest = self.tests[place].parameters
        for _ in range(_DEPTH):
            named, latest = latest, Counter()
            for name in named:
                latest.update(self._values[place[0]].get(name) or self._shared.get(name))
            found = found + latest
        return found


def cpp_edits(change: Change) -> Iterator[EditedDefinition]:
    """Yield the edited definitions of GoogleTest, Catch2, doctest and Boost.Test."""
    moves = {old: new for old, new in change.files if old}
    base, head = _Side(change.base, moves), _Side(change.head, (new for _, new in change.files))
    kept = {old: same for old in base.tests if (same := (moves[old[0]] or "", old[1])) in head.tests}
    taken = set(kept.values())
    moved = pair_up(
        (place for place in base.tests if place not in kept),
        (place for place in head.tests if place not in taken),
        (lambda place: place[1], lambda place: place[1]),
        (lambda place: base.tests[place].body, lambda place: head.tests[place].body),
    )
    for place in base.tests:
        path, name = place
        if moves[path] and head.files.get(moves[path] or "") is None:
            continue  # The file is still there, and cannot be read.
        edit = EditedDefinition(language=Language.CPP, path=path, name=name)
        if (new := kept.get(place) or moved.get(place)) is None:
            yield edit
        elif (fewer := base.parameters(place) - head.parameters(new)) or place in moved:
            yield edit.model_copy(update={"successor": new[1], "removed_cases": ("*",) if fewer else ()})


def cpp_additions(change: Change) -> Iterator[Definition]:
    """Yield the test cases that only the head defines."""
    old = {name for _, name in _Side(change.base, (old for old, _ in change.files)).tests}
    for (path, name), test in _Side(change.head, (new for _, new in change.files)).tests.items():
        if test.body and name not in old:
            yield Definition(language=Language.CPP, path=path, name=name)


def _read(path: str, content: bytes) -> _File:
    if not (b"TEST" in content or b"SCENARIO" in content or is_test_path(path)):
        return _File({}, {})
    code = Code(SourceFile(path, content))
    tests = {f"{each.prefix}/{each.suite}": _Defined(None, each.tokens) for each in instantiations(code)}
    for test in defined_tests(content):
        separator = "/" if test.macro.startswith("BOOST_") else "."
        text = code.uncommented(code.source.offset(test.line), code.source.offset(test.end_line + 1))
        body = squeezed(text.partition("{")[2]).strip("} ")
        has_cases = "TEMPLATE" in test.macro or "DATA" in test.macro
        parameters = macro_arguments(code, test.line) if has_cases else Counter[str]()
        name = f"{test.suite}{separator}{test.case}" if test.suite else test.case
        # Catch2's name and tags are strings, and its parameters are types.
        unquoted = Counter(
            {token: n for token, n in parameters.items() if "DATA" in test.macro or token[0] != '"'}
        )
        tests[name] = _Defined(body or None, unquoted)
    return _File(tests, declared_values(code))
