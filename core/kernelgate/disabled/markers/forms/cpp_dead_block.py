"""Checks that the preprocessor drops: under `#if 0`, or under a `WORKAROUND_` macro."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cpp_code import CPP_FORM, ScannedCode, Subject, code_of
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify_disable, own_comment
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Marker, Scope
from kernelgate.syntax.cpp import ASSERTION, TEST_MACRO, Branch, test_name
from kernelgate.syntax.suffixes import CPP

_TEST = re.compile(rf"\b({TEST_MACRO})\s*\(([^()]*)\)\s*\{{")
_CHECK = re.compile(
    rf"\b(?:{ASSERTION}|{TEST_MACRO}|(?:run_?)?[tT]est\w*|\w*_test|check\w*)\s*[(<]|\d\s*\}}+,|\berrors?\+\+|\+\+errors?\b",
    re.MULTILINE,
)
_LEAVES = re.compile(
    r"\b(?:exit\s*\(\s*(?:0|EXIT_SUCCESS)\s*\)|return(?:\s+(?:0|EXIT_SUCCESS))?\s*;|continue\s*;)"
)
_WORKAROUND = re.compile(r"(!\s*(?:defined\s*)?\(?\s*(?:defined\s*\()?)?(\w*WORKAROUND_\w+)\)?(\s*==\s*0)?")


def _find(source: ScannedFile) -> Iterator[Marker]:
    code = code_of(source)
    following = {branch.start: branch for branch in code.branches}
    dead_until = 0
    for branch in code.branches:
        workaround = _WORKAROUND.search(branch.condition)
        never = branch.condition in ("0", "(0)", "false")
        if (
            branch.start < dead_until
            or not (never or workaround)
            or "else" in code.bare[branch.start : branch.body]
        ):
            continue
        other = following.get(branch.end) if branch.closer == "else" else None
        own, alternative = (code.bare[b.body : b.end] if b else "" for b in (branch, other))
        if never:
            dead_until = branch.end
            above = code.comment_above(branch.start).text
            tracked = not other and "(" in own and classify_disable(source, above).blockers
            if tracked or (_CHECK.search(own) and not _CHECK.search(alternative)):
                yield _marker(code, "cpp-if-0", branch, own, "")
        elif workaround:
            dead, live = (own, alternative) if workaround[1] or workaround[3] else (alternative, own)
            drops_checks = len(_CHECK.findall(dead)) > len(_CHECK.findall(live))
            # A skip macro in the live arm is a marker of its own.
            if "SKIP" not in live and (drops_checks or _LEAVES.search(live)):
                yield _marker(code, "cpp-workaround", branch, dead, workaround[2])


def _marker(code: ScannedCode, form: str, branch: Branch, dead: str, macro: str) -> Marker:
    source = code.source
    above = code.comment_above(branch.start)
    opening = source.comment_below(source.line_at(branch.body - 1), "//")
    said = "\n".join((above.text, code.comments_in(branch.start, branch.body), opening.text, macro))
    tests = tuple(
        test_name(source.text[slice(*m.span(2))]) for m in _TEST.finditer(code.bare, branch.body, branch.end)
    )
    subject = Subject(tests[0], Scope.TEST, tests) if tests else code.subject(branch.start)
    lines = [*own_comment(above, source).lines, source.line_at(branch.start), source.line_at(branch.end)]
    return code.marker(
        form,
        (branch.start, branch.body),
        subject,
        classify_disable(source, said),
        condition=branch.condition if macro else "",
        removal=source.without_lines(lines) if not macro and branch.closer == "endif" else (),
        part="" if tests else dead.strip(),
    )


_FORMS = dict.fromkeys(("cpp-if-0", "cpp-workaround"), CPP_FORM)
FINDER = Finder(_find, _FORMS, CPP, ("if 0", "#if(0", "#if false", "WORKAROUND_"), tests_only=True)
