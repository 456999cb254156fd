"""Decide whether a marker is what switched a test off in a job."""

import re
from collections.abc import Collection
from typing import NamedTuple

from kernelgate.model.markers import Kind, Marker

_OTHER_SYSTEMS = {"win", "win32", "win64", "windows", "nt", "msvc", "mingw", "cygwin", "msc"}
_OTHER_SYSTEMS |= {"apple", "darwin", "mac", "macos", "osx", "ios", "android", "freebsd", "emscripten"}
_THIS_SYSTEM = {"linux", "unix", "posix"}
_OPERATOR = re.compile(r"[()[\]]|\|\||&&|,|\b(?:or|and)\b")
_NEGATION = re.compile(r"not\b|!")
_INVERTED = re.compile(r"!=|(?<![a-z])(?:not|only|unless|requires?|needs?)(?![a-z])")
_REPEAT_THEIR_REASON = ("pytest-", "unittest-")
_NAME_THEIR_CONDITION = ("lit-requires", "lit-unsupported", "pytest-importorskip")
_FILLER = {"pytest", "mark", "skip", "skipif", "xfail", "if", "unless", "only", "on", "no", "not", "with"}
_FILLER |= {"need", "needs", "require", "requires", "without", "has"}
_LONGEST = 400


class Evidence(NamedTuple):
    """What is known of a test that is off in one job."""

    reason: str
    """Why it is off, in the test tool's words."""
    features: Collection[str]


def holds(marker: Marker, evidence: Evidence) -> bool:
    """Return whether a marker's condition holds in a job, by the tool's word or the device's features."""
    if not marker.condition:
        return True
    said, own = _words(evidence.reason), _words(marker.reason)
    if said and marker.form in _NAME_THEIR_CONDITION:
        return any(term and term <= said for term in map(_words, marker.condition.split(",")))
    if said and own and marker.form.startswith(_REPEAT_THEIR_REASON):
        return said <= own or own <= said
    value = None if marker.form == "lit-requires" else evaluate(marker.condition, evidence.features)
    if value is not None:
        return value
    if marker.form == "python-alias":  # Its reason is written elsewhere, so its name has to do.
        return bool(said & (own - _FILLER))
    return bool(own) and own <= said


def is_guard(marker: Marker) -> bool:
    """Return whether a marker is meant to let its test run wherever something is available."""
    return marker.kind is Kind.GUARD and bool(marker.condition)


def evaluate(condition: str, features: Collection[str]) -> bool | None:
    """Evaluate a condition in Python, CMake, C or lit on a Linux runner. Return None if that takes more."""
    text = condition.lower().strip()
    if len(text) > _LONGEST:
        return None
    for operators, decisive in ((("or", "||", ","), True), (("and", "&&"), False)):
        if len(terms := _split(text, operators)) > 1:
            values = {evaluate(term, features) for term in terms}
            return decisive if decisive in values else None if None in values else not decisive
    if negation := _NEGATION.match(text):
        value = evaluate(text[negation.end() :], features)
        return None if value is None else not value
    if text.startswith("(") and text.endswith(")"):
        return evaluate(text[1:-1], features)
    if text in features or text in ("true", "1", "on"):
        return True
    if systems := _words(text) & (_THIS_SYSTEM | _OTHER_SYSTEMS):
        return bool(systems & {*_THIS_SYSTEM, *features}) != bool(_INVERTED.search(text))
    return None


def _split(text: str, operators: tuple[str, ...]) -> list[str]:
    """Split a condition at the operators that are outside all brackets."""
    terms, start, depth = [], 0, 0
    for found in _OPERATOR.finditer(text):
        depth += (found[0] in "([") - (found[0] in ")]")
        if not depth and found[0] in operators:
            terms.append(text[start : found.start()])
            start = found.end()
    return [*terms, text[start:]]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
