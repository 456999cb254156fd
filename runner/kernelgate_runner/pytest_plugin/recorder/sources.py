"""Naming the repository's files and functions as a record does."""

from __future__ import annotations

import ast
import dis
import os
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType

MODULE = "<module>"
ANYWHERE = "*"
_BY_ANY_NAME = {"getattr", "globals", "vars", "eval", "exec", "__dict__", "attrgetter", "getmembers"}


class Sources:
    def __init__(self, root: str) -> None:
        self._root = root
        self.path = cache(self._path)
        self._spans = cache(self._read_spans)
        self.text = cache(self._text)

    def _path(self, file: str) -> str | None:
        """Return where a file is in the repository, symlinks resolved, or None if it is elsewhere."""
        return None if file.startswith("<") else self.relative(os.path.realpath(file))

    def relative(self, path: str) -> str | None:
        inside = f"{path}{os.sep}".startswith(self._root) and "site-packages" not in path[len(self._root) :]
        return path[len(self._root) :] if inside else None

    def function(self, path: str, line: int) -> str:
        """Name the outermost function around a line. `syntax/python_functions.py` spells names alike."""
        spans = self._spans(path)
        before = bisect_right(spans, (line + 1,)) - 1
        return spans[before][2] if before >= 0 and line <= spans[before][1] else MODULE

    def _text(self, path: str) -> bytes:
        try:
            return Path(self._root, path).read_bytes()
        except OSError:
            return b""

    def tree(self, path: str) -> ast.Module:
        try:
            return ast.parse(self.text(path))
        except (SyntaxError, ValueError):
            return ast.Module([], [])

    def variable_set_at(self, path: str, line: int) -> str | None:
        """Return the variable of a statement `NAME = f(...)` that uses none of the module's data."""
        body = self.tree(path).body
        imports = (each for each in body if isinstance(each, (ast.Import, ast.ImportFrom)))
        given = {
            "__file__",
            *((a.asname or a.name).partition(".")[0] for each in imports for a in each.names),
        }
        for each in body:
            if isinstance(each, ast.Assign) and each.lineno <= line <= (each.end_lineno or 0):
                used = {node.id for node in ast.walk(each.value) if isinstance(node, ast.Name)}
                target, *more = each.targets
                return target.id if isinstance(target, ast.Name) and used <= given and not more else None
        return None

    def _read_spans(self, path: str) -> list[tuple[int, int, str]]:
        return sorted(_spans(self.tree(path), ""))


def _spans(node: ast.AST, prefix: str) -> Iterator[tuple[int, int, str]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first = min([child.lineno, *(each.lineno for each in child.decorator_list)])
            yield first, child.end_lineno or first, prefix + child.name
        elif not isinstance(child, ast.expr):
            yield from _spans(child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix)


def names_in(code: CodeType) -> set[tuple[str, str]]:
    """Return the variables that code without a module may read, such as a doctest's or a template's."""
    return {(ANYWHERE, name) for name in (*code.co_names, *code.co_consts) if isinstance(name, str)}


def variables_of(code: CodeType, path: str) -> set[tuple[str, str]]:
    """Return the file and name of each global variable that code may read. Either may be ANYWHERE."""
    found = set()
    for each in dis.get_instructions(code):
        if each.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            found.add((path, each.argval))
        elif each.opname == "IMPORT_STAR" or each.argrepr == "INTRINSIC_IMPORT_STAR":
            found.add((ANYWHERE, ANYWHERE))
        elif each.opname.startswith(("LOAD_ATTR", "LOAD_METHOD", "LOAD_CONST", "IMPORT_FROM")):
            found.update([(ANYWHERE, each.argval)] if isinstance(each.argval, str) else [])
    if not _BY_ANY_NAME.isdisjoint(code.co_names):
        # Such code can reach its own module's variables, and those of a module that it names.
        found |= {(path, ANYWHERE), *((ANYWHERE, f"{name}.{ANYWHERE}") for name in code.co_names)}
    return found
