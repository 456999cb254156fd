"""The tests that a project's CMake files define, taking every condition to hold.

Lists, loops, globs and the project's own functions are expanded. Nothing is executed.
"""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from posixpath import basename, dirname, join, normpath, relpath
from typing import NamedTuple

from kernelgate.syntax.cmake import Command, commands
from kernelgate.syntax.cmake_variables import Item, Statement, Variables, argument_lists, assign, loop_items
from kernelgate.syntax.source import SourceFile

_ADDS_TEST = re.compile(r"(?:\w+_)?add_\w*test")
_COMMANDS = {"foreach", "include", "file", "project"}
_SETTERS = {"set", "list", "string", "get_filename_component", "cmake_path", "cmake_parse_arguments"}
_DEPTH = 12
_STEPS = 500_000


class CMakeTest(NamedTuple):
    name: str
    origins: frozenset[str]
    path: str
    lines: tuple[int, int]
    """The call, outside any function, that leads to it."""


class TooComplexError(Exception):
    """Expanding the project would take too long."""


def read_statements(path: str, content: bytes) -> list[Statement]:
    """Parse a file into statements, with the bodies of loops and functions nested."""
    source = SourceFile(path, content)
    blocks: list[list[Statement]] = [[]]
    for command in commands(source):
        if command.name in ("endforeach", "endfunction", "endmacro") and blocks[1:]:
            blocks.pop()
            continue
        blocks[-1].append(statement := _statement(source, command))
        if command.name in ("foreach", "function", "macro"):
            blocks.append(statement.body)
    return blocks[0]


def _statement(source: SourceFile, command: Command) -> Statement:
    lines = source.line_at(command.start), source.line_at(command.end - 1)
    conditional = any(holder.name in ("if", "elseif", "else") for holder in command.around)
    return Statement(command.name, tuple(word.text for word in command.words), lines, conditional, [])


def flattened(block: Sequence[Statement]) -> Iterator[Statement]:
    """Yield statements and all that they hold."""
    pending = [*block]
    while pending:
        yield (statement := pending.pop())
        pending += statement.body


def cmake_tests(files: Mapping[str, list[Statement]], paths: Sequence[str]) -> list[CMakeTest]:
    """List the tests of all `files`, even of those that nothing includes. Globs search `paths`."""
    return _Expansion(files, paths).run()


class _Expansion:
    def __init__(self, files: Mapping[str, list[Statement]], paths: Sequence[str]) -> None:
        self._files, self._paths = files, paths
        self._modules = {basename(path).removesuffix(".cmake"): path for path in files}
        self._functions = {
            statement.words[0].lower(): statement
            for block in files.values()
            for statement in block
            if statement.name in ("function", "macro") and statement.words
        }
        self._tests: list[CMakeTest] = []
        self._included: set[str] = set()
        self._steps, self._folder, self._site = 0, "", ("", (0, 0))

    def run(self) -> list[CMakeTest]:
        scopes: dict[str, Variables] = {}
        for path in sorted(self._files, key=lambda path: (path.endswith(".cmake"), path.count("/"))):
            if path not in self._included:
                self._folder = parent = dirname(path)
                while parent and parent not in scopes:
                    parent = dirname(parent)
                variables = scopes.get(parent, ChainMap()).new_child()
                scopes.setdefault(self._folder, variables)
                for name in ("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"):
                    variables[name] = [[Item(f"/{self._folder}")]]
                variables.setdefault("CMAKE_SOURCE_DIR", [[Item("/")]])
                self._run_block(self._files[path], variables, 0, path)
        return self._tests

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _STEPS:
            raise TooComplexError

    def _run_block(self, block: list[Statement], variables: Variables, depth: int, path: str = "") -> None:
        """Expand statements. `path` is empty inside a function."""
        for statement in block if depth < _DEPTH else ():
            self._spend(1)
            if path:
                self._site = path, statement.lines
            name = statement.name
            if name in _COMMANDS or name in _SETTERS or name in self._functions or _ADDS_TEST.fullmatch(name):
                for arguments in argument_lists(statement, variables):
                    self._spend(len(arguments) // 10)
                    with suppress(IndexError, ValueError):  # Too few arguments, with a variable unknown.
                        self._run_command(statement, arguments, variables, depth + 1, path)

    def _run_command(
        self, statement: Statement, arguments: list[Item], variables: Variables, depth: int, path: str
    ) -> None:
        name, texts = statement.name, [item.text for item in arguments]
        if name == "foreach":
            for item in loop_items(arguments[1:], variables):
                self._spend(1)
                variables[texts[0]] = [[item]]
                self._run_block(statement.body, variables, depth, path)
        elif name == "include":
            if module := self._modules.get(basename(texts[0]).removesuffix(".cmake")):
                self._included.add(module)
                self._run_block(self._files[module], variables, depth, module)
        elif name == "file" and texts[0].startswith("GLOB"):
            variables[texts[1]] = [self._glob(texts[2:], recurse=texts[0] == "GLOB_RECURSE")]
        elif name == "project":
            variables["PROJECT_NAME"], variables["PROJECT_SOURCE_DIR"] = (
                [arguments[:1]],
                [[Item(f"/{self._folder}")]],
            )
        elif name in _SETTERS:
            assign(statement, arguments, variables)
        elif function := self._functions.get(name):
            inner = variables.new_child() if function.name == "function" else variables
            named = function.words[1:]
            inner.update({key: [[item]] for key, item in zip(named, arguments, strict=False)})
            inner.update({f"ARGV{n}": [[item]] for n, item in enumerate(arguments[:10])})
            inner.update(ARGV=[arguments], ARGN=[arguments[len(named) :]])
            self._run_block(function.body, inner, depth)
        elif name != "file":
            self._tests.append(
                CMakeTest(*arguments[texts.index("NAME") + 1 if "NAME" in texts else 0], *self._site)
            )

    def _glob(self, words: list[str], *, recurse: bool) -> list[Item]:
        start = words.pop(words.index("RELATIVE") + 1) if "RELATIVE" in words else None
        found = []
        for word in words:
            pattern = normpath(join("/", self._folder, word)).lstrip("/")
            folder = re.split(r"[*?[]", pattern)[0]
            self._spend(len(self._paths) // 100)
            for path in self._paths:
                if path.startswith(folder) and (recurse or path.count("/") == pattern.count("/")):
                    named = fnmatchcase(basename(path), basename(pattern))
                    if named and fnmatchcase(dirname(path), dirname(pattern) + "*" * recurse):
                        text = relpath(f"/{path}", join("/", start)) if start else f"/{path}"
                        found.append(Item(text, frozenset({f"/{path}"})))
        return found
