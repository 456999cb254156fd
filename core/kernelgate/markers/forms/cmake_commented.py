"""An `add_test`, or a project's wrapper for it, that was commented out."""

import re
from collections.abc import Iterator

from kernelgate.markers.cmake_syntax import CMAKE_SUFFIXES, is_cmake
from kernelgate.markers.commented_code import Commented, balanced, explanation, restored, shows_usage
from kernelgate.markers.form import Form
from kernelgate.markers.kinds import judge
from kernelgate.markers.model import Kind, Marker, Scope
from kernelgate.markers.source import Source

_START = r"#[ \t#]{0,40}(\w{0,30}add_\w{0,30}test\w{0,30}) ?\("
_LINE = re.compile(rf"^[ \t]*{_START}", re.IGNORECASE | re.MULTILINE)
_NAME = re.compile(r'\([\s#]*(?:NAME\s+)?"?([^\s")]+)')
_PLACEHOLDER = re.compile(r"<\w+>|\.\.\.|\[[A-Z_]+\b")


def _find(source: Source) -> Iterator[Marker]:
    for match in _LINE.finditer(source.text):
        line = source.line_at(match.start())
        whole = balanced(source, line, "#", (")",))
        found = whole or Commented(line, line, source.line(line))
        above = explanation(source, line, "#")
        name = _NAME.search(found.code)
        if not name or shows_usage(above) or _PLACEHOLDER.search(found.code):
            continue
        kind, blockers, reason = judge(source, Kind.DISABLED, said=above.text, certain=True)
        yield Marker(
            path=source.path,
            line=line,
            end_line=found.end_line,
            test=name[1],
            kind=kind,
            form="cmake-commented-test",
            scope=Scope.TEST,
            blockers=blockers,
            reason=reason,
            removal=restored(source, found, "#", above) if whole and "##" not in match[0] else (),
        )


FORM = Form(_find, CMAKE_SUFFIXES, (), re.compile(_START, re.IGNORECASE), claims=is_cmake)
