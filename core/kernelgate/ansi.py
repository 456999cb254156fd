"""Remove terminal escape sequences from a tool's output."""


def strip_ansi(text: str) -> str:
    if "\x1b" not in text:
        return text
    from rich.ansi import re_ansi  # Slow to import, and most output is plain.

    return re_ansi.sub("", text)
