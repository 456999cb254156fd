"""Show a repository's text safely on a terminal."""


def one_line(text: str) -> str:
    """Return the text with line breaks and terminal escapes spelt out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
