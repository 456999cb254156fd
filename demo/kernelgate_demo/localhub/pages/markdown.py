"""Render comments as GitHub does: little HTML, and links for `#7` and for whole commit ids."""

import re
from collections.abc import Mapping, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from kernelgate_demo.localhub.state import Repo

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_OTHER_TAG = re.compile(r"<(?!(?:/?(?:details|summary|code|pre|sub|sup|b|strong|em|br)|details open)>)")
_REFERENCE = re.compile(r"(?<![\w/&])(#[0-9]{1,18}|[0-9a-f]{40})\b")
_LINK = Markup('<a href="/{}/{}/{}">{}</a>')


def _safe_html(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return _OTHER_TAG.sub("&lt;", _COMMENT.sub("", tokens[index].content))


def _reference(word: str, repo: Repo) -> str:
    if word.startswith("#"):
        exists = any(issue.number == int(word[1:]) for issue in repo.listed())
        return _LINK.format(repo.full_name, "issues", word[1:], word) if exists else word
    return _LINK.format(repo.full_name, "commit", word, word[:7])


def _text(_: object, tokens: Sequence[Token], index: int, __: object, env: Mapping[str, Repo]) -> str:
    text = str(escape(tokens[index].content))
    in_link = sum(each.nesting for each in tokens[:index] if each.tag == "a")
    return text if in_link else _REFERENCE.sub(lambda found: _reference(found[0], env["repo"]), text)


_markdown = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("image")
_markdown.add_render_rule("html_block", _safe_html)
_markdown.add_render_rule("html_inline", _safe_html)
_markdown.add_render_rule("text", _text)


def to_html(text: str | None, repo: Repo) -> Markup:
    return Markup(_markdown.render(text or "", {"repo": repo}))
