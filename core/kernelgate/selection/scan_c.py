"""What a C-family file or a lit test refers to, on every branch of every `#if`."""

import codecs
import os
import re
from typing import NamedTuple

from kernelgate.syntax.includes import Include, read_includes

_RUN_LINE = re.compile(rb"(?:RUN|DEFINE):(.*)")
_WORD_IN_QUOTES = re.compile(rb'"([\w./%*+-]{2,200})"')
_LISTERS = (b"opendir", b"scandir", b"directory_iterator", b"FindFirstFile")
_PYTHON_IMPORT = re.compile(rb'(?:ImportModule|::import)\w*\(\s*"([\w.]+)"')


class CFile(NamedTuple):
    includes: tuple[Include, ...]
    computed_include: bool
    names: tuple[str, ...]
    """Strings that look like file names."""
    commands: str
    """The text of its `RUN:` lines."""
    words: tuple[str, ...]
    """Other strings of one word, which may name a folder or a file with no suffix."""
    lists_folders: bool
    modules: tuple[str, ...]
    """The Python modules that it imports."""


def scan_c(path: str, content: bytes) -> CFile | None:
    """Read a file's includes and `RUN:` lines; return None for UTF-16, which some editors save."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    lines = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    commands = b"\n".join(line.strip() for line in _RUN_LINE.findall(lines)).replace(b"\\\n", b" ")
    found = read_includes(content)
    words = set(map(os.fsdecode, _WORD_IN_QUOTES.findall(content)))
    imports_python = b"ImportModule" in content or b"::import" in content
    return CFile(
        *found,
        commands=os.fsdecode(commands),
        words=tuple(sorted(word for word in words if "." not in word.rpartition("/")[2])),
        lists_folders=any(lister in content for lister in _LISTERS),
        modules=tuple(map(os.fsdecode, _PYTHON_IMPORT.findall(content))) if imports_python else (),
    )
