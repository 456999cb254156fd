"""GoogleTest's `DISABLED_` before the name of a test, a suite or an instantiation."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cpp_code import CPP_FORM, ScannedCode, Subject, code_of, instantiation
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify_disable, own_comment
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Marker, Scope
from kernelgate.syntax.cpp import TEST_MACRO
from kernelgate.syntax.source import in_order
from kernelgate.syntax.suffixes import CPP

_PREFIX = "DISABLED_"
_TEST = re.compile(rf"\b({TEST_MACRO})\s*\(\s*(?=(?:\w+\s*,\s*)?{_PREFIX})(\w+)\s*,\s*(\w+)")


def _find(source: ScannedFile) -> Iterator[Marker]:
    code = code_of(source)
    for match in code.matches(_TEST, "TEST"):
        macro, suite, case = (word.removeprefix(_PREFIX) for word in match.groups())
        if macro.startswith("REGISTER_"):
            continue
        end = code.partner(code.bare.index("(", match.start())) + 1
        comment = own_comment(code.comment_above(match.start()), source)
        said = f"{comment.text}\n{code.comments_in(match.start(), code.line_end(end - 1))}"
        classified = classify_disable(source, said)
        if not classified.blockers:
            inside = classify_disable(source, _body_comments(code, end))
            classified = inside if inside.blockers else classified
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
            "gtest-disabled", (match.start(), max(end, match.end())), subject, classified, removal=removal
        )


def _body_comments(code: ScannedCode, end: int) -> str:
    brace = re.match(r"\s*\{", code.bare[end : end + 200])
    return code.comments_in(end, code.partner(end + brace.end() - 1)) if brace else ""


FINDER = Finder(_find, {"gtest-disabled": CPP_FORM}, CPP, (_PREFIX,))
