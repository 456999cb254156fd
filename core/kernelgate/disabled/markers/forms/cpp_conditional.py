"""Tests and checks inside an `#if` whose comment names a blocker."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cpp_code import CPP_FORM, code_of
from kernelgate.disabled.markers.cpp_dropped import CHECK, LEAVES, dropped_marker, is_never, words_at
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify, describes_fault
from kernelgate.disabled.markers.references import MAY_NAME_A_BLOCKER
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker
from kernelgate.syntax.suffixes import CPP

_IF = re.compile(r"#[ \t]*+if.*+\n.*+")
_CAPABILITY = re.compile(
    r"(?i)(?<![a-z])(?:ha(?:s|ve)|supports?|enabled?|use|with|no|std|cplusplus|cpp)(?![a-z])|_H(?:PP)?_*\)"
)
_EXCLUDES = re.compile(r"!|defined\([A-Z]\w*\)$")


def _find(source: ScannedFile) -> Iterator[Marker]:
    near = (source.text[max(0, found.start() - 400) : found.end()] for found in _IF.finditer(source.text))
    if not any(map(MAY_NAME_A_BLOCKER.search, near)):
        return
    code = code_of(source)
    following = {branch.start: branch for branch in code.branches}
    for branch in code.branches:
        condition = branch.condition
        if not re.match(r"\s*#\s*if", code.bare[branch.start : branch.body]) or branch.closer == "elif":
            continue
        if is_never(branch) or "WORKAROUND_" in condition:
            continue
        other = following.get(branch.end) if branch.closer == "else" else None
        own, alternative = (code.bare[b.body : b.end] if b else "" for b in (branch, other))
        said = words_at(code, branch, inside=not CHECK.search(own))
        if (
            "SKIP" in own + alternative
            or not (classified := classify(source, Kind.GUARD, nearby=said)).blockers
        ):
            continue
        # `#if HAS_FP16` under a link is a guard, unless the comment tells of a fault.
        if (
            not describes_fault(said)
            and (_CAPABILITY.search(condition) or not _EXCLUDES.match(condition))
            and CHECK.search(own)
        ):
            continue
        first, last = source.line_at(branch.start), source.line_at(branch.end)
        if CHECK.search(own) and not CHECK.search(alternative):
            dead, off_if, lines = (
                branch,
                _negated(condition),
                [first, *range(last, source.line_at((other or branch).end) + 1)],
            )
        elif other and CHECK.search(alternative) and not CHECK.search(own):
            dead, off_if, lines = other, condition, [*range(first, last + 1), source.line_at(other.end)]
        elif not other and LEAVES.fullmatch(own.strip()):
            dead, off_if, lines = branch, condition, [*range(first, last + 1)]
        else:
            continue
        yield dropped_marker(code, "cpp-conditional", branch, dead, classified, off_if, lines)


def _negated(condition: str) -> str:
    return condition[1:].strip() if re.fullmatch(r"! ?\w+(?:\([^()]*\))?", condition) else f"!({condition})"


FINDER = Finder(_find, {"cpp-conditional": CPP_FORM}, CPP, ("#if", "# if", "#  if"), tests_only=True)
