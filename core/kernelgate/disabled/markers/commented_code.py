"""Code that was commented out: where it ends, what explains it, and how to bring it back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kernelgate.disabled.markers.kinds import own_comment, reports_fault
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Edit, Marker, Scope
from kernelgate.syntax.source import Comment, in_order, squeezed

_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""")
_LIKE_CODE = re.compile(
    r"[;{}(=]$|^[@(\[{}\])'\"]|^[\w.:\[\]]+(?:\(| [-+]?= )|^def |^(?:self\.)?assert\b|^COMMAND "
    r"|^[\w./-]+\.[a-z]+(?:\s+#|$)"
)
_LIKE_PROSE = re.compile(r"(?:TODO|FIXME|NOTE|XXX|BUG)\(|\(?(?:see:? )?https?://", re.IGNORECASE)
_LONGEST = 300
_CHECK = re.compile(
    r"\s*(?:\w+\.)*(?:\w*(?:assert|expect|check|require|verify)|(?-i:TEST_))\w*[ (]+(.*)", re.IGNORECASE
)
_STATEMENT_LINES = 6
REGISTRATION = r"(?i:\w{0,40}?(?:add|register|run)_?\w{0,40}?test\w{0,40}+|test_\w{1,80}+|\w{1,80}_test)"
"""The name of a function or macro that registers or runs a test, or of a test."""


class Commented(NamedTuple):
    line: int
    end_line: int
    code: str


def without_remarks(code: str, sign: str) -> str:
    """Strip the code's own comments, so that rewording one changes no marker."""
    return re.sub(f"({_QUOTED.pattern})|{sign}.*", r"\1", code)


def uncommented(source: ScannedFile, line: int, sign: str) -> str | None:
    text = source.line(line).lstrip()
    return text.removeprefix(sign) if text.startswith(sign) else None


def balanced(source: ScannedFile, line: int, sign: str, endings: tuple[str, ...] = ("",)) -> Commented | None:
    """Read from a line until its brackets close on one of `endings`; return None if they never do."""
    rows = []
    depth = 0
    for number in range(line, line + _LONGEST):
        if (row := uncommented(source, number, sign)) is None:
            if source.line(number).strip():
                return None
            continue
        rows.append(row)
        bare = _QUOTED.sub('""', row).partition(sign)[0].rstrip()
        depth += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
        if depth <= 0 and bare.endswith(endings):
            return Commented(line, number, "\n".join(rows))
        if depth <= 0 and number > line:
            return None
    return None


def explanation(source: ScannedFile, line: int, sign: str) -> Comment:
    """Return the nearest prose above, past other commented-out code; with its lines only if adjacent."""
    rows: list[tuple[int, str]] = []
    for number in range(line - 1, max(0, line - _LONGEST), -1):
        if (row := uncommented(source, number, sign)) is None:
            break
        text = row.lstrip(sign).strip()
        if _LIKE_PROSE.match(text) or (text and not (_LIKE_CODE.search(text) or row.startswith("    "))):
            rows.append((number, text))
        elif rows:
            break
    comment = Comment.of(rows)
    return comment if line - 1 in comment.lines else Comment(comment.text)


def shows_usage(above: Comment) -> bool:
    return re.search(r"(?i)\b(?:usage|examples?|e\.g\.?|like this)\s*:?$", above.text) is not None


def is_check(marker: Marker) -> bool:
    """Return whether a marker leaves its test running, so that no run would show it."""
    return marker.scope is Scope.CHECK


def is_replaced(source: ScannedFile, found: Commented, sign: str, said: str) -> bool:
    """Return whether a live assertion beside a commented-out one checks the same thing."""
    old = _CHECK.match(squeezed(without_remarks(found.code, sign)))
    if not old or reports_fault(said, source):
        return False
    for lines in _neighbours(source, found, sign):
        if new := _CHECK.match(squeezed(without_remarks("\n".join(lines), sign))):
            before, after = (re.findall(r"\w+|!|[<>]", check[1]) for check in (old, new))
            if (len(before) > 1 and set(before) <= set(after)) or _checked(old[1]) == _checked(new[1]):
                return True
    return False


def _neighbours(source: ScannedFile, found: Commented, sign: str) -> Iterator[list[str]]:
    """Yield the lines of the statements just above and just below, each until its brackets pair up."""
    for nearest, step in ((found.line - 1, -1), (found.end_line + 1, 1)):
        rows: list[str] = []
        for line in range(nearest, nearest + step * _STATEMENT_LINES, step):
            rows.append(source.line(line))
            code = _QUOTED.sub("", without_remarks("\n".join(rows), sign))
            if code.count("(") == code.count(")"):
                break
        yield rows[::step]


def _checked(arguments: str) -> str:
    """Return an assertion's first operand, or all its text if that is a literal."""
    depth = 0
    for sign in re.finditer(r"[(\[{]|[)\]}]|,|==", arguments):
        depth += (sign[0] in "([{") - (sign[0] in ")]}")
        if not depth and sign[0] in (",", "=="):
            first = arguments[: sign.start()].strip()
            return first if re.match(r"[a-z_]", first) and first not in ("true", "false") else arguments
    return arguments


def registered_test(code: str) -> str:
    """Return the test that a call registers or runs: an argument named like one, or else the callee."""
    callee, _, arguments = squeezed(code).partition("(")
    named = re.search(r"\btest_\w+|\b\w+_test\b", arguments)
    if re.match(r"test|\w+_test$", callee) and not re.search(r"(?i)add|register|run", callee):
        return callee
    first = re.search(r'"([^"]+)"', arguments) or re.search(r"(\w+)", arguments)
    return named[0] if named else first[1] if first else callee


def restored(source: ScannedFile, found: Commented, sign: str, above: Comment) -> tuple[Edit, ...]:
    """Return edits that uncomment the code, and remove its explanation unless more code shares that."""
    first = uncommented(source, found.line, sign) or ""
    width = len(sign) + first.startswith(" ")
    edits = []
    for line in range(found.line, found.end_line + 1):
        text = source.line(line)
        if (column := text.find(sign)) >= 0:
            start = source.offset(line) + column
            edits.append(
                source.edit(start, start + (width if text[column + len(sign) :][:1] == " " else len(sign)))
            )
    shared = uncommented(source, found.end_line + 1, sign) is not None
    return in_order(*edits, *source.without_lines(() if shared else own_comment(above, source).lines))


def stands_alone(source: ScannedFile, found: Commented, sign: str) -> bool:
    """Return whether the code uses no name that commented-out code above it declares or sets."""
    names = set(re.findall(r"[A-Za-z_]\w*", _QUOTED.sub("", found.code)))
    for line in range(max(1, found.line - 60), found.line):
        row = (uncommented(source, line, sign) or "").strip()
        is_code = _LIKE_CODE.search(row) and not _LIKE_PROSE.match(row)
        is_setup = is_code and not re.search(r"assert|expect|check|require", row, re.IGNORECASE)
        if is_setup and names.intersection(re.findall(r"[A-Za-z_]\w*", row)):
            return False
    return True
