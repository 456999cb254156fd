"""Catch2's tags that hide a test, `[.]` and `[!hide]`, or let it fail, `[!mayfail]` and `[!shouldfail]`."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.form import C_FAMILY, Form
from kernelgate.disabled.markers.kinds import judge, own_comment
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.cpp import TEST_MACRO, Subject, code_of, test_name
from kernelgate.syntax.source import SourceFile, in_order

_TEST = re.compile(rf"(?:{TEST_MACRO}|SCENARIO)\s*\(")
_NAME = re.compile(r'(?:"(?:[^"\\\n]|\\.)*+"\s*)+')
# In `[.slow]` only the dot hides the test.
_TAG = re.compile(r"\[(?:\.|!hide|(?P<fails>!mayfail|!shouldfail))\]|(?<=\[)\.(?=\w)")


def _find(source: SourceFile) -> Iterator[Marker]:
    code = code_of(source)
    for match in filter(None, (_TEST.match(code.bare, start) for start in code.words("TEST", "SCENARIO"))):
        end = code.partner(match.end() - 1) + 1
        name = _NAME.search(source.text, match.end(), end)
        if not name or not (tag := _TAG.search(source.text, name.end(), end)):
            continue
        comment = own_comment(code.comment_above(match.start()), source)
        said = code.comments_in(match.start(), code.line_end(end - 1))
        # Benchmarks and long tests are hidden to be run on request.
        default = Kind.DISABLED if tag["fails"] else Kind.GUARD
        yield code.marker(
            "catch2-tag",
            (match.start(), end),
            Subject(test_name(source.text[match.end() : end]), Scope.TEST),
            judge(source, default, said=said, nearby=comment.text, certain=bool(tag["fails"])),
            removal=in_order(*source.without_lines(comment.lines), source.edit(*tag.span())),
        )


FORM = Form(_find, C_FAMILY, ("[.", "[!"), tests_only=True)
