"""The file that `--summary` names."""

import os
from contextlib import suppress
from pathlib import Path

from kernelgate.errors import KernelgateError


def start_summary(file: Path) -> None:
    """Try the path, so that a bad one fails before the work and an error leaves no older report."""
    _write(file, "")
    if file.is_file() and not (file.is_symlink() or _is_step_summary(file)):
        with suppress(OSError):
            file.unlink()  # In the work tree, it would count as part of the change.


def write_summary(file: Path, markdown: str) -> None:
    _write(file, f"{markdown}\n")


def _is_step_summary(file: Path) -> bool:
    """Return whether this is the file that all commands of a step in GitHub Actions add to."""
    return str(file) == os.environ.get("GITHUB_STEP_SUMMARY")


def _write(file: Path, text: str) -> None:
    try:
        with file.open("a" if _is_step_summary(file) else "w", encoding="utf-8", errors="replace") as stream:
            # Without an empty line, Markdown would join the report to the text before it.
            stream.write(f"\n{text}" if text and stream.seekable() and stream.tell() else text)
    except OSError as error:
        raise KernelgateError(f"cannot write the summary to {file}: {error.strerror}") from None
