"""Terminal output as HTML: colours become classes, other escape sequences go, and the rest stays text."""

import re

from markupsafe import Markup
from rich.color import ColorSystem
from rich.style import Style

from kernelgate.ansi import strip_ansi, styled_runs

# What XML forbids, and what would reorder the text around it.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]"
)
_COLOURS = ("grey", "red", "green", "yellow", "blue", "magenta", "cyan", "")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def plain(text: str) -> str:
    return printable(strip_ansi(text))


def _span(words: str, style: Style) -> str:
    names = [name for name in ("bold", "dim", "italic", "underline") if getattr(style, name)]
    # Only the basic colours are legible on both backgrounds.
    if style.color and (number := style.color.downgrade(ColorSystem.STANDARD).number) is not None:
        names.append(_COLOURS[number % 8])
    classes = " ".join(f"ansi-{name}" for name in names if name)
    return Markup('<span class="{}">{}</span>').format(classes, words) if classes else words


def coloured(text: str) -> Markup:
    return Markup().join(_span(printable(words), style) for words, style in styled_runs(text) if words)
