"""Checks that the preprocessor drops: under `#if 0`, or under a `WORKAROUND_` macro."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cpp_code import CPP_FORM, ScannedCode, code_of
from kernelgate.disabled.markers.cpp_dropped import CHECK, LEAVES, dropped_marker, is_never, words_at
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify_disable
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Marker
from kernelgate.syntax.cpp import Branch
from kernelgate.syntax.suffixes import CPP

_WORKAROUND = re.compile(r"(!\s*(?:defined\s*)?\(?\s*(?:defined\s*\()?)?(\w*WORKAROUND_\w+)\)?(\s*==\s*0)?")
# A copy of a test framework shows its usage under `#if 0`.
_IS_A_FRAMEWORK = re.compile(
    r"define (?:GTEST_TEST_\(|G(?:OOGLE)?(?:TEST|MOCK)_INCLUDE_G"
    r"|INTERNAL_CATCH_TESTCASE\(|DOCTEST_TEST_CASE\()"
)


def _find(source: ScannedFile) -> Iterator[Marker]:
    if _IS_A_FRAMEWORK.search(source.text):
        return
    code = code_of(source)
    following = {branch.start: branch for branch in code.branches}
    dead_until = 0
    for branch in code.branches:
        workaround = _WORKAROUND.search(branch.condition)
        never = is_never(branch)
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
            if tracked or (CHECK.search(own) and not CHECK.search(alternative)):
                yield _marker(code, "cpp-if-0", branch, branch, "")
        elif workaround:
            negated = workaround[1] or workaround[3]
            dead, live = (own, alternative) if negated else (alternative, own)
            drops_checks = len(CHECK.findall(dead)) > len(CHECK.findall(live))
            # A skip macro in the live arm is a marker of its own.
            if "SKIP" not in live and (drops_checks or LEAVES.search(live)):
                yield _marker(code, "cpp-workaround", branch, branch if negated else other, workaround[2])


def _marker(code: ScannedCode, form: str, branch: Branch, dead: Branch | None, macro: str) -> Marker:
    classified = classify_disable(code.source, f"{words_at(code, branch)}\n{macro}")
    ends = (branch.start, branch.end) if not macro and branch.closer == "endif" else ()
    lines = [code.source.line_at(end) for end in ends]
    return dropped_marker(code, form, branch, dead, classified, branch.condition if macro else "", lines)


_FORMS = dict.fromkeys(("cpp-if-0", "cpp-workaround"), CPP_FORM)
FINDER = Finder(_find, _FORMS, CPP, ("if 0", "#if(0", "#if false", "WORKAROUND_"), tests_only=True)
