"""An `add_test`, a project's wrapper for it, or a test's source file in a list, that was commented out."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kernelgate.disabled.markers.cmake_code import CMAKE_FORM, CMAKE_SUFFIXES, is_cmake
from kernelgate.disabled.markers.commented_code import Commented, balanced, explanation, restored, shows_usage
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify_commented
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Marker, Scope
from kernelgate.syntax.cmake import commands
from kernelgate.syntax.source import Comment, is_test_path

_START = (
    r"#[ \t#]{0,40}+(?:(?P<call>add_test ?|(?=\w{0,60}test)\w*add_\w*+|(?-i:\w{1,60}[_a-z][tT]est))\("
    r'|"?(?P<file>[\w./-]{1,200}\.(?:c|cc|cpp|cu|hip|cl|mlir|py))"?[ \t]*+(?:#|\r?$))'
)
_LINE = re.compile(rf"^[ \t]*+{_START}", re.IGNORECASE | re.MULTILINE)
_NAME = re.compile(r'\([\s#]*(?:NAME\s+)?"?([^\s")]+)')
_PLACEHOLDER = re.compile(r"<\w+>|\.\.\.|\[[A-Z_]+\b")
_DOCUMENTS_IT = re.compile(r"[\s#]*+(\w+)\(.*+\n(?:[ \t]*+#.*+\n){0,60}+\s*+(?i:function|macro) ?\(\1\b")


def _find(source: ScannedFile) -> Iterator[Marker]:
    for match in _LINE.finditer(source.text):
        line = source.line_at(match.start())
        above = explanation(source, line, "#")
        if match["file"]:
            found, name = Commented(line, line, source.line(line).partition("#")[2]), match["file"]
            if _lists_tests(source, match.start(), name):
                # In a list, a comment further up may be another entry's.
                own = above if above.lines or not found.code.partition("#")[2] else Comment()
                yield _marker(source, found, name, own, whole=True)
            continue
        whole = balanced(source, line, "#", (")",))
        found = whole or Commented(line, line, source.line(line))
        named = _NAME.search(found.code)
        documents = shows_usage(above) or _DOCUMENTS_IT.match(source.text, match.start())
        if not named or documents or _PLACEHOLDER.search(found.code):
            continue
        if not _is_replaced(source, found, named[1]):
            yield _marker(source, found, named[1], above, whole=bool(whole) and "##" not in match[0])


def _is_replaced(source: ScannedFile, found: Commented, test: str) -> bool:
    """Return whether the command just before or just after it adds a test of the same name."""
    start, end = source.offset(found.line), source.offset(found.end_line + 1)
    return any(
        command.name == "add_test"
        and test in [word.text for word in command.words if word.text != "NAME"][:1]
        and not source.text[min(command.end, end) : max(command.start, start)].strip()
        for command in commands(source)
    )


def _lists_tests(source: ScannedFile, offset: int, file: str) -> bool:
    return any(
        is_test_path(" ".join([file, command.name, *(word.text for word in command.words[:1])]))
        for command in commands(source)
        if command.start < offset < command.end
    )


def _marker(source: ScannedFile, found: Commented, test: str, above: Comment, *, whole: bool) -> Marker:
    remark = source.line(found.line).lstrip("# \t").partition("#")[2]
    kind, blockers, reason = classify_commented(source, f"{above.text}\n{remark}")
    return Marker(
        path=source.path,
        line=found.line,
        end_line=found.end_line,
        test=test,
        kind=kind,
        form="cmake-commented-test",
        scope=Scope.TEST,
        blockers=blockers,
        reason=reason,
        removal=restored(source, found, "#", above) if whole else (),
    )


FINDER = Finder(
    _find,
    {"cmake-commented-test": replace(CMAKE_FORM, commented_out=True)},
    CMAKE_SUFFIXES,
    (),
    re.compile(_START, re.IGNORECASE | re.MULTILINE),
    claims=is_cmake,
)
