"""The comments that explain the items of a list or a map."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.data_nodes import Node
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.syntax.source import Comment

_COMMENTED_ENTRY = re.compile(r"""(?:- )?["'].*["'],?(?:\s+#.*)?|- \S+|\w+\(["'].*\),.*""")


def commented_items(source: ScannedFile, holder: Node) -> Iterator[tuple[Node, str, Comment]]:
    """Yield each item with its own comment and its header, which lasts until a blank line or the next one.

    A header has its lines only where it heads one item, and so goes with that item.
    """
    headers: list[Comment] = []
    previous = source.line_at(holder.start) if holder.bracketed else 0
    for item in holder.items:
        line = source.line_at(item.first)
        above = source.comment_above(line, "#") if line > previous else Comment()
        if above.lines and all(_COMMENTED_ENTRY.fullmatch(source.line(n).strip(" #")) for n in above.lines):
            above = Comment()
        is_run = headers and all(source.line(n).strip() for n in range(previous + 1, line))
        headers.append(above if above.text or not is_run or item.items else headers[-1])
        previous = source.line_at(max(item.first, item.end - 1))
    for index, (item, header) in enumerate(zip(holder.items, headers, strict=True)):
        is_shared = any(0 <= n < len(headers) and headers[n] is header for n in (index - 1, index + 1))
        ends = {item.key.end if item.key else item.end, item.end} if item.bracketed else {item.first}
        own = " ".join(_trailing(source, end) for end in sorted(ends)).strip()
        yield item, own, Comment(header.text) if is_shared else header


def _trailing(source: ScannedFile, end: int) -> str:
    rest = source.text[end : min(end + 2000, source.offset(source.line_at(end) + 1))]
    found = re.match(r"[\s,:()\[\]{}]*#(.*)", rest)
    return found[1].strip() if found else ""
