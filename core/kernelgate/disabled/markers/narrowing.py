"""Conditions that are feature expressions: where one holds, and how to make it hold in fewer places."""

import ast
import codecs
import json
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

from kernelgate.features import satisfies
from kernelgate.model.markers import Edit, Marker

Features = Sequence[str]
"""Of one device in one variant, the most telling first."""

_LIT_FORMS = ("lit-xfail", "lit-unsupported")
_PYTEST_FORM = "pytest-mark-disabled"
_EVERYWHERE = ("", "*", "true")
_WORD = re.compile(r"[-+=._a-zA-Z0-9]+")
_DIRECTIVE = re.compile(rb"(?:XFAIL|UNSUPPORTED):[ \t]*([^\\]*?)[ \t]*(?:\*/|-->)?\s*")
_AS_ASCII = bytes(range(128)) + b"_" * 128


def applies_with(marker: Marker, features: Iterable[str]) -> bool | None:
    """None when the condition is no feature expression, so that only a run can tell."""
    if marker.form not in (*_LIT_FORMS, _PYTEST_FORM):
        return None
    present = set(features)
    try:
        return any(_holds(term, present) for term in _alternatives(marker.condition))
    except ValueError:
        return None


def narrower_condition(
    marker: Marker, passing: Sequence[Features], failing: Sequence[Features]
) -> str | None:
    """A condition that holds on no passing device, on every failing one, and nowhere new.

    Alternatives that no passing device meets are kept, since nothing was shown about them. Empty when none is
    left; None when features do not tell the devices apart.
    """
    if not all(applies_with(marker, features) for features in (*passing, *failing)):
        return None
    terms = []
    for term in _alternatives(marker.condition):
        good, bad = ([f for f in devices if _holds(term, f)] for devices in (passing, failing))
        if not good:
            terms.append(term)
            continue
        tests = [_tell_apart(features, good) for features in bad]
        if None in tests:
            return None
        terms += [f"{test}" if term in _EVERYWHERE else f"{term} && {test}" for test in tests]
    return " || ".join(dict.fromkeys(terms))


def narrowing_edits(marker: Marker, content: bytes, condition: str) -> tuple[Edit, ...]:
    """Rewrites the marker's condition. Empty when it is not written in a way that allows this."""
    lines = content.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, lines))]
    if marker.form == _PYTEST_FORM:
        return _pytest_edits(marker, content, starts, condition)
    if marker.form not in _LIT_FORMS:
        return ()
    line = lines[marker.line - 1]
    keyword = re.search(rb"XFAIL:|UNSUPPORTED:", line)
    found = keyword and _DIRECTIVE.fullmatch(line, keyword.start())
    start = starts[marker.line - 1]
    return (Edit(start + found.start(1), start + found.end(1), condition),) if found else ()


def _pytest_edits(marker: Marker, content: bytes, starts: list[int], condition: str) -> tuple[Edit, ...]:
    # With one ASCII character for each byte, the parser's columns are offsets in any encoding.
    source = content.removeprefix(codecs.BOM_UTF8)
    starts = [len(content) - len(source), *starts[1:]]
    try:
        module = ast.parse(source.translate(_AS_ASCII).decode())
    except (SyntaxError, ValueError):
        return ()
    calls = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.Call)
        and marker.line <= node.lineno <= marker.end_line
        and ast.unparse(node.func).endswith("mark.disabled")
    ]
    if len(calls) != 1 or calls[0].args or not calls[0].keywords:
        return ()
    text = json.dumps(condition)
    for keyword in calls[0].keywords:
        value = keyword.value
        if keyword.arg == "on" and value.end_lineno and value.end_col_offset:
            start = starts[value.lineno - 1] + value.col_offset
            return (Edit(start, starts[value.end_lineno - 1] + value.end_col_offset, text),)
    first = calls[0].keywords[0]
    start = starts[first.lineno - 1] + first.col_offset
    return (Edit(start, start, f"on={text}, "),)


def _holds(term: str, features: Iterable[str]) -> bool:
    return term in _EVERYWHERE or satisfies(features, term)


def _alternatives(condition: str) -> list[str]:
    """Split at each `,` or `||` outside brackets."""
    terms = [""]
    depth = 0
    for piece in re.split(r"(\{\{.*?\}\}|\|\||[(),])", condition):
        depth += (piece == "(") - (piece == ")")
        if depth == 0 and piece in (",", "||"):
            terms.append("")
        else:
            terms[-1] += piece
    return [term.strip() for term in terms if term.strip()] or [""]


def _tell_apart(failing: Features, passing: Sequence[Features]) -> str | None:
    """A conjunction that holds on `failing` and on none of `passing`."""
    literals = []
    while passing:
        absent = (f"!{feature}" for features in passing for feature in features if feature not in failing)
        choices = [c for c in (*failing, *absent) if _WORD.fullmatch(c.removeprefix("!"))]
        left = {
            choice: [features for features in passing if satisfies(features, choice)] for choice in choices
        }
        best = min(left, key=lambda choice: len(left[choice]), default=None)
        if best is None or len(left[best]) == len(passing):
            return None
        literals.append(best)
        passing = left[best]
    return " && ".join(literals)
