"""lit's directives: `XFAIL`, `UNSUPPORTED`, `REQUIRES`, and a `RUN` line changed to `RUNx`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from kernelgate.disabled.markers.form import Finder, Form
from kernelgate.disabled.markers.kinds import (
    Classification,
    classify,
    classify_disable,
    is_chore,
    is_unexplained,
    own_comment,
)
from kernelgate.disabled.markers.patch import apply_edits
from kernelgate.disabled.markers.references import blockers_in, stated_blockers
from kernelgate.disabled.markers.settings import ScannedFile, ScanSettings
from kernelgate.model.markers import Edit, Kind, Marker, Scope
from kernelgate.syntax.source import Comment, SourceFile, in_order, joined, squeezed
from kernelgate.syntax.suffixes import CPP

_RUNX = r"\b(?:(?:TODO|FIXME):? )?RUNx\b"
_DIRECTIVE = re.compile(
    rf"\n([ \t/#;!*]{{0,40}}+)(?:((?:XFAIL|UNSUPPORTED|REQUIRES|RUNx)(?:-[A-Z-]+)?):|({_RUNX}):?)(.*)"
)
_MARKERS = ("XFAIL", "UNSUPPORTED", "REQUIRES", "RUNx", "REQUIRES-INTEL-DRIVER")
_PROSE = re.compile(
    r"[ \t]*+(?:(?:/{2,}+|#++(?!(?:include|define|undef|if|ifn?def|else|endif|pragma)\b|!)|;++"
    r"|!++|\*++(?!/))[ \t]*+(?:COM: )?|COM: )"
    r"(?!(?:RUN|RUNx|XFAIL|UNSUPPORTED|REQUIRES|CHECK|(?:RE)?DEFINE|ALLOW_RETRIES|END)"
    r"\b[\w-]*[:. ]|[=/#-]{2}|expected-|clang-format)(?=.*\w)(.*)"
)
_NEVER_DEFINED = re.compile(
    r"(?<![\w!-])(?:\w{0,20}(?:TEMPORAR\w{1,3}_DISABLE|DISABLED?_TEMPORAR)\w{0,20}"
    r"|disabled?|false|never|broken|fixme|todo)"
    r"(?![\w-])",
    re.IGNORECASE,
)
# `!aspect-fp64`, `has-no-threads`, `pre-sm-70` and `c++11` each say what is lacking.
_LACKING = re.compile(r"![ (]*\w|\b(?:no|pre|without)[-_]|c\+\+\d\d")
_INTEL_DRIVERS = {"lin": "neo-linux", "win": "neo-windows", "cpu": "intelocl"}
_CONDITION = re.compile(r"(?:XFAIL|UNSUPPORTED):[ \t]*([^\\]*?)[ \t]*(?:\*/|-->)?\s*")
_NEEDS_RUN_LINE = (".py", ".yaml", ".yml", ".txt", ".sh")
_LIT_FILES = (
    *(".test", ".lit", ".run", ".mlir", ".ll", ".mir", ".fir", ".td", ".pdll", ".ttir", ".ttgir"),
    *(".s", ".asm", ".ptx", ".spvasm", ".spt", ".cppm", ".f", ".f90", ".f95"),
    *(".cl", ".clcpp", ".hlsl", ".glsl", ".comp", ".frag", ".vert", ".slang", ".wgsl", ".metal", ".ispc"),
)


class _Directive(NamedTuple):
    keyword: str
    value: str
    line: int
    end_line: int


def _find(source: ScannedFile) -> Iterator[Marker]:
    if source.path.endswith(_NEEDS_RUN_LINE) and not re.search(r"^[#/; ]*RUNx?:", source.text, re.M):
        return
    directives = _directives(source)
    by_line = {directive.line: directive for directive in directives}
    by_end = {directive.end_line: directive for directive in directives}
    for directive in directives:
        if directive.keyword not in _MARKERS:
            continue
        notes = _notes(source, directive, by_line)
        last = max([directive.end_line, *(line for note in notes.values() for line in note.lines)])
        comment = _comment(source, directive, last, by_line, by_end)
        if marker := _marker(source, directive, notes, comment):
            yield marker


def _directives(source: ScannedFile) -> list[_Directive]:
    found: list[_Directive] = []
    is_test = "RUN" in source.text or source.path.endswith(".test")
    for match in _DIRECTIVE.finditer("\n" + source.text):
        if not (match[1].strip() or is_test) or (match[3] and not match[4].strip()):
            continue
        keyword, line = match[2] or "RUNx", source.line_at(match.start())
        value = match[4].strip().removesuffix("*/").strip()
        if found and found[-1].keyword == keyword and found[-1].value.endswith("\\"):
            found[-1] = found[-1]._replace(value=found[-1].value[:-1] + value, end_line=line)
        else:
            found.append(_Directive(keyword, value, line, line))
    return found


def _notes(source: ScannedFile, directive: _Directive, by_line: dict[int, _Directive]) -> dict[str, Comment]:
    """Return the `-TRACKER` and `-INTENDED` lines after a directive."""
    notes: dict[str, Comment] = {}
    line = directive.end_line + 1
    ahead = line + len(_prose(source, directive.end_line, 1).lines)
    line = line if line in by_line else ahead
    while (note := by_line.get(line)) and note.keyword.endswith(("-TRACKER", "-INTENDED")):
        name = note.keyword.rpartition("-")[2]
        more = _prose(source, line, 1) if not note.value or note.value.endswith(",") else Comment()
        notes[name] = joined(notes.get(name, Comment()), Comment(note.value, (line,)), more)
        line += 1 + len(more.lines)
    return notes


def _prose(source: ScannedFile, line: int, step: int) -> Comment:
    rows: list[tuple[int, str]] = []
    while len(rows) < 20 and (match := _PROSE.match(source.line(line := line + step))):
        rows.append((line, match[1]))
    return Comment.of(rows)


def _comment(
    source: ScannedFile,
    directive: _Directive,
    last: int,
    by_line: dict[int, _Directive],
    by_end: dict[int, _Directive],
) -> Comment:
    above, below = _prose(source, directive.line, -1), _prose(source, last, 1)
    upper = by_end.get(above.lines[0] - 1) if above.lines else None
    if upper and upper.keyword.endswith("-INTENDED"):
        above = Comment()
    if upper and _belongs_to_upper(above, upper, directive):
        above = Comment()
    lower = by_line.get(below.lines[-1] + 1) if below.lines else None
    if lower and lower.keyword in _MARKERS and not _belongs_to_upper(below, directive, lower):
        below = Comment()
    above, below = own_comment(above, source), own_comment(below, source)
    if above.text and not (_mentions(below, directive) or blockers_in(below.text, source)):
        return above
    return joined(above, below)


def _belongs_to_upper(comment: Comment, upper: _Directive, lower: _Directive) -> bool:
    """Return whether a comment between two directives is about the upper one alone."""
    if upper.keyword not in _MARKERS:
        return False
    if lower.keyword == "REQUIRES" and not _NEVER_DEFINED.search(lower.value):
        return not _mentions(comment, lower)
    return upper.keyword != "REQUIRES" and _mentions(comment, upper) and not _mentions(comment, lower)


def _mentions(comment: Comment, directive: _Directive) -> bool:
    words = set(re.findall(r"[a-z0-9]+", re.sub(r"https?://\S+", "", comment.text.lower())))
    return not words.isdisjoint(re.findall(r"[a-z0-9]{3,}", directive.value.lower()))


def _marker(
    source: ScannedFile, directive: _Directive, notes: dict[str, Comment], comment: Comment
) -> Marker | None:
    keyword, value, line, end_line = directive
    if not value or (keyword == "UNSUPPORTED" and _NEVER_DEFINED.fullmatch(value)):
        return None
    kind, blockers, reason = _classify(source, directive, notes, comment)
    explained = joined(comment, *notes.values()).lines
    marker = Marker(
        path=source.path,
        line=line,
        end_line=end_line,
        test=source.path,
        kind=kind,
        form=f"lit-{keyword.lower()}",
        scope=Scope.FILE,
        condition="" if value in ("*", "true") else squeezed(value),
        blockers=blockers,
        reason=reason,
        removal=source.without_lines([*explained, *range(line, end_line + 1)]),
    )
    if any(sign in source.line(line) for sign in ("/*", "*/")):
        bare = source.line(line).strip()
        return marker if bare.startswith("/*") and bare.endswith("*/") else replace(marker, removal=())
    if keyword == "RUNx":
        start, end = source.offset(line), source.offset(end_line + 1)
        misspelt = re.finditer(f"{_RUNX}:?", source.text[start:end])
        restored = tuple(
            source.edit(start + match.start(), start + match.end(), "RUN:") for match in misspelt
        )
        removal = in_order(*source.without_lines(explained), *restored)
        return replace(marker, scope=Scope.CHECK, condition="", subject=squeezed(value), removal=removal)
    if keyword == "REQUIRES" and kind is Kind.DISABLED:
        return _unsatisfiable(source, marker, explained)
    return marker


def _classify(
    source: ScannedFile, directive: _Directive, notes: dict[str, Comment], comment: Comment
) -> Classification:
    keyword, value = directive.keyword, directive.value
    if "INTENDED" in notes:
        return Classification(Kind.INTENDED, (), squeezed(notes["INTENDED"].text))
    if keyword == "REQUIRES-INTEL-DRIVER":
        wanted = re.findall(r"\b(lin|win|cpu): *(\d+(?:\.\d+)*)", value)
        versions = tuple(f"{_INTEL_DRIVERS[system]} >= {number}" for system, number in wanted)
        return Classification(Kind.DISABLED, versions, squeezed(comment.text))
    if keyword == "REQUIRES" and not _NEVER_DEFINED.search(value):
        return Classification(Kind.GUARD, (), "")
    if "TRACKER" in notes:
        return Classification(
            Kind.DISABLED, stated_blockers(notes["TRACKER"].text, source), squeezed(comment.text)
        )
    certain = keyword != "UNSUPPORTED" or value in ("*", "true")
    named = " ".join(re.findall(r"[_-]issue[_-]\d+", value, re.IGNORECASE))
    if named and not blockers_in(comment.text, source):
        return classify_disable(source, f"{comment.text} {named}")
    said = comment.text if certain or not is_chore(comment.text) else ""
    return classify(source, Kind.GUARD, said=said, certain=certain)


def _is_bare(marker: Marker) -> bool:
    terms = filter(str.strip, re.split(r",|\|\|", marker.condition))
    return marker.kind is Kind.GUARD and is_unexplained(marker) and not all(map(_LACKING.search, terms))


def _unsatisfiable(source: ScannedFile, marker: Marker, explained: tuple[int, ...]) -> Marker:
    """Make the marker of a requirement that nothing meets. Its removal keeps the real requirements."""
    line, start = source.line(marker.line), source.offset(marker.line)
    off = replace(marker, form="lit-requires-disabled", condition="")
    if _NEVER_DEFINED.fullmatch(marker.condition):
        return off
    word = _NEVER_DEFINED.pattern
    term = re.search(rf" ?(?:,|&&)\s*+{word}|{word}\s*+(?:,|&&)\s*", line, re.IGNORECASE)
    if not term or "||" in line:
        return replace(off, removal=())
    edits = (*source.without_lines(explained), source.edit(start + term.start(), start + term.end()))
    return replace(off, removal=in_order(*edits))


def _narrow(marker: Marker, content: bytes, condition: str) -> tuple[Edit, ...]:
    """Return the edits that replace a directive's condition, unless that runs over several lines."""
    source = SourceFile(marker.path, content)
    line, start = source.line(marker.line), source.offset(marker.line)
    keyword = re.search("XFAIL:|UNSUPPORTED:", line)
    found = keyword and _CONDITION.fullmatch(line, keyword.start())
    if not (keyword and found):
        return ()
    narrowed = source.edit(start + found.start(1), start + found.end(1), condition)
    if _is_disable(marker, apply_edits(content, [narrowed])):
        return (narrowed,)
    # `UNSUPPORTED: true` needs no explanation to be a disable, while `UNSUPPORTED: pocl` reads as a guard.
    sign = line[: keyword.start()].replace("/*", "//")
    ending = "\r\n" if b"\r\n" in content else "\n"
    comment = f"{sign if sign.strip() else 'COM: '}Disabled where it still fails.{ending}"
    return (source.edit(start, start, comment), narrowed)


def _is_disable(marker: Marker, content: bytes) -> bool:
    found = _find(ScannedFile(marker.path, content, ScanSettings()))
    return any(each.line == marker.line and each.kind is Kind.DISABLED for each in found)


_FORM = Form(may_hide_tests=False)
_FORMS = {
    "lit-xfail": replace(_FORM, narrow=_narrow, hint="{sign} XFAIL-TRACKER: {url}"),
    "lit-unsupported": replace(
        _FORM, narrow=_narrow, hint="{sign} UNSUPPORTED-TRACKER: {url}", presumed_harmless=_is_bare
    ),
    "lit-runx": replace(_FORM, hint="{sign} RUNx-TRACKER: {url}"),
    "lit-requires": _FORM,
    "lit-requires-disabled": _FORM,
    "lit-requires-intel-driver": replace(_FORM, only_on_named_drivers=True),
}
FINDER = Finder(
    _find, _FORMS, CPP + _NEEDS_RUN_LINE + _LIT_FILES, ("XFAIL", "UNSUPPORTED:", "REQUIRES", "RUNx")
)
