"""Catch2's tags that hide a test, `[.]` and `[!hide]`, or let it fail, `[!mayfail]` and `[!shouldfail]`."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cpp_code import CPP_FORM, Subject, code_of
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify, own_comment
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.cpp import STRING_LITERALS, TEST_MACRO, test_name
from kernelgate.syntax.source import in_order
from kernelgate.syntax.suffixes import CPP

_TEST = re.compile(rf"(?:{TEST_MACRO}|SCENARIO)\s*\(")
# In `[.slow]` only the dot hides the test.
_TAG = re.compile(r"\[(?:\.|!hide|(?P<fails>!mayfail|!shouldfail))\]|(?<=\[)\.(?=\w)")


def _find(source: ScannedFile) -> Iterator[Marker]:
    code = code_of(source)
    for match in code.matches(_TEST, "TEST", "SCENARIO"):
        end = code.partner(match.end() - 1) + 1
        name = STRING_LITERALS.search(source.text, match.end(), end)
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
            classify(source, default, said=said, nearby=comment.text, certain=bool(tag["fails"])),
            removal=in_order(*source.without_lines(comment.lines), source.edit(*tag.span())),
        )


FINDER = Finder(_find, {"catch2-tag": CPP_FORM}, CPP, ("[.", "[!"), tests_only=True)
