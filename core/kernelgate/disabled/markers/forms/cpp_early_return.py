"""A test that prints that it is skipped, and returns."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cpp_code import CPP_FORM, code_of
from kernelgate.disabled.markers.cpp_exits import read_exit, statement_end
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker
from kernelgate.syntax.cpp import strings_in
from kernelgate.syntax.suffixes import CPP

_PRINT = re.compile(r"(?:cout|cerr)\s*<<|(?:f?printf|puts)\s*\(")
_SKIP_MESSAGE = re.compile(r'(?:kip|KIP|isabled)[^"\n(]{0,200}+["(][^;]{0,400}+;\s*(?:return|exit)')
_SAYS_SO = re.compile(r"\bskip|\bdisabled\b", re.IGNORECASE)
_LEAVES = re.compile(
    r"\s*(?:return(?:\s+(?:0|77|EXIT_SUCCESS|true))?|exit\s*\(\s*(?:0|77|EXIT_SUCCESS)\s*\))\s*;"
)


def _find(source: ScannedFile) -> Iterator[Marker]:
    if not _SKIP_MESSAGE.search(source.text):
        return
    code = code_of(source)
    for match in code.matches(_PRINT, "cout", "cerr", "printf", "puts"):
        start, end = code.qualified(match.start()), statement_end(code, match.start())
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
            classify(source, default, said=said, nearby=nearby, condition=condition),
            condition=condition,
            removal=removal,
        )


FINDER = Finder(_find, {"cpp-early-return": CPP_FORM}, CPP, ("kip", "SKIP", "isabled"), tests_only=True)
