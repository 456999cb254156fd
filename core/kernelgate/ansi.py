"""Read the terminal escape sequences in a tool's output. rich is slow to import, so it is loaded late."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.style import Style

# Links, titles and character sets. rich misreads some, and takes quadratic time on unterminated `ESC ]`.
_MISREAD = re.compile(r"\x1b(?:\](?:[^\x07\x1b\n]*(?:\x07|\x1b\\))?|[()][0-9A-Z]?)")
# XML cannot hold the escape character, so CTest, pytest, and Catch2 or doctest each spell it their own way.
_SPELT_OUT = re.compile(r"\[NON-XML-CHAR-0x1B\]|(?:#x1B|\\x1B)(?=\[[\d;]*[mK])")
_NO_EFFECT = "\x1b[K"  # Put in their place, so that the text around one cannot join into another.
_LONGEST_STYLE = 100  # rich raises an error on a number with thousands of digits.


def _restored(text: str) -> str:
    return _SPELT_OUT.sub("\x1b", text) if "x1B" in text else text


def strip_ansi(text: str) -> str:
    if "\x1b" not in (text := _restored(text)):
        return text
    from rich.ansi import re_ansi

    return re_ansi.sub("", _MISREAD.sub(_NO_EFFECT, text))


def styled_runs(text: str) -> Iterator[tuple[str, "Style"]]:
    """Yield each stretch of text between escape sequences, with its style."""
    from rich.ansi import AnsiDecoder, re_ansi

    # The decoder is shown only the sequences, since it would drop the text before a carriage return.
    text, decoder, start = _MISREAD.sub(_NO_EFFECT, _restored(text)), AnsiDecoder(), 0
    for sequence in re_ansi.finditer(text):
        yield text[start : sequence.start()], decoder.style
        decoder.decode_line(sequence[0][:_LONGEST_STYLE])
        start = sequence.end()
    yield text[start:], decoder.style
