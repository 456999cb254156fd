"""The function definitions of a C, C++, CUDA or OpenCL file, in every arm of every `#if`.

What is not plainly a function is left to the rest of the file, where any change counts for every user.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kernelgate.syntax.cpp import Code
from kernelgate.syntax.source import SourceFile, squeezed

WORD = re.compile(r"[A-Za-z_]\w*")
CAPITALS = re.compile(r"_*[A-Z][A-Z0-9_]{2,}")
"""A name that is probably a macro's."""

_DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*+.*", re.MULTILINE)
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)((?:.*\\\n)*+.*)", re.MULTILINE)
_STOP = re.compile(r"[;({]")
_BLANK = re.compile(r"(?:\s|(?:public|protected|private)\s*:)*+")
_OPERATOR = re.compile(r"\boperator\b\s*(?:\(\)|[^(]+)(?=\s*\(\))")
_ANGLES = re.compile(r"<[^<>]*>")
_DECORATION = re.compile(r"\[\[.*?\]\]|\b(?:__attribute__|__declspec|alignas|noexcept|throw)\s*\(\)")
_INITIALISERS = re.compile(r"\(\)(?:\s*(?:noexcept|try)\b)*\s*:(?!:)")
_DECLARATOR = re.compile(
    r"(?<![\w~])(?P<name>(?:\w++\s*::\s*)*+~?\w++)\s*\(\)"
    r"(?:\s*(?:(?:const|volatile|noexcept|override|final|try|[A-Z_][A-Z0-9_]+)\b|&))*+\s*(?:->.*)?\Z"
)
_SCOPE = re.compile(r"\b(namespace|class|struct|union|enum)\b\s*([\w:]*)|\bextern\s*\Z")
_RETURNS_TYPE = re.compile(r"\w+\s+[\w:]+(?:\s|\*|&|\bconst\b)+\Z")
_NO_NAME = frozenset({"if", "for", "while", "switch", "catch", "requires", "decltype", "constexpr", "sizeof"})
_LONGEST_HEAD = 4000
_DEPTH = 40


class Function(NamedTuple):
    name: str
    """With its classes and, if the file has several of that name, a number: `Roll::apply #2`."""
    identifier: str
    """The word before its parameters."""
    head: str
    """The text before its body, without what is in round brackets."""
    start: int
    body: int
    """The offset of its brace, or of the colon of a constructor's initialisers."""
    end: int


class Outline:
    """A file's functions, by their offsets in `text`."""

    def __init__(self, content: bytes) -> None:
        self.source = SourceFile("", content)
        self.text = self.source.text
        self._code = Code(self.source)
        self._bare = _DIRECTIVE.sub(lambda directive: " " * len(directive[0]), self._code.bare)
        self.gaps: list[tuple[int, int]] = []
        """The spans between declarations, in the file, a namespace or a class."""
        seen: Counter[str] = Counter()
        self.functions: list[Function] = []
        for function in self._definitions(0, len(self.text), ()):
            seen[function.name] += 1
            number = f" #{seen[function.name]}" if seen[function.name] > 1 else ""
            self.functions.append(function._replace(name=function.name + number))

    @cached_property
    def macros(self) -> list[tuple[str, str]]:
        """Return each `#define`'s name, and the text after it."""
        return _DEFINE.findall(self.text)

    def words(self, start: int, end: int) -> set[str]:
        """Return the names in a span, apart from those in comments, strings and directives."""
        return set(WORD.findall(self._bare, start, end))

    def _definitions(self, start: int, end: int, scopes: tuple[str, ...]) -> Iterator[Function]:
        while start < end:
            blank = _BLANK.match(self._bare, start, end)
            first = blank.end() if blank else start
            self.gaps.append((start, first))
            head, brace, colon = self._head(first, end)
            start = max(brace, self._code.partner(brace)) + 1
            if brace >= end or self._bare[brace] != "{" or start == brace + 1 or len(scopes) > _DEPTH:
                continue
            plain = _plain(head)
            declarator, scope = _DECLARATOR.search(plain), _SCOPE.search(plain)
            if scope and not (declarator and _RETURNS_TYPE.match(plain[: declarator.start()], scope.start())):
                if scope[1] != "enum":
                    name = "" if scope[1] == "namespace" else scope[2] or ""
                    yield from self._definitions(brace + 1, start - 1, (*scopes, name))
            elif declarator and declarator["name"] not in _NO_NAME and self._is_whole(brace, start - 1):
                name = "".join(declarator["name"].split())
                identifier = WORD.findall(f"_ {name}")[-1]
                if CAPITALS.fullmatch(name):
                    if self._holds_function(brace + 1, start - 1):  # The macro opens a namespace or a class.
                        continue
                    name += f"({self._code.head(brace).arguments or ''})"
                name = "::".join(filter(None, (*scopes, name)))
                yield Function(name, identifier, head, first, colon or brace, start)

    def _head(self, start: int, end: int) -> tuple[str, int, int]:
        """Read a declaration up to its `;` or body. Return its head, that place, and the initialisers'."""
        head, colon, is_value = "", 0, False
        while stop := _STOP.search(self._bare, start, end):
            at = stop.start()
            piece = self._bare[start:at]
            if not (colon or is_value):
                head += squeezed(f"<{piece}>")[1:-1]
                if _INITIALISERS.search(_DECORATION.sub("", head)) and (
                    sign := re.search(r"(?<!:):(?!:)", piece)
                ):
                    head, colon = head[: head.rindex(")") + 1], start + sign.start()
                is_value = len(head) > _LONGEST_HEAD or ("=" in piece and "=" in _plain(f"{head}()"))
            starts_member = colon and re.search(r"[\w>]\s*\Z", piece)
            if stop[0] == ";" or (stop[0] == "{" and not is_value and not starts_member):
                return head, at, colon
            head += "" if colon or is_value else "()"
            start = max(at, self._code.partner(at)) + 1
        return "", end, 0

    def _is_whole(self, opening: int, closing: int) -> bool:
        """Return whether these braces pair up, whichever arms of `#if` are compiled."""
        if "#" not in self._code.bare[opening:closing]:
            return True
        return all(
            opening < arm.start < arm.end < closing
            and self._bare.count("{", arm.body, arm.end) == self._bare.count("}", arm.body, arm.end)
            for arm in self._code.branches
            if opening < arm.start < closing or opening < arm.end < closing
        )

    def _holds_function(self, start: int, end: int) -> bool:
        while start < end:
            head, brace, _ = self._head(start, end)
            plain = _plain(head).strip()
            found = self._bare[brace : brace + 1] == "{" and _DECLARATOR.search(plain)
            if found and found.start() and found["name"] not in _NO_NAME:
                return True
            start = max(brace, self._code.partner(brace)) + 1
        return False


def _plain(head: str) -> str:
    """Drop attributes and template arguments from a head, and spell every operator as `operator`."""
    head = _OPERATOR.sub("operator", _DECORATION.sub(" ", head[:_LONGEST_HEAD]))
    while (shorter := _ANGLES.sub(" ", head)) != head:
        head = shorter
    return head
