"""Find the Python tests that a change deletes, moves, shadows or gives other parameters."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

from kernelgate.engine.plan.definitions.successors import pair_up
from kernelgate.frameworks.definitions import Definition, EditedDefinition, Language
from kernelgate.git.trees import Change
from kernelgate.syntax.python_outline import DefinedFunction, Outline, Value, Values, read_outline
from kernelgate.syntax.source import is_test_path

_Place = tuple[str, str]
"""A file's path, and a function's name in it."""
_ROUNDS = 2
_MOST_USERS = 300
_MOST_NAMES = 200
_FOR_EVERY_TEST = ("pytestmark", "pytest_generate_tests")
_WORD = re.compile(rb"\w+")


class _Side:
    """The outlines of one commit. A name that a file does not define is looked for in the others."""

    def __init__(self, outlines: Mapping[str, Outline]) -> None:
        self.outlines = outlines
        self.functions = {(p, name): f for p, o in outlines.items() for name, f in o.functions.items()}
        self._homes: dict[str, list[str]] = defaultdict(list)
        for path, outline in outlines.items():
            for name in {*outline.values, *outline.methods.get("", ())}:
                self._homes[name].append(path)

    def _lookup(self, path: str, name: str) -> list[str]:
        homes = self._homes.get(name, [])
        return [path] if name in self.outlines[path].values else homes[:20]

    def inherited(self, path: str) -> Iterator[tuple[str, _Place]]:
        """Yield the functions that a file inherits or imports, each with its definition."""
        outline = self.outlines[path]
        for name in sorted(outline.imported):
            if name.startswith("test"):
                yield from ((name, (home, name)) for home in self._lookup(path, name))
        for owner in (*outline.bases, *sorted(name for name in outline.imported if name.startswith("Test"))):
            pending, seen = list(outline.bases.get(owner, [owner])), set[str]()
            while pending and len(seen) < _MOST_NAMES:
                base = pending.pop()
                for home in self._lookup(path, base) if base not in seen else ():
                    other = self.outlines[home]
                    pending += other.bases.get(base, ())
                    for method in sorted(other.methods.get(base, ())):
                        yield f"{owner}::{method}", (home, f"{base}::{method}")
                seen.add(base)

    def parameters(self, path: str, name: str, function: DefinedFunction) -> Counter[Value]:
        """Return the values that a test's decorators, classes and fixtures draw on."""
        found = Counter(function.parameters.written)
        pending = sorted({*function.parameters.names, *name.split("::")[:-1], *_FOR_EVERY_TEST})
        seen = set(pending)
        while pending and len(seen) < _MOST_NAMES:
            wanted = pending.pop()
            for home in self._lookup(path, wanted):
                if home == path or wanted not in _FOR_EVERY_TEST or home.endswith("conftest.py"):
                    values = self.outlines[home].values.get(wanted, Values())
                    found.update(values.written)
                    pending += sorted(values.names - seen)
                    seen |= values.names
        return found


