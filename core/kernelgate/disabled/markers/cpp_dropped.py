"""What the forms of the preprocessor share: the code that an `#if` drops, and its marker."""

import re
from collections.abc import Sequence

from kernelgate.disabled.markers.cpp_code import ScannedCode, Subject
from kernelgate.disabled.markers.kinds import Classification, own_comment
from kernelgate.model.markers import Marker, Scope
from kernelgate.syntax.cpp import ASSERTION, TEST_MACRO, Branch, test_name

_TEST = re.compile(rf"\b({TEST_MACRO})\s*\(([^()]*)\)\s*\{{")
CHECK = re.compile(
    rf"\b(?:{ASSERTION}|{TEST_MACRO}|(?:run_?)?[tT]est\w*|\w*_test|check\w*)\s*[(<]|\d\s*\}}+,|\berrors?\+\+|\+\+errors?\b",
    re.MULTILINE,
)
LEAVES = re.compile(
    r"\b(?:exit\s*\(\s*(?:0|EXIT_SUCCESS)\s*\)|return(?:\s+(?:0|EXIT_SUCCESS))?\s*;|continue\s*;)"
)


def is_never(branch: Branch) -> bool:
    return branch.condition in ("0", "(0)", "false")


def words_at(code: ScannedCode, branch: Branch, *, inside: bool = True) -> str:
    """Return the comments above a directive and on its line, and perhaps the one that opens its arm."""
    opening = code.source.comment_below(code.source.line_at(branch.body - 1), "//").text if inside else ""
    return "\n".join(
        (code.comment_above(branch.start).text, code.comments_in(branch.start, branch.body), opening)
    )


def dropped_marker(
    code: ScannedCode,
    form: str,
    branch: Branch,
    dead: Branch | None,
    classified: Classification,
    condition: str,
    lines: Sequence[int],
) -> Marker:
    """Make the marker of the `#if` that drops the arm `dead`. Deleting `lines`, if any, brings that back."""
    source = code.source
    start, end = (dead.body, dead.end) if dead else (0, 0)
    tests = tuple(test_name(source.text[slice(*m.span(2))]) for m in _TEST.finditer(code.bare, start, end))
    comment = own_comment(code.comment_above(branch.start), source)
    return code.marker(
        form,
        (branch.start, branch.body),
        Subject(tests[0], Scope.TEST, tests) if tests else code.subject(branch.start),
        classified,
        condition=condition,
        removal=source.without_lines([*comment.lines, *lines]) if lines else (),
        part="" if tests else code.bare[start:end].strip(),
    )
