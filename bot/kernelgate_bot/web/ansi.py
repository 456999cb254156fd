"""Terminal output as HTML: colours become classes, other escape sequences go, and the rest stays text."""

import re
from collections.abc import Iterator
from itertools import islice

from markupsafe import Markup

_ESCAPE = re.compile(
    r"\x1b(?:\[([0-9;:]*)m|\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z])"
)
# What XML forbids, and what would reorder the text around it.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]"
)
_COLOURS = ("grey", "red", "green", "yellow", "blue", "magenta", "cyan", "")
_STYLES = {1: ("weight", "bold"), 2: ("weight", "dim"), 3: ("slant", "italic"), 4: ("line", "underline")}
_STYLES |= {22: ("weight", ""), 23: ("slant", ""), 24: ("line", ""), 39: ("colour", "")}
_STYLES |= {first + n: ("colour", name) for first in (30, 90) for n, name in enumerate(_COLOURS)}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def plain(text: str) -> str:
    return printable(_ESCAPE.sub("", text))


def _extended_colour(codes: Iterator[int]) -> str:
    """The nearest of the basic colours, which are legible on both backgrounds."""
    if next(codes, 0) == 2:
        channels = list(islice(codes, 3))
    elif (index := next(codes, 7)) < 16:
        return _COLOURS[index % 8]
    else:
        channels = [(index - 16) // step % 6 for step in (36, 6, 1)] if index < 232 else []
    return _COLOURS[sum(1 << n for n, level in enumerate(channels) if 2 * level > max(channels))]


def _restyle(style: dict[str, str], parameters: str) -> None:
    codes = (int(code[:4] or 0) for code in parameters.split(";") if ":" not in code)
    for code in codes:
        if code == 0:
            style.clear()
        elif code == 38:
            style["colour"] = _extended_colour(codes)
        elif code in (48, 58):
            _extended_colour(codes)
        elif code in _STYLES:
            style.update([_STYLES[code]])


def coloured(text: str) -> Markup:
    style: dict[str, str] = {}
    parts = _ESCAPE.split(text)
    spans = []
    for parameters, words in zip([None, *parts[1::2]], parts[::2], strict=True):
        if parameters is not None:
            _restyle(style, parameters)
        classes, words = " ".join(f"ansi-{name}" for name in style.values() if name), printable(words)
        spans.append(
            Markup('<span class="{}">{}</span>').format(classes, words) if classes and words else words
        )
    return Markup().join(spans)
