"""A test that prints that it is skipped, and returns."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cpp_exits import read_exit, statement_end
from kernelgate.disabled.markers.form import C_FAMILY, Form
from kernelgate.disabled.markers.kinds import judge
from kernelgate.model.markers import Kind, Marker
from kernelgate.syntax.cpp import code_of, strings_in
from kernelgate.syntax.source import SourceFile

_PRINT = re.compile(r"(?:cout|cerr)\s*<<|(?:f?printf|puts)\s*\(")
_SKIP_MESSAGE = re.compile(r'(?:kip|KIP|isabled)[^"\n(]{0,200}+["(][^;]{0,400}+;\s*(?:return|exit)')
_SAYS_SO = re.compile(r"\bskip|\bdisabled\b", re.IGNORECASE)
_LEAVES = re.compile(
    r"\s*(?:return(?:\s+(?:0|77|EXIT_SUCCESS|true))?|exit\s*\(\s*(?:0|77|EXIT_SUCCESS)\s*\))\s*;"
)


def _find(source: SourceFile) -> Iterator[Marker]:
    if not _SKIP_MESSAGE.search(source.text):
        return
    code = code_of(source)
    for name in code.words("cout", "cerr", "printf", "puts"):
        if not _PRINT.match(code.bare, name):
            continue
        start, end = code.qualified(name), statement_end(code, name)
        leaves = _LEAVES.match(code.bare, end)
        if not leaves or not _SAYS_SO.search(strings_in(source.text[start:end])):
            continue
        condition, said, nearby, removal = read_exit(code, start, leaves.end())
        if any("WORKAROUND_" in branch.condition for branch in code.branches_around(start)):
            continue
        default = Kind.GUARD if condition else Kind.DISABLED
        yield code.marker(
            "cpp-early-return",
            (start, leaves.end()),
            code.subject(start),
            judge(source, default, said=said, nearby=nearby, condition=condition),
            condition=condition,
            removal=removal,
        )


FORM = Form(_find, C_FAMILY, ("kip", "SKIP", "isabled"), tests_only=True)
