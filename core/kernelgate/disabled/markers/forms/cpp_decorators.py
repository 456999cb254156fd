"""Decorators that switch off a test or a suite: doctest's `skip()`, Boost.Test's `disabled()`, and kin."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cpp_code import CPP_FORM, ScannedCode, Subject, code_of
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify, own_comment
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Edit, Kind, Marker, Scope
from kernelgate.syntax.cpp import TEST_MACRO, DefinedTest, defined_tests
from kernelgate.syntax.source import in_order, squeezed
from kernelgate.syntax.suffixes import CPP

_HEAD = re.compile(rf"({TEST_MACRO}|SCENARIO)\s*\(")
_DECORATOR = re.compile(
    r"\*\s{0,80}+(?:\w{0,30}+::){0,4}+(?:(skip|disabled|may_fail|should_fail|expected_failures|precondition)"
    r"|enable_if\s*<(?P<enabled>[^;]{1,200}?)>)\s*\("
)
_DESCRIPTION = re.compile(r'\bdescription\s*\(\s*"((?:[^"\\]|\\.)*+)"')
_SUITE = re.compile(r"\b\w*TEST_SUITE(_END)?\w*\s*\(")
_STANDS_ALONE = "BOOST_TEST_DECORATOR"


def _find(source: ScannedFile) -> Iterator[Marker]:
    code = code_of(source)
    tests = defined_tests(source.content)
    for head in code.matches(_HEAD, "TEST", "SCENARIO"):
        closing = code.partner(head.end() - 1)
        # In a function, `BOOST_TEST(*skip())` is an assertion.
        if code.in_function(head.start()) and not _in_suite(code, head.start()):
            continue
        for decorator in _DECORATOR.finditer(code.bare, head.end(), closing):
            if marker := _marker(code, head, decorator, tests):
                yield marker


def _in_suite(code: ScannedCode, offset: int) -> bool:
    return "TEST_SUITE" in code.head(next(code.blocks(offset))).name


def _marker(
    code: ScannedCode, head: re.Match[str], decorator: re.Match[str], tests: list[DefinedTest]
) -> Marker | None:
    source = code.source
    closing, end = code.partner(head.end() - 1), code.partner(decorator.end() - 1) + 1
    condition = _condition(decorator, squeezed(code.uncommented(decorator.end(), end - 1)))
    if condition is None:
        return None
    comment = own_comment(code.comment_above(head.start()), source)
    described = _DESCRIPTION.findall(source.text, head.end(), closing)
    said = " ".join([*described, code.comments_in(head.start(), code.line_end(closing))])
    fails = "fail" in (decorator[1] or "")
    classified = classify(
        source,
        Kind.DISABLED if fails else Kind.GUARD,
        said=said,
        nearby=comment.text,
        condition=condition,
        certain=not condition,
        expects_failure=fails,
    )
    return code.marker(
        "cpp-decorator",
        (head.start(), closing + 1),
        _subject(code, head, tests),
        classified,
        condition=condition,
        removal=in_order(*source.without_lines(comment.lines), _without(code, head, decorator.start(), end)),
    )


def _condition(decorator: re.Match[str], argument: str) -> str | None:
    """Return when a decorator holds: empty for always, None for never."""
    if enabled := decorator["enabled"]:
        argument = {"true": "false", "false": "true"}.get(squeezed(enabled), f"!({squeezed(enabled)})")
    elif decorator[1] == "precondition":
        return f"!({argument})"
    if argument in ("false", "0"):
        return None
    return "" if argument in ("true", "1") or decorator[1] == "expected_failures" else argument


def _subject(code: ScannedCode, head: re.Match[str], tests: list[DefinedTest]) -> Subject:
    """Return the test that a head defines or stands before, or the tests of its suite."""
    if head[1] == _STANDS_ALONE:
        head = _HEAD.search(code.bare, code.partner(head.end() - 1)) or head
    first = code.source.line_at(head.start())
    last = code.source.line_at(_suite_end(code, head)) if "TEST_SUITE" in head[1] else first
    names = tuple("/".join(filter(None, (t.suite, t.case))) for t in tests if first <= t.line <= last)
    if not names:
        written = code.source.text[head.end() : code.partner(head.end() - 1)]
        return Subject(re.split(r"[,*]", written)[0].strip('" \n'), Scope.TEST)
    return Subject(names[0], Scope.TEST, names if len(names) > 1 else ())


def _suite_end(code: ScannedCode, head: re.Match[str]) -> int:
    after = code.partner(head.end() - 1) + 1
    if brace := re.match(r"\s*\{", code.bare[after : after + 200]):
        return code.partner(after + brace.end() - 1)
    depth = 1
    for edge in _SUITE.finditer(code.bare, after):
        depth += -1 if edge[1] else 1
        if not depth:
            return edge.start()
    return len(code.bare)


def _without(code: ScannedCode, head: re.Match[str], start: int, end: int) -> Edit:
    """Return the edit that removes a decorator, with the comma or the macro that only it needs."""
    closing = code.partner(head.end() - 1)
    while code.source.text[start - 1] in " \t":
        start -= 1
    if head[1].startswith("BOOST_") and not code.bare[end:closing].strip():
        before = code.before(start) - 1
        if code.bare[before] == ",":
            start = before
        elif head[1] == _STANDS_ALONE and before == head.end() - 1:
            start, end = head.start(), closing + 1
    return code.source.edit(start, end)


FINDER = Finder(_find, {"cpp-decorator": CPP_FORM}, CPP, (), _DECORATOR, tests_only=True)
