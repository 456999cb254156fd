"""The file that `--summary` names."""

from pathlib import Path

from kernelgate.errors import KernelgateError


def start_summary(file: Path) -> None:
    """Empty the file, so that a bad path fails before the work and an error leaves no older report."""
    _write(file, "")


def write_summary(file: Path, markdown: str) -> None:
    _write(file, f"{markdown}\n")


def _write(file: Path, text: str) -> None:
    try:
        file.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise KernelgateError(f"cannot write the summary to {file}: {error.strerror}") from None
