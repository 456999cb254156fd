"""Picking the few lines that matter out of a tool's output."""

import re
import signal

from kernelgate import limits
from kernelgate.ansi import strip_ansi

_LINES = 8
_WIDTH = 400
_BUILD_ERROR = re.compile(
    r"^CMake Error|(?:^|[\s:])(?:fatal )?error(?: [A-Z]*#?\d+(?:-D)?)?\s?:|undefined reference to "
    r"|multiple definition of |No rule to make target|: (?:command )?not found$"
)
_NOT_AN_ERROR = re.compile(r"^\S+ (?:warning|note): |^ *\d* \| ")  # Or the source that a compiler quotes.
_TEST_ERROR = re.compile(
    r": Failure$|[Aa]ssertion|\berror:|\bERROR\b|terminate called|Traceback \(most recent|\bFAIL"
)


def _lines(output: str) -> list[str]:
    return [line.rstrip()[:_WIDTH] for line in strip_ansi(output).splitlines() if line.strip()]


def first_build_error(output: str) -> str:
    """Return the first error of the compiler, the linker or CMake as one line, or else the last line."""
    lines = _lines(output)
    for index, line in enumerate(lines):
        if _BUILD_ERROR.search(line) and not _NOT_AN_ERROR.search(line):
            # CMake gives the place first and the cause on the next line.
            cause = lines[index + 1 : index + 2] if line.startswith("CMake Error") and line[-1] == ":" else []
            return " ".join(part.strip() for part in (line, *cause))
    return lines[-1].strip() if lines else ""


def failure_lines(output: str) -> str:
    """Return a few lines from the first that reads as a failure, or else the last few."""
    lines = _lines(output)
    start = next((i for i, line in enumerate(lines) if _TEST_ERROR.search(line)), max(0, len(lines) - _LINES))
    return "\n".join(lines[start : start + _LINES])


def clipped(output: str) -> str:
    """Cut the middle out of output that is over the limit for logs."""
    if len(output) <= limits.LOG_CHARACTERS:
        return output
    half = limits.LOG_CHARACTERS // 2 - 8
    return f"{output[:half]}\n[...]\n{output[-half:]}"


def ending(exit_code: int) -> str:
    """Describe how a program ended, in words that follow its name."""
    if -exit_code in signal.valid_signals():
        return f"was killed by signal {-exit_code} ({signal.strsignal(-exit_code)})"
    return f"exited with code {exit_code}"
