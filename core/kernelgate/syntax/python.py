"""A reader of Python: statements, with the blocks, conditions and comments around them."""

import ast
import re
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from kernelgate.syntax.source import Comment, SourceFile, UnreadableError, squeezed

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Located = ast.expr | ast.stmt | ast.keyword

_TRAILING = re.compile(r"""(?:[^#'"]|'[^']*'|"[^"]*")*+#(.*)""")
_PRAGMA = re.compile(r"\b(?:noqa|type:|pylint:|pyright:|pragma:|fmt:)[^#]*", re.IGNORECASE)
_COMMENT_OR_STRING = re.compile(
    r"""#.*|\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
)
# A function at the margin or in a class, from its first decorator to the end of its body.
_FUNCTION = re.compile(
    r"^( {4}|)(?:@.*\n(?:\1[ )\]}].*\n)*+\1){0,30}+def (\w+).*\n(?:\1[ )].*\n|\n)++",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Place:
    statement: ast.stmt
    block: list[ast.stmt]
    """The statement and its siblings."""
    parent: "Place | None"

    def outwards(self) -> Iterator["Place"]:
        place: Place | None = self
        while place:
            yield place
            place = place.parent

    @property
    def definitions(self) -> list[Definition]:
        """Return the classes and the function that hold the statement, outermost first."""
        found: list[Definition] = []
        for place in reversed(list(self.outwards())):
            if isinstance(place.statement, Definition):
                found.append(place.statement)
                if isinstance(place.statement, Function):
                    break
        return found


def dotted(node: ast.AST) -> str:
    """Return `a.b.c` for that name or a call of it."""
    node = node.func if isinstance(node, ast.Call) else node
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id if isinstance(node, ast.Name) else "", *reversed(parts)])


def first_line(statement: ast.stmt) -> int:
    decorators = statement.decorator_list if isinstance(statement, Definition) else ()
    return decorators[0].lineno if decorators else statement.lineno


def just_before(block: list[ast.stmt], line: int) -> list[ast.stmt]:
    """Return the last few statements of a block that begin above a line."""
    index = bisect_left(block, line, key=lambda statement: statement.lineno)
    return block[max(0, index - 20) : index]


def last_line(node: Located) -> int:
    return node.end_lineno or node.lineno


def comment_starts(text: str) -> Iterator[int]:
    """Yield the offset of each comment, even in code that does not parse."""
    return (token.start() for token in _COMMENT_OR_STRING.finditer(text) if token[0].startswith("#"))


class Module:
    """A Python file, of which only the parts that hold one of `keywords` are parsed and visited."""

    def __init__(self, source: SourceFile, keywords: Iterable[str]) -> None:
        self.source = source
        self._hits = sorted(
            {
                source.line_at(match.start())
                for keyword in keywords
                for match in re.finditer(re.escape(keyword), source.text)
            }
        )
        self.body = (parse_python(_FUNCTION.sub(self._hollowed, source.text)) or _parse(source.text)).body

    def _hollowed(self, function: re.Match[str]) -> str:
        """Shrink a function with no keyword to `pass`, since parsing is most of a scan's time."""
        text, first = function[0], self.source.line_at(function.start())
        lines = text.count("\n")
        if self.has_keyword(first, first + lines - 1) or text.count('"""') % 2 or text.count("'''") % 2:
            return text
        return f"{function[1]}pass" + "\n" * lines

    @cached_property
    def tests(self) -> dict[str, set[str]]:
        """Map each test function to the names that it and its decorators use."""
        classes = [
            (match.start(), match[1]) for match in re.finditer(r"^class (\w+)", self.source.text, re.M)
        ]
        tests = {}
        for function in _FUNCTION.finditer(self.source.text):
            if function[2].startswith("test"):
                index = bisect_left(classes, (function.start(), ""))
                holder = f"{classes[index - 1][1]}::" if function[1] and index else ""
                tests[holder + function[2]] = set(re.findall(r"\w+", function[0]))
        return tests

    def has_keyword(self, first: int, last: int) -> bool:
        index = bisect_left(self._hits, first)
        return index < len(self._hits) and self._hits[index] <= last

    def places(self, block: list[ast.stmt] | None = None, parent: Place | None = None) -> Iterator[Place]:
        block = self.body if block is None else block
        for statement in block:
            if not self.has_keyword(first_line(statement), last_line(statement)):
                continue
            place = Place(statement, block, parent)
            yield place
            for holder in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
                for field in ("body", "orelse", "finalbody"):
                    if inner := getattr(holder, field, None):
                        yield from self.places(inner, place)

    def span(self, node: Located) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(
            last_line(node), node.end_col_offset or 0
        )

    def _offset(self, line: int, byte_column: int) -> int:
        return self.source.offset(line) + len(self.source.line(line).encode()[:byte_column].decode())

    def code(self, node: ast.expr) -> str:
        text = self.source.text[slice(*self.span(node))]
        return ast.unparse(node) if "#" in text else squeezed(text.replace("\\\n", " "))

    def condition(self, place: Place) -> str:
        """Join the conditions of the `if`s and `except`s around a statement, inside its function."""
        terms: list[str] = []
        for inner in place.outwards():
            outer = inner.parent.statement if inner.parent else None
            if isinstance(outer, Definition):
                break
            if isinstance(outer, ast.If) and inner.block is outer.body:
                terms.append(self.code(outer.test))
            elif isinstance(outer, ast.If) and not (terms and self.is_elif(inner.statement)):
                terms.append(f"not ({self.code(outer.test)})")
            elif isinstance(outer, ast.Try):
                caught = [handler.type for handler in outer.handlers if handler.body is inner.block]
                terms += [f"except {self.code(kind) if kind else ''}".strip() for kind in caught]
        if len(terms) > 1:
            terms = [f"({term})" if " or " in term else term for term in terms]
        return " and ".join(reversed(terms))

    def is_elif(self, statement: ast.stmt) -> bool:
        return self.source.line(statement.lineno).lstrip().startswith("elif")

    def trailing(self, first: int, last: int) -> Comment:
        """Return the comments at the ends of a range of lines."""
        lines = (self.source.line(number) for number in range(first, last + 1))
        found = (_TRAILING.match(line) for line in lines if "#" in line)
        texts = [_PRAGMA.sub("", match[1]).strip(" #") for match in found if match]
        return Comment(" ".join([*texts, self.source.run_on(last, "#").text]).strip())


def parse_python(code: str | bytes) -> ast.Module | None:
    """Parse code, or return None if it is not valid Python."""
    try:
        return _parse(code)
    except UnreadableError:
        return None


def _parse(code: str | bytes) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except SyntaxError as error:
        raise UnreadableError(f"not valid Python at line {error.lineno or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise UnreadableError(f"not valid Python: {error or 'nested too deeply'}") from None
