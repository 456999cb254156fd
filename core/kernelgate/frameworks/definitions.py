"""The test definitions that a change edits, and how a listed test is traced to one."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from kernelgate.model.record import Record
from kernelgate.model.results import ListedTest


class Language(StrEnum):
    PYTHON = "python"
    CPP = "cpp"
    CMAKE = "cmake"
    OTHER = "other"


class Definition(Record):
    language: Language
    path: str
    name: str
    """`Class::test`; `Suite.Case`, an instantiation's `Prefix/Suite` or a quoted name; or `plain_name`'s."""
    lines: tuple[int, int] | None = None
    """Set if every test that is listed at these lines comes from it."""


class EditedDefinition(Definition):
    """A definition of the merge base that the change deletes, renames, moves or gives other parameters."""

    successor: str | None = None
    """Its name at the head, or None if it is gone."""
    removed_cases: tuple[str, ...] = ()
    """The labels of the parameters that it loses; `*` stands for any."""

    def removes(self, case: str) -> bool:
        """Return whether the change deletes the test, or this parameter case of it."""
        parts = f"-{case.removesuffix(']')}-"
        return self.successor is None or any(
            label == "*" or f"-{label}-" in parts for label in self.removed_cases
        )


class Definitions(Record):
    """What a change does to test definitions."""

    edited: tuple[EditedDefinition, ...] = ()
    shadowed: tuple[Definition, ...] = ()
    """Tests that a later definition of the same name, at `lines`, newly replaces."""
    added: tuple[Definition, ...] = ()
    """Tests that only the head defines."""
    new_files: tuple[str, ...] = ()
    """Added files that look like tests."""


class Reference(NamedTuple):
    """One reading of a test's id: the name that its definition would have."""

    language: Language
    name: str
    file: str = ""
    """The end of the defining file's path, if that is known."""

    def is_in(self, path: str) -> bool:
        """Return whether the definition may be in this file."""
        return not self.file or f"/{path}".endswith(f"/{self.file}")


def plain_name(name: str) -> str:
    """Drop a name's case and punctuation, which build scripts often change."""
    return "_".join(re.findall(r"[^\W_]+", name.lower()))


class DefinitionIndex:
    """Finds the edited definitions of a listed test, by its name or else by its line."""

    def __init__(self, definitions: Iterable[EditedDefinition]) -> None:
        self._by_name: dict[tuple[Language, str], list[EditedDefinition]] = defaultdict(list)
        self._by_line: dict[tuple[str, int], EditedDefinition] = {}
        for each in definitions:
            self._by_name[each.language, each.name].append(each)
            first, last = each.lines or (1, 0)
            self._by_line.update(((each.path, line), each) for line in range(first, last + 1))

    def find(self, test: ListedTest, references: Iterable[Reference]) -> list[EditedDefinition]:
        """Return a test's definition and its instantiation, where the change edits them."""
        named = [
            each
            for reference in references
            for each in self._by_name.get((reference.language, reference.name), ())
            if reference.is_in(each.path)
        ]
        at_line = self._by_line.get((test.path or "", test.line or 0))
        if at_line is None or (at_line.language is Language.CMAKE and "::" in test.id):
            return named  # The cases of a binary are defined in its sources.
        return named or [at_line]
