"""Macros that skip a test as it runs: `GTEST_SKIP`, Catch2's `SKIP`, known failures and a project's own."""

import re
from collections.abc import Iterator

from kernelgate.markers.cpp_exits import read_exit, statement_end
from kernelgate.markers.cpp_syntax import Code, Subject, code_of, holds_tests, test_name
from kernelgate.markers.form import C_FAMILY, Form
from kernelgate.markers.kinds import judge
from kernelgate.markers.model import Kind, Marker, Scope
from kernelgate.markers.source import Source, squeezed

_SKIPS = {"GTEST_SKIP": "gtest-skip", "GTEST_SKIP_": "gtest-skip", "SKIP": "catch2-skip"}


def _find(source: Source) -> Iterator[Marker]:
    code = code_of(source)
    names = "|".join([*_SKIPS, r"\w{0,40}KNOWN_FAIL\w*", *map(re.escape, source.settings.macros)])
    own = "|".join(["(?!)", *map(re.escape, source.settings.macros)])
    for match in re.finditer(rf"\b(?=[A-Z]|{own})({names})\s*(\(|(?=;))", code.bare):
        if match[1] == "SKIP" and not (match[2] and (holds_tests(source) or "TEST_CASE" in source.text)):
            continue
        if not match[1].startswith("DISABLED_FOR_") and code.head(match.start()).name not in ("void", "bool"):
            yield _marker(code, match)


def _marker(code: Code, match: re.Match[str]) -> Marker:
    source, start = code.source, match.start()
    closing = code.partner(match.end() - 1) + 1 if match[2] else match.end()
    arguments = squeezed(source.text[match.end() : closing - 1])
    known = match[1] not in _SKIPS
    following = code.bare[closing : closing + 200].lstrip()[:1]
    if known and following == "{":
        judgement = judge(source, Kind.DISABLED, said=code.comment_above(start).text, certain=True)
        return code.marker(
            "known-failure-macro", (start, closing), Subject(test_name(arguments), Scope.TEST), judgement
        )
    end = statement_end(code, closing) if following in (";", "<") else closing
    condition, said, nearby, removal = read_exit(code, start, end)
    default = Kind.GUARD if condition else Kind.DISABLED
    judgement = judge(source, default, said=said, nearby=nearby, condition=condition, certain=known)
    if known and not arguments.startswith('"'):
        condition = " && ".join(filter(None, (condition, arguments)))
    form = _SKIPS.get(match[1], "known-failure-macro")
    return code.marker(
        form, (start, end), code.subject(start), judgement, condition=condition, removal=removal
    )


FORM = Form(_find, C_FAMILY, (b"SKIP", b"KNOWN_FAIL"), takes_macros=True)
