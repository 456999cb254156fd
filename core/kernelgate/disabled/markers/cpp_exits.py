"""A C++ statement that ends a test early: the conditions that lead to it, its comments and its removal."""

import re
from typing import NamedTuple

from kernelgate.disabled.markers.cpp_code import ScannedCode
from kernelgate.disabled.markers.kinds import own_comment
from kernelgate.model.markers import Edit
from kernelgate.syntax.cpp import strings_in

_BOOKKEEPING = re.compile(r"\s*(?:\w*skip\w*\s*=\s*true\s*;\s*)?(?:return\b[\w ]*;\s*)?", re.IGNORECASE)
_WORKAROUND = re.compile(r"\w*WORKAROUND\w*")


class Exit(NamedTuple):
    condition: str
    said: str
    nearby: str
    removal: tuple[Edit, ...]


def statement_end(code: ScannedCode, start: int) -> int:
    end = code.bare.find(";", start, start + 4000)
    return end + 1 if end >= 0 else code.line_end(start) - 1


def read_exit(code: ScannedCode, start: int, end: int) -> Exit:
    conditions = _conditions(code, start)
    first, last = _with_sole_ifs(code, start, end)
    above = code.comment_above(first)
    nearby = above.text
    block = next(code.blocks(start), None)
    if first == start and block is not None and (head := code.head(block)).name == "if":
        nearby += "\n" + code.comment_above(head.start).text
    for branch in code.branches_around(start)[:1]:
        if not code.bare[branch.body : first].strip():
            nearby += (
                "\n" + code.comment_above(branch.start).text + code.comments_in(branch.start, branch.body)
            )
    condition = " && ".join(
        f"({term})" if "||" in term and len(conditions) > 1 else term for term in conditions
    )
    said = [strings_in(code.source.text[start:end]), code.comments_in(first, code.line_end(end - 1))]
    said.append(code.source.run_on(code.source.line_at(end - 1), "//").text)
    removal = code.source.without(first, last, own_comment(above, code.source), "//")
    return Exit(
        condition,
        "\n".join([*said, *_WORKAROUND.findall(condition)]),
        nearby,
        removal if _is_removable(code, first, last) else (),
    )


def _conditions(code: ScannedCode, start: int) -> list[str]:
    """Return the conditions under which a statement runs, outermost first."""
    terms = []
    for offset in (start, *code.blocks(start)):
        head = code.head(offset)
        if head.name == "if":
            terms.append(head.arguments or "")
        elif head.name == "else":
            previous = code.before(head.start) - 1
            braced = code.bare[previous : previous + 1] == "}"
            tested = code.head(code.partner(previous)).arguments if braced else None
            terms.append(f"!({tested})" if tested else "else")
        elif head.name in ("catch", "switch"):
            terms.append(f"{head.name} ({head.arguments})")
    return [branch.condition for branch in code.branches_around(start)][::-1] + terms[::-1]


def _with_sole_ifs(code: ScannedCode, start: int, end: int) -> tuple[int, int]:
    """Widen a statement's span to the outermost `if` that holds nothing else."""
    for block in code.blocks(start):
        if (head := code.head(start)).name == "if":
            start = head.start
        closing = code.partner(block)
        head = code.head(block)
        rest = code.bare[block + 1 : start] + code.bare[end:closing] if closing - block < 4000 else "..."
        if head.name != "if" or not _BOOKKEEPING.fullmatch(rest) or _followed_by_else(code, closing + 1):
            break
        start, end = head.start, closing + 1
    return start, end


def _is_removable(code: ScannedCode, start: int, end: int) -> bool:
    """Return whether removing a span leaves the test something to do, and every `else` its `if`."""
    before = code.bare[: code.before(start)][-1:]
    after = code.bare[end : end + 4000].lstrip()
    if code.head(start).name == "else" or (before in (":", ")") and not _follows_directive(code, start)):
        return False
    alone = before == "{" and after.startswith("}")
    return not (alone or _followed_by_else(code, end) or re.match(r"return\b|#\s*el", after))


def _follows_directive(code: ScannedCode, start: int) -> bool:
    return code.source.line(code.source.line_at(code.before(start) - 1)).lstrip().startswith("#")


def _followed_by_else(code: ScannedCode, end: int) -> bool:
    return re.match(r"\s*else\b", code.bare[end : end + 4000]) is not None
