"""A Python test, assertion or parameter that was commented out."""

import ast
import re
import textwrap
from bisect import bisect_left
from collections.abc import Iterator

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
    uncommented,
    without_remarks,
)
from kernelgate.disabled.markers.form import Finder, Form
from kernelgate.disabled.markers.kinds import classify_commented, reports_fault
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.python import comment_starts, parse_python
from kernelgate.syntax.source import is_test_path, squeezed

_START = (
    r"#[ \t]*+(?:def (?P<test>test\w*)\(|(?P<check>assert[ (]|(?:\w{1,20}[._]){0,3}assert\w+\()"
    rf"|(?P<call>(?:\w{{1,20}}\.)?{REGISTRATION})\("
    r"|(?P<row>(?:[(\[{'\"]|pytest\.param\().{0,300},[ \t]*+(?:#.*+)?\r?$))"
)
_LINE = re.compile(_START, re.MULTILINE)
_OPENS = re.compile(r"def |class |@")
_REACH = 400
_HOLDER = re.compile(r"( *)(?:async )?(?:def|class) (\w+)")


def _find(source: ScannedFile) -> Iterator[Marker]:
    holders = [(n, m) for n, line in enumerate(source.lines, 1) if (m := _HOLDER.match(line))]
    covered = 0
    for start in comment_starts(source.text):
        match = _LINE.match(source.text, start)
        if not match or (line := source.line_at(match.start())) <= covered:
            continue
        if source.line(line).lstrip().startswith("#") and (found := _whole(source, match, line)):
            covered = found.end_line
            if marker := _marker(source, match, found, holders):
                yield marker


def _whole(source: ScannedFile, match: re.Match[str], line: int) -> Commented | None:
    if match["test"]:
        return _function(source, line)
    found = balanced(source, line, "#")
    statement = _parsed(found.code) if found else None
    if match["check"]:
        # Prose can be valid Python too: "assert x is y".
        return found if statement and re.search(r"[=<>(.\[]", found.code if found else "") else None
    return found if statement and isinstance(statement, ast.Expr) else None


def _function(source: ScannedFile, line: int) -> Commented:
    head = uncommented(source, line, "#") or ""
    indent = " " * (len(head) - len(head.lstrip()) + 1)
    first = last = line
    while (uncommented(source, first - 1, "#") or "").lstrip().startswith("@"):
        first -= 1
    for number in range(line + 1, len(source.lines) + 1):
        row = uncommented(source, number, "#")
        if row and row.strip() and (row.startswith(indent) or row.lstrip().startswith(")")):
            last = number
        elif (source.line(number) if row is None else row).strip():
            break
    return Commented(
        first, last, "\n".join(uncommented(source, n, "#") or "" for n in range(first, last + 1))
    )


def _marker(
    source: ScannedFile, match: re.Match[str], found: Commented, holders: list[tuple[int, re.Match[str]]]
) -> Marker | None:
    above = explanation(source, found.line, "#")
    if shows_usage(above) or _is_under_main(source, found.line):
        return None
    said = f"{above.text}\n{found.code.partition(chr(10))[0].partition('#')[2]}"
    indent = len(source.line(found.line)) - len(source.line(found.line).lstrip())
    index = bisect_left(holders, found.line, key=lambda holder: holder[0])
    in_decorator = bool(match["row"]) and _in_decorator(source, found.line)
    if in_decorator and index < len(holders):
        index, indent = index + 1, len(holders[index][1][1]) + 1
    names = _names_around(holders[max(0, index - 500) : index], indent)
    what = str(match.lastgroup)
    # Inside a test, a call of another is one of its checks.
    is_test = what == "test" or (what == "call" and not any(name.startswith("test") for name in names))
    if what == "call" and not is_test_path(source.path):
        return None
    if is_test:
        names = [*names, match["test"]] if what == "test" else [registered_test(found.code)]
    elif not (in_decorator or reports_fault(said, source) if match["row"] else names):
        return None
    kind, blockers, reason = classify_commented(source, said)
    if what == "check" and is_replaced(source, found, "#", said):
        kind = Kind.INTENDED
    safe = _fits(source, found) and (what in ("test", "row") or stands_alone(source, found, "#"))
    return Marker(
        path=source.path,
        line=found.line,
        end_line=found.end_line,
        test="::".join(names) or source.path,
        kind=kind,
        form=_NAMES[what],
        scope=Scope.TEST if is_test else Scope.CHECK,
        blockers=blockers,
        reason=reason,
        removal=restored(source, found, "#", above) if safe else (),
        subject="" if match["test"] else squeezed(without_remarks(found.code, "#"))[:200],
    )


def _is_under_main(source: ScannedFile, line: int) -> bool:
    """Return whether a line is in a script's `__main__` block, which no test tool runs."""
    margin = (source.line(number) for number in range(line, max(0, line - _REACH), -1))
    opener = next((text for text in margin if text[:1].isalpha()), "")
    return opener.startswith("if __name__") and source.line(line).startswith((" ", "\t"))


def _names_around(holders: list[tuple[int, re.Match[str]]], indent: int) -> list[str]:
    names: list[str] = []
    for _, holder in reversed(holders):
        if len(holder[1]) < indent:
            # Whatever is defined inside a function is part of that function.
            names = [holder[2], *(names if "class " in holder[0] else ())]
            indent = len(holder[1])
    return names


def _in_decorator(source: ScannedFile, line: int) -> bool:
    for number in range(line - 1, max(0, line - 200), -1):
        text = source.line(number).lstrip()
        if text.startswith(("@", "def ", "class ")):
            return text.startswith("@")
    return False


def _fits(source: ScannedFile, found: Commented) -> bool:
    """Return whether the code is valid where it stands. Only the top-level block around it is parsed."""
    above = range(found.line, max(0, found.line - _REACH), -1)
    below = range(found.end_line + 1, found.end_line + _REACH)
    first = next((n for n in above if n == 1 or _OPENS.match(source.line(n))), None)
    if first is None:
        return False
    last = next((n for n in below if n > len(source.lines) or _HOLDER.match(source.line(n))), None)
    if last is None:
        return False
    space = " ?" if found.code.startswith(" ") else ""
    rows = [
        re.sub(f"#{space}", "", source.line(number), count=1)
        if found.line <= number <= found.end_line
        else source.line(number)
        for number in range(first, last + 1)
    ]
    if following := _HOLDER.match(rows[-1]):
        rows[-1] = f"{following[1]}def following(): pass"
    return _parsed("\n".join(rows)) is not None


def _parsed(code: str) -> ast.stmt | None:
    module = parse_python(textwrap.dedent(code))
    return module.body[0] if module and module.body else None


_NAMES = {
    "test": "python-commented-test",
    "call": "python-commented-call",
    "check": "python-commented-assertion",
    "row": "python-commented-case",
}
_FORMS = dict.fromkeys(_NAMES.values(), Form(commented_out=True, presumed_harmless=is_check))
FINDER = Finder(_find, _FORMS, (".py",), (), _LINE, tests_only=True)
