"""Finding slash commands in a comment's Markdown."""

import re
from collections.abc import Container, Iterator
from itertools import islice

from markdown_it import MarkdownIt

_MOST_PER_COMMENT = 10
_COMMAND = re.compile(r"/([a-z][a-z-]*)(?:\s+(.*))?", re.IGNORECASE)
_QUOTING_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(/?)(?:blockquote|code|pre|q|samp|tt)\b", re.IGNORECASE | re.DOTALL
)
# Test ids and globs are full of what these rules would take for markup.
_MARKDOWN = MarkdownIt("commonmark").disable(
    ["emphasis", "link", "image", "autolink", "escape", "entity", "lheading"]
)
_NOT_A_COMMAND = "\0"


def find_commands(body: str, known: Container[str]) -> list[tuple[str, str]]:
    """Each known command that begins a line of plain text, as its name and its arguments."""
    if "/" not in body:
        return []
    lines = (_COMMAND.fullmatch(line.strip()) for line in _plain_lines(body.lstrip("\ufeff")))
    found = ((match[1].lower(), match[2] or "") for match in lines if match and match[1].lower() in known)
    return list(islice(dict.fromkeys(found), _MOST_PER_COMMENT))


def _plain_lines(body: str) -> Iterator[str]:
    quoted = 0
    previous = ""
    for block in _MARKDOWN.parse(body):
        if block.type == "html_block":
            quoted = _depth_after(block.content, quoted)
        line = ""
        plain = previous == "paragraph_open" and block.level == 1
        for token in block.children or ():
            if token.type in ("softbreak", "hardbreak"):
                yield line
                line = ""
            elif token.type == "html_inline":
                quoted = _depth_after(token.content, quoted)
                line = line or _NOT_A_COMMAND
            elif plain and not quoted and (token.type == "text" or line.strip()):
                line += token.content
            else:
                line = line or _NOT_A_COMMAND
        yield line
        previous = block.type


def _depth_after(html: str, depth: int) -> int:
    for tag in _QUOTING_TAG.finditer(html):
        if tag[1] is not None:
            depth = max(0, depth + (-1 if tag[1] else 1))
    return depth
