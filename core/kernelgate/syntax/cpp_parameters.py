"""The values and types over which C++ tests are instantiated."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kernelgate.syntax.cpp import Code

_INSTANTIATION = re.compile(r"(INSTANTIATE_\w*TEST_\w+|TYPED_TEST_(?:SUITE|CASE))\s*\(")
_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"|\w[\w.]*')
_DECLARED = re.compile(r"\b(\w++)\s*+(?:\[\w*+\]\s*+)?(?:=(?!=)|(?:\(\s*+\)\s*+)?(?=\{))")
_TYPEDEF = re.compile(r"\btypedef\b([^;]{1,4000}?)\b(\w++)\s*+;")
_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_LONGEST = 20_000


class Instantiation(NamedTuple):
    prefix: str
    """Empty for `TYPED_TEST_SUITE`."""
    suite: str
    tokens: Counter[str]


def instantiations(code: Code) -> Iterator[Instantiation]:
    """Yield GoogleTest's instantiations, in every arm of every `#if`."""
    for call in code.matches(_INSTANTIATION, "TEST_"):
        words = _TOKEN.findall(_text(code, call.end(), code.partner(call.end() - 1)))
        words = words if call[1].startswith("INSTANTIATE") else ["", *words]
        if len(words) > 1:
            prefix, suite = (word.removeprefix("DISABLED_") for word in words[:2])
            yield Instantiation(prefix, suite, Counter(words[2:]))


def macro_arguments(code: Code, line: int) -> Counter[str]:
    """Return the tokens in the brackets of the test macro on a line."""
    opening = code.bare.find("(", code.source.offset(line))
    return Counter(_TOKEN.findall(_text(code, opening, code.partner(opening))))


def declared_values(code: Code) -> dict[str, Counter[str]]:
    """Map each list, type alias and function without arguments to the tokens that define it."""
    spans = {match[2]: match.span(1) for match in _TYPEDEF.finditer(code.bare)}
    for match in _DECLARED.finditer(code.bare):
        start = match.end()
        if not code.in_function(match.start()):
            end = code.partner(start) if code.bare[start : start + 1] == "{" else code.bare.find(";", start)
            spans[match[1]] = start, min(end, start + _LONGEST)
    texts = {name: _text(code, *span) for name, span in spans.items()}
    # A lone constant is more often a switch than a parameter.
    return {name: Counter(_TOKEN.findall(text)) for name, text in texts.items() if re.search("[,<{(]", text)}


def _text(code: Code, start: int, end: int) -> str:
    return _DIRECTIVE.sub("", code.uncommented(start, max(start, end)))
