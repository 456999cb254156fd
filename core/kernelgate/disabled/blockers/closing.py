"""The issues that a pull request's text says it fixes."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from kernelgate.disabled.blockers.parse import REPOSITORY, Reference

_CLOSING = re.compile(
    r"(?<![\w-])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?:[ \t]*:[ \t]*|[ \t]+)"
    rf"(?:https?://(?P<host>[^\s/]+)/(?P<linked>{REPOSITORY})/issues/|(?P<named>{REPOSITORY})?#|GH-)"
    r"(?P<number>[0-9]{1,10})\b",
    re.I,
)
_HTML_NOT_PROSE = re.compile(r"<!--.*?(?:-->|\Z)|<(pre|code)\b.*?(?:</\1>|\Z)", re.I | re.S)


def closing_references(text: str, repository: str, *, host: str = "github.com") -> tuple[Reference, ...]:
    """Return each issue named after one of GitHub's closing keywords, outside code and HTML comments.

    `repository` is the pull request's own, and `host` the one in its issues' URLs.
    """
    references: dict[str, Reference] = {}
    for found in _CLOSING.finditer("".join(_prose(text))):
        if (found["host"] or host).lower().removeprefix("www.") == host.lower():
            reference = Reference(found["linked"] or found["named"] or repository, int(found["number"]))
            references.setdefault(reference.key, reference)
    return tuple(references.values())


def _prose(text: str) -> Iterator[str]:
    for block in MarkdownIt().parse(text):
        if block.type == "html_block":
            yield _HTML_NOT_PROSE.sub("\n", block.content)
        for token in block.children or ():
            if token.type == "text":
                yield token.content
            elif token.type == "link_open":
                yield f"{token.attrs['href']} "
            elif token.type in ("code_inline", "softbreak", "hardbreak"):
                yield "\n"
        yield "\n"
