"""GoogleTest's `DISABLED_` before the name of a test, a suite or an instantiation."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.form import C_FAMILY, Form
from kernelgate.disabled.markers.kinds import judge, own_comment
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.cpp import TEST_MACRO, Code, Subject, code_of, instantiation
from kernelgate.syntax.source import SourceFile, in_order

_PREFIX = "DISABLED_"
_TEST = re.compile(rf"\b({TEST_MACRO})\s*\(\s*(?=(?:\w+\s*,\s*)?{_PREFIX})(\w+)\s*,\s*(\w+)")


def _find(source: SourceFile) -> Iterator[Marker]:
    code = code_of(source)
    for match in filter(None, (_TEST.match(code.bare, start) for start in code.words("TEST"))):
        macro, suite, case = (word.removeprefix(_PREFIX) for word in match.groups())
        if macro.startswith("REGISTER_"):
            continue
        end = code.partner(code.bare.index("(", match.start())) + 1
        comment = own_comment(code.comment_above(match.start()), source)
        said = f"{comment.text}\n{code.comments_in(match.start(), code.line_end(end - 1))}"
        judgement = judge(source, Kind.DISABLED, said=said, certain=True)
        if not judgement.blockers:
            inside = judge(source, Kind.DISABLED, said=_body_comments(code, end), certain=True)
            judgement = inside if inside.blockers else judgement
        subject = Subject(f"{suite}.{case}", Scope.TEST)
        if macro.startswith("INSTANTIATE_"):
            subject = instantiation(suite, case)
        prefixed = [group for group in (2, 3) if match[group].startswith(_PREFIX)]
        edits = [source.edit(match.start(group), match.start(group) + len(_PREFIX)) for group in prefixed]
        # A fixture's class, and a registered typed test, carry the same name elsewhere.
        named_elsewhere = (
            2 in prefixed and macro != "TEST" and not subject.reaches
        ) or macro == "TYPED_TEST_P"
        removal = () if named_elsewhere else in_order(*source.without_lines(comment.lines), *edits)
        yield code.marker(
            "gtest-disabled", (match.start(), max(end, match.end())), subject, judgement, removal=removal
        )


def _body_comments(code: Code, end: int) -> str:
    brace = re.match(r"\s*\{", code.bare[end : end + 200])
    return code.comments_in(end, code.partner(end + brace.end() - 1)) if brace else ""


FORM = Form(_find, C_FAMILY, (_PREFIX,))
