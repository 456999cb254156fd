"""A reader of C and C++: comments, brackets, `#if` arms and test definitions.

tree-sitter-cpp 0.23 does not fit test code, which is full of macros: on ROCm/hip-tests it reported syntax
errors in 1,080 of 1,218 files, and parsing took 2.6 times as long as this reader.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kernelgate.syntax.source import Comment, SourceFile, squeezed

TEST_MACRO = r"(?:[A-Z][A-Z0-9_]{0,40}_)?TEST(?:_[A-Z_]{1,30})?"
ASSERTION = (
    r"(?:[A-Z][A-Z0-9]{0,12}_){0,2}(?:ASSERT|EXPECT|CHECK|REQUIRE|VERIFY)\w{0,40}"
    r"|(?:static_)?assert|verify\w{0,40}"
)
STRING_LITERALS = re.compile(r'(?:"(?:[^"\\\n]|\\.)*+"\s*)+')

_NOT_CODE = re.compile(
    r"""/(?:/(?:.*\\\n)*+.*|\*[\s\S]*?(?:\*/|\Z))
    |"(?:(?<=R")([^\s(]{0,16})\([\s\S]*?(?:\)\1"|\Z)|(?:[^"\\\n]|\\[\s\S])*+"?)
    |'(?:(?<![0-9a-fA-F]')|(?<=\bu8')|(?<=\bcase'))(?:[^'\\\n]|\\.){1,8}'
    |\#[ \t]*(?:define|error|warning|pragma|include)\b(?:.*\\\n)*+.*""",
    re.VERBOSE,
)
_CONDITIONAL = re.compile(r"\n[ \t]*#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b((?:.*\\\n)*+.*)")
_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*+)"(\s*+(?="))?')
_NAME_BEFORE = re.compile(r"[\w:~]*")
_SCOPE = re.compile(r"\b(?:namespace|struct|class|extern)\b[^;{}()=]*+\Z")
_QUALIFIERS = ("override", "const", "final", "noexcept")
_DEFINITION = re.compile(r"([A-Z0-9_]+)\s*\(")
_GROUP = re.compile(r"\s*(\(\s*\{|[({])")
_DEPTH = 20


class Head(NamedTuple):
    """What comes before a block or a statement: `if (x)`, `else`, `TEST(A, B)`, `SetUp()`."""

    name: str
    start: int
    arguments: str | None
    """None where there are no brackets."""


class Branch(NamedTuple):
    """One arm of a preprocessor conditional, from its directive to the next."""

    condition: str
    start: int
    body: int
    end: int
    closer: str


class DefinedTest(NamedTuple):
    macro: str
    suite: str
    """GoogleTest's suite, or the Boost.Test suites around it joined by `/`; otherwise empty."""
    case: str
    """As written, but for `DISABLED_`. Catch2 and doctest list a `SCENARIO` with `Scenario: ` before it."""
    line: int
    end_line: int


def defined_tests(content: bytes) -> list[DefinedTest]:
    """List a file's GoogleTest, Catch2, doctest and Boost.Test definitions, in every arm of every `#if`."""
    code = Code(SourceFile("", content))
    tests = []
    boost_suites: list[str] = []
    for call in code.matches(_DEFINITION, "TEST", "SCENARIO"):
        macro, end = call[1], code.partner(call.end() - 1) + 1
        # A wrapper takes the name and the body in brackets of their own: `WRAPPER(on)("name")({ ... })`.
        while (group := _GROUP.match(code.bare, end)) and group[1] == "(":
            end = code.partner(group.start(1)) + 1
        names = [
            word.strip().removeprefix("DISABLED_") for word in code.bare[call.end() : end - 1].split(",")
        ]
        if macro in ("BOOST_AUTO_TEST_SUITE", "BOOST_FIXTURE_TEST_SUITE"):
            boost_suites.append(names[0])
        elif macro == "BOOST_AUTO_TEST_SUITE_END":
            del boost_suites[-1:]
        elif group and "TEST_SUITE" not in macro:
            if macro.startswith("BOOST_"):
                suite, case = "/".join(boost_suites), names[:2][-1] if macro.endswith("_F") else names[0]
            elif quoted := first_string(code.uncommented(call.end(), end)):
                suite, case = "", quoted
            else:
                suite, case = ("", names[0]) if len(names) == 1 or "TEST_CASE" in macro else names[:2]
            first, last = map(code.source.line_at, (call.start(), code.partner(group.start(1))))
            tests.append(DefinedTest(macro, suite, case, first, last))
    return tests


def strings_in(text: str) -> str:
    """Return the text of the string literals, with adjacent ones joined as the compiler joins them."""
    pieces = (match[1] + ("" if match[2] is not None else " ") for match in _STRING.finditer(text))
    return "".join(pieces).replace("\\n", " ")


