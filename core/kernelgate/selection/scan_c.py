"""What a C-family file or a lit test refers to, on every branch of every `#if`."""

import codecs
import os
import re
from typing import NamedTuple

from kernelgate.syntax.includes import Include, read_includes

__all__ = ["CFile", "Include", "scan_c"]

_RUN_LINE = re.compile(rb"(?:RUN|DEFINE):(.*)")


class CFile(NamedTuple):
    includes: tuple[Include, ...]
    computed_include: bool
    names: tuple[str, ...]
    """Strings that look like file names."""
    commands: str
    """The text of its `RUN:` lines."""


def scan_c(path: str, content: bytes) -> CFile | None:
    """Read a file's includes and `RUN:` lines; return None for UTF-16, which some editors save."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    lines = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    commands = b"\n".join(line.strip() for line in _RUN_LINE.findall(lines)).replace(b"\\\n", b" ")
    return CFile(*read_includes(content), os.fsdecode(commands))
