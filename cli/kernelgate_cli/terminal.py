"""Show a repository's text safely on a terminal, or in the log of a job in GitHub Actions."""

import os
import re

# Actions reads a line as a command if it starts with `::`, or has `##[` anywhere.
_WORKFLOW_COMMAND = re.compile(r"^\s*:(?=:)|##(?=\[)", re.MULTILINE)


def one_line(text: str) -> str:
    """Return the text with line breaks and terminal escapes spelt out, and with no workflow command."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    return without_workflow_commands(text)


def without_workflow_commands(text: str) -> str:
    """In GitHub Actions, put a backslash into whatever it would obey."""
    if ("::" in text or "##[" in text) and os.environ.get("GITHUB_ACTIONS"):
        return _WORKFLOW_COMMAND.sub(r"\g<0>\\", text)
    return text