class PythonChange:
    """The changed Python files, and the test files that inherit tests or take parameters from them."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._moves = {
            old: new for old, new in change.files if old in change.base.files and old.endswith(".py")
        }
        added = [new for _, new in change.files if new in change.head.files and new.endswith(".py")]
        before, after = change.base.parse(self._moves, read_outline), change.head.parse(added, read_outline)
        self._after = {path: outline for path, outline in after.items() if outline}
        # Nothing is known of a file that no longer parses.
        self._before = {
            path: outline
            for path, outline in before.items()
            if outline and (self._moves[path] is None or self._moves[path] in self._after)
        }

    def shadowed(self) -> Iterator[Definition]:
        """Yield the functions that the change hides behind a second definition of their name."""
        origins = {self._moves[path]: outline for path, outline in self._before.items()}
        for path, outline in self._after.items():
            known = Counter(name for name, _ in origins.get(path, Outline()).shadowed)
            for name, line in outline.shadowed:
                known[name] -= 1
                if known[name] < 0 and _leaf(name).startswith("test"):
                    yield Definition(language=Language.PYTHON, path=path, name=name, lines=(line, line))

    def added(self) -> Iterator[Definition]:
        """Yield the new functions that are named as tests, and that no code of their file uses."""
        old = {_leaf(name) for outline in self._before.values() for name in outline.functions}
        for path, outline in self._after.items():
            shadowed = {name for name, _ in outline.shadowed}
            for name in outline.functions:
                leaf = _leaf(name)
                is_used = leaf in outline.used or leaf in outline.values or name in shadowed
                if leaf.startswith("test_") and leaf not in old and not is_used:
                    yield Definition(language=Language.PYTHON, path=path, name=name)

    def edits(self) -> Iterator[EditedDefinition]:
        """Yield each function that is gone, has moved or has other parameters."""
        base, head = _Side(self._before | self._users), _Side(self._after | self._users)
        kept = {old: new for old in base.functions if (new := self._at_head(old)) in head.functions}
        successors = kept | self._moved(base, head, kept)
        for path, outline in base.outlines.items():
            origins = dict(base.inherited(path)) | {name: (path, name) for name in outline.functions}
            for name, origin in origins.items():
                if origin in kept and not _leaf(name).startswith("test"):
                    continue
                if origin in base.functions and (
                    edit := self._edit(base, head, (path, name), origin, successors)
                ):
                    yield edit

    def _edit(
        self, base: _Side, head: _Side, place: _Place, origin: _Place, successors: dict[_Place, _Place]
    ) -> EditedDefinition | None:
        """Return what becomes of the test at `place`, which `origin` defines."""
        (path, name), old, is_own = place, base.functions[origin], origin == place
        edit = EditedDefinition(
            language=Language.PYTHON, path=path, name=name, lines=old.lines if is_own else None
        )
        if (new := successors.get(origin)) is None:
            return edit
        if is_own:
            now, successor = new
        else:
            now, successor = self._at_head(place)[0], name.removesuffix(_leaf(name)) + _leaf(new[1])
            owner, remaining = name.partition("::")[0], head.outlines.get(now, Outline())
            if owner not in remaining.bases and owner not in remaining.imported:
                is_gone = owner in base.outlines[path].bases and not self._gains_class(path)
                return edit if is_gone or not now else edit.model_copy(update={"successor": name})
        had, has = base.parameters(path, name, old), head.parameters(now, successor, head.functions[new])
        if had == has and new == self._at_head(origin):
            return None
        labels = tuple(sorted({value.label for value in had - has}))
        return edit.model_copy(update={"successor": successor, "removed_cases": labels})

    def _gains_class(self, path: str) -> bool:
        """Return whether a file gains a subclass like one that it loses, under a name that may hide it."""
        before, after = self._before[path].bases, self._after.get(self._moves[path] or "", Outline()).bases
        lost = [bases for name, bases in before.items() if name not in after]
        return any(
            name not in before and not name.startswith("Test") and bases in lost
            for name, bases in after.items()
        )

    def _at_head(self, place: _Place) -> _Place:
        return self._moves.get(place[0], place[0]) or "", place[1]

    def _moved(self, base: _Side, head: _Side, kept: dict[_Place, _Place]) -> dict[_Place, _Place]:
        """Pair functions by name or by body. One that other code now calls is no longer a test."""
        used = set[str]().union(*(outline.used for outline in self._after.values()))
        taken = set(kept.values())
        new = [
            p
            for p in head.functions
            if p not in taken and (_leaf(p[1]).startswith("test") or _leaf(p[1]) not in used)
        ]

        def stem(place: _Place) -> str:
            return _leaf(place[1]).lower().partition("test")[2] or place[1]

        return pair_up(
            (place for place in base.functions if place not in kept),
            new,
            (lambda p: (self._at_head(p)[0], stem(p)), lambda p: (p[0], stem(p))),
            (lambda p: (stem(p), base.functions[p].body), lambda p: (stem(p), head.functions[p].body)),
            (lambda p: p[1], lambda p: p[1]),
            (
                lambda p: (self._at_head(p)[0], base.functions[p].body),
                lambda p: (p[0], head.functions[p].body),
            ),
        )

    @cached_property
    def _users(self) -> dict[str, Outline]:
        """Outline the unchanged test files that name a class, test or list which lost something."""
        names = {name for path in self._before for name in self._shrunk(path)}
        tree, changed = self._change.base, set(self._change.paths)
        others = (
            [p for p in tree.files if p.endswith(".py") and is_test_path(p) and p not in changed]
            if names
            else []
        )
        words = tree.parse(others, _words)
        users: dict[str, Outline] = {}
        for _ in range(_ROUNDS):
            wanted = {name.encode() for name in names}
            naming = (p for p in others if p not in users and not wanted.isdisjoint(words[p] or ()))
            users |= {p: o for p, o in tree.parse(islice(naming, _MOST_USERS), read_outline).items() if o}
            names = {name for outline in users.values() for name in _passing_on(outline, names)}
        return users

    def _shrunk(self, path: str) -> Iterator[str]:
        old, new = self._before[path], self._after.get(self._moves[path] or "", Outline())
        lost = {
            name.partition("::")[0]
            for name in old.functions.keys() - new.functions.keys()
            if _leaf(name).startswith("test")
        }
        for name, values in old.values.items():
            supplies = is_test_path(path) or name not in old.functions
            if supplies and values.written - new.values.get(name, Values()).written:
                lost.add(name)
        yield from lost
        yield from _passing_on(old, lost)


def _passing_on(outline: Outline, names: set[str]) -> Iterator[str]:
    """Yield the variables, fixtures and classes that are built from one of `names`."""
    yield from (name for name, values in outline.values.items() if not names.isdisjoint(values.names))
    yield from (name for name, bases in outline.bases.items() if not names.isdisjoint(bases))


def _words(path: str, content: bytes) -> frozenset[bytes]:
    return frozenset(_WORD.findall(content))


def _leaf(name: str) -> str:
    return name.rpartition("::")[2]
