"""Write Markdown for GitHub in which users' text stays text: no mention, link, tag or broken table."""

import re
from collections.abc import Callable
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from kernelgate.ansi import strip_ansi
from kernelgate.engine.conclusion import count

BODY_BYTES = 65_000
"""GitHub takes 65,535 bytes in a check's summary, and a few more characters in a comment."""

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_PLAIN_WORD = re.compile(r"\(?(?:[A-Za-z]+(?:[-'][a-z]+)*|\d{1,3}(?:,\d{3})*)\)?[,.;:!?]?")


def backticks(text: str, at_least: int) -> str:
    return "`" * max(at_least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most * 2 // 3]}…{text[-(most // 3) :]}"


def code(value: object, most: int = 300) -> str:
    text = _shorten(" ".join(_UNPRINTABLE.sub("", strip_ansi(str(value))).split()), most) or " "
    ticks = backticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"{ticks}{text}{ticks}"


def cell(value: object) -> str:
    """Format a value as code in a table, which splits at a pipe even inside a code span."""
    return code(value, 120).replace("|", "\\|")


def block(text: str, lines: int = 15, language: str = "text") -> str:
    kept = _UNPRINTABLE.sub("", strip_ansi(text)).strip("\n").split("\n")
    if len(kept) > lines:
        kept = [*kept[: lines // 2], "…", *kept[-(lines // 2) :]]
    body = "\n".join(_shorten(line, 1000) for line in kept)
    return f"{backticks(body, 3)}{language}\n{body}\n{backticks(body, 3)}"


def prose(text: str) -> str:
    """Format a sentence that holds users' text. Whatever is not a plain word becomes code."""
    runs = groupby(_shorten(text, 600).split(), lambda word: bool(_PLAIN_WORD.fullmatch(word)))
    return " ".join(" ".join(words) if plain else _in_sentence(" ".join(words)) for plain, words in runs)


def _in_sentence(words: str) -> str:
    """Format words as code, with the sentence's own brackets and stops left outside."""
    words = words.replace("`", "")
    inner = words.rstrip(",.;:") or words
    surplus = inner.count("(") - inner.count(")") if len(inner) > 1 else 0
    start = int(surplus > 0 and inner.startswith("("))
    end = len(inner) - (surplus < 0 and inner.endswith(")"))
    return words[:start] + code(words[start:end]) + words[end:]


def templates(package: str) -> Environment:
    """Return an environment for the Markdown templates in a package's `templates` folder."""
    environment = Environment(
        loader=PackageLoader(package),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(code=code, cell=cell, block=block, prose=prose, count=count)
    return environment


def fitted(render: Callable[[int], str], most: int = 50) -> str:
    """Render with ever shorter lists until the text fits GitHub's limits."""
    while len((text := render(most)).encode()) > BODY_BYTES and most:
        most //= 2
    return text.strip()