class Code:
    """A C++ file. `bare` is its text with comments, strings and `#define`s blanked, at the same offsets."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.comments: list[tuple[int, int]] = []
        self._heads: dict[int, Head] = {}
        self.bare = _NOT_CODE.sub(self._blanked, source.text)

    def _blanked(self, match: re.Match[str]) -> str:
        text = match[0]
        if text[0] == "/":
            self.comments.append(match.span())
        return re.sub(r".", " ", text) if "\n" in text else " " * len(text)

    @cached_property
    def _brackets(self) -> tuple[dict[int, int], list[int], list[int]]:
        """Return each bracket's partner, each brace's offset, and the brace that is open after each."""
        partner, offsets, open_after = {}, [], []
        parentheses: list[int] = []
        braces = [-1]
        for match in re.finditer(r"[(){}]", self.bare):
            sign, at = match[0], match.start()
            stack = parentheses if sign in "()" else braces
            if sign in "({":
                stack.append(at)
            elif stack and stack[-1] >= 0:
                partner[at] = stack.pop()
                partner[partner[at]] = at
            if stack is braces:
                offsets.append(at)
                open_after.append(braces[-1])
        return partner, offsets, open_after

    def partner(self, bracket: int) -> int:
        return self._brackets[0].get(bracket, bracket)

    def blocks(self, offset: int) -> Iterator[int]:
        """Yield the opening braces around an offset, innermost first."""
        _, offsets, open_after = self._brackets
        for _ in range(_DEPTH):
            index = bisect_left(offsets, offset)
            if not index or (offset := open_after[index - 1]) < 0:
                return
            yield offset

    def matches(self, pattern: re.Pattern[str], *fragments: str) -> Iterator[re.Match[str]]:
        """Match a pattern at each name that holds one of the fragments. Much faster than `finditer`."""
        ends = (match.start() for part in fragments for match in re.finditer(re.escape(part), self.bare))
        starts = sorted({end - len(self._name_before(end).rpartition(":")[2]) for end in ends})
        return filter(None, (pattern.match(self.bare, start) for start in starts))

    def qualified(self, start: int) -> int:
        """Return where a name begins, counting its namespace."""
        return start - len(self._name_before(start))

    def in_function(self, offset: int) -> bool:
        block = next(self.blocks(offset), None)
        return block is not None and not _SCOPE.search(self.bare, max(0, block - 400), block)

    def _name_before(self, end: int) -> str:
        word = _NAME_BEFORE.match(self.bare[max(0, end - 120) : end][::-1])
        return word[0][::-1] if word else ""

    def before(self, offset: int) -> int:
        """Return the end of the code that precedes an offset."""
        near = self.bare[max(0, offset - 40) : offset]
        start = max(0, offset - (40 if near.strip() else 4000))
        return start + len(self.bare[start:offset].rstrip())

    def head(self, offset: int) -> Head:
        if offset not in self._heads:
            self._heads[offset] = self._read_head(offset)
        return self._heads[offset]

    def _read_head(self, offset: int) -> Head:
        end = self.before(offset)
        arguments = ""
        for _ in range(4):
            if self.bare[end - 1 : end] == ")" and not arguments:
                opening = self.partner(end - 1)
                arguments = self.uncommented(opening + 1, min(end - 1, opening + 2000)) or " "
                end = self.before(opening)
            name = self._name_before(end)
            if name not in (*_QUALIFIERS, "constexpr"):
                break
            end = self.before(end - len(name))
        return Head(name, end - len(name), squeezed(arguments) if arguments else None)

    def _comment_spans(self, start: int, end: int) -> list[tuple[int, int]]:
        return self.comments[bisect_left(self.comments, (start, 0)) : bisect_left(self.comments, (end, 0))]

    def uncommented(self, start: int, end: int) -> str:
        edges = [start, *(edge for span in self._comment_spans(start, end) for edge in span), end]
        return " ".join(self.source.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))

    def comments_in(self, start: int, end: int) -> str:
        spans = self._comment_spans(start, end)[:40]
        return " ".join(self.source.text[first:last].strip("/* ") for first, last in spans)

    def comment_above(self, offset: int) -> Comment:
        source, line = self.source, self.source.line_at(offset)
        if self.bare[source.offset(line) : offset].strip():
            return Comment()
        index = bisect_left(self.comments, (source.offset(line), 0))
        if index and source.line(line - 1).rstrip().endswith("*/"):
            start, end = self.comments[index - 1]
            first = source.line_at(start)
            if not self.bare[source.offset(first) : source.offset(line)].strip():
                text = re.sub(r"(?m)^[ \t/*]+|\*/", "", source.text[start:end])
                return Comment(squeezed(text), tuple(range(first, line)))
        return source.comment_above(line, "//")

    def line_end(self, offset: int) -> int:
        return self.source.offset(self.source.line_at(offset) + 1)

    @cached_property
    def branches(self) -> list[Branch]:
        found = []
        opened: list[tuple[str, int, int]] = []
        for match in _CONDITIONAL.finditer("\n" + self.bare):
            word, test = match[1], squeezed(match[2].replace("\\", ""))
            earlier = ""
            if not word.startswith("if"):
                if not opened:
                    continue
                earlier, start, body = opened.pop()
                found.append(Branch(earlier, start, body, match.start(), word))
            spelt = {
                "ifdef": f"defined({test})",
                "ifndef": f"!defined({test})",
                "else": f"!({earlier[:200]})",
            }
            if word != "endif":
                opened.append((spelt.get(word, test), match.start(), match.end()))
        return sorted(found, key=lambda branch: branch.start)

    def branches_around(self, offset: int) -> list[Branch]:
        """Return the `#if` arms around an offset, innermost first and without include guards."""
        index = bisect_right(self.branches, offset, key=lambda branch: branch.start)
        around = [branch for branch in self.branches[max(0, index - 100) : index] if offset < branch.end]
        return [
            b for b in reversed(around) if not re.search(r"(?:_H|_HPP|GUARD\w*|INCLUDED)_*\)$", b.condition)
        ]


def test_name(arguments: str) -> str:
    """Return `Suite.Case` from GoogleTest's arguments, or the quoted name from Catch2's."""
    words = [argument.strip(" \n/)") for argument in arguments.split(",")[:2]]
    return first_string(arguments) or ".".join(word.removeprefix("DISABLED_") for word in words)


def first_string(text: str) -> str:
    literals = STRING_LITERALS.search(text)
    return strings_in(literals[0]).strip() if literals else ""
