"""A C++ test, assertion or row of parameters that was commented out."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kernelgate.disabled.markers.commented_code import (
    REGISTRATION,
    Commented,
    balanced,
    explanation,
    is_check,
    is_replaced,
    registered_test,
    restored,
    shows_usage,
    stands_alone,
    without_remarks,
)
from kernelgate.disabled.markers.cpp_code import CPP_FORM, ScannedCode, Subject, code_of, instantiation
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify_commented, reports_fault
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.cpp import ASSERTION, TEST_MACRO, test_name
from kernelgate.syntax.suffixes import CPP

_ROW = r"(?:[\w:]{1,40}+)?\{.{0,400}\},"
_START = (
    rf"[ \t]*+(?:(?P<test>{TEST_MACRO}) ?\(|(?P<check>{ASSERTION}) ?\(|(?P<row>{_ROW})"
    rf"|(?=\w++[<(])(?P<call>{REGISTRATION}|test(?:[A-Z]\w*+)?)(?:<.{{1,200}}>)?\()"
)
# In a test framework's own header, such comments show how to use it.
_DEFINES_THEM = re.compile(
    r"define (?:GTEST_TEST_|GMOCK_|INTERNAL_CATCH_|DOCTEST_TEST_CASE|TEST(?:_[FP])?\()"
)
_LINE = re.compile(f"//{_START}")
_IN_BLOCK = re.compile(
    rf"^(?:/\*)?[ \t]*+({TEST_MACRO}|{ASSERTION}) ?\(([^;{{]{{0,400}})\)\s*([;{{])", re.MULTILINE
)


def _find(source: ScannedFile) -> Iterator[Marker]:
    if _DEFINES_THEM.search(source.text):
        return
    code = code_of(source)
    covered = 0
    for start, end in code.comments:
        if not _EITHER.match(source.text, start):
            continue
        line = source.line_at(start)
        if line <= covered or source.text[source.offset(line) : start].strip():
            continue
        if source.text.startswith("/*", start):
            yield from _block(code, start, end)
        elif (match := _LINE.match(source.text, start)) and (found := _whole(code, match, line)):
            covered = found.end_line
            if not _is_example(source, match, found):
                yield _marker(code, match, found)


def _is_example(source: ScannedFile, match: re.Match[str], found: Commented) -> bool:
    """Return whether the code documents usage, as a test indented under prose does."""
    above = explanation(source, found.line, "//")
    shown = match["test"] and above.text and found.code.startswith("   ")
    return shows_usage(above) or bool(shown and not reports_fault(above.text, source))


def _whole(code: ScannedCode, match: re.Match[str], line: int) -> Commented | None:
    source = code.source
    inside = code.in_function(match.start())
    if match["test"]:
        is_statement = inside or match["test"].startswith("INSTANTIATE_")
        return balanced(source, line, "//", ("}", ";") if is_statement else ("}",))
    if match["call"]:
        return balanced(source, line, "//", (");",)) if inside or match["call"].isupper() else None
    if match["check"]:
        return balanced(source, line, "//", (");",)) if inside else None
    in_list = inside and code.bare[code.before(match.start()) - 1] in ",{"
    # A row that holds only names is a legend for the rows below it.
    has_values = re.search(r'(?<!\w)\d|"', match["row"]) or reports_fault(
        explanation(source, line, "//").text, source
    )
    return balanced(source, line, "//", (",",)) if in_list and has_values else None


def _marker(code: ScannedCode, match: re.Match[str], found: Commented) -> Marker:
    source = code.source
    above = explanation(source, found.line, "//")
    said = f"{above.text}\n{found.code.partition(chr(10))[0].partition('//')[2]}"
    if match["test"]:
        said += "\n" + " ".join(re.findall(r"(?m)^[\s/]*(?:See|TODO|FIXME|Issue|http).*", found.code))
    is_test = bool(match["test"]) and found.code.rstrip().endswith("}")
    name = test_name(found.code.partition("(")[2].partition("{")[0])
    subject = Subject(name, Scope.TEST) if is_test else code.subject(match.start())
    if (match["test"] or "").startswith("INSTANTIATE_"):
        _, prefix, suite, *_ = [*re.findall(r"\w+", found.code), "", ""]
        is_test, subject = True, instantiation(prefix, suite)
    safe = is_test or match["row"] or stands_alone(source, found, "//")
    classified = classify_commented(source, said)
    if (match["check"] or (match["test"] and not is_test)) and is_replaced(source, found, "//", said):
        classified = classified._replace(kind=Kind.INTENDED)
    if match["call"] and subject.scope is Scope.FILE:
        subject = (
            subject if code.in_function(match.start()) else Subject(registered_test(found.code), Scope.TEST)
        )
    what = "test" if is_test else "case" if match["row"] else "call" if match["call"] else "assertion"
    return code.marker(
        f"cpp-commented-{what}",
        (match.start(), source.offset(found.end_line + 1)),
        subject,
        classified,
        removal=restored(source, found, "//", above) if safe else (),
        part="" if is_test else without_remarks(found.code, "//"),
    )


def _block(code: ScannedCode, start: int, end: int) -> Iterator[Marker]:
    source, text = code.source, code.source.text[start:end]
    found = list(_IN_BLOCK.finditer(text))
    if not found or text.startswith(("/**", "/*!")):
        return
    tests = [match for match in found if match[3] == "{" and re.fullmatch(TEST_MACRO, match[1])]
    inside = code.in_function(start)
    said = f"{code.comment_above(start).text}\n{text[2 : found[0].start()]}"
    for match in tests or (found if inside else ()):
        yield code.marker(
            "cpp-commented-test" if tests else "cpp-commented-assertion",
            (start + match.start(1), start + match.end(2)),
            Subject(test_name(match[2]), Scope.TEST) if tests else code.subject(start),
            classify_commented(source, said),
            part="" if tests else text[match.start(1) : match.end()],
        )


_STILL_OPEN = r"[^*\n]{0,200}+(?:\*++(?!/)[^*\n]{0,200}+){0,8}+\n"
_EITHER = re.compile(
    rf"/(?:/{_START}|\*(?![*!])(?:{_STILL_OPEN}){{0,30}}?[ \t]*+(?:{TEST_MACRO}|{ASSERTION}) ?\()"
)

_FORM = replace(CPP_FORM, commented_out=True, presumed_harmless=is_check)
_FORMS = {f"cpp-commented-{what}": _FORM for what in ("test", "case", "assertion", "call")}
FINDER = Finder(_find, _FORMS, CPP, (), _EITHER, tests_only=True)
