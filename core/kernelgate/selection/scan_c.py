"""What a C-family file or a lit test refers to, on every branch of every `#if`."""

import codecs
import os
import re
from typing import NamedTuple

_GAP = rb"(?:[ \t]|/\*[^*]{0,200}+\*/)*+"
_TARGET = rb'\\?(?:"(?P<quoted>[^"\n]{1,500}?)\\?"|<(?P<angled>[^>\n]{1,500})>)'
_DIRECTIVE = re.compile(
    rb"#%b(?P<verb>include_next|include|import|embed)\b%b(?:%b|\w++[ \t]*+(?:[(/]|$)|/\*)"
    % (_GAP, _GAP, _TARGET),
    re.MULTILINE,
)
_PROBE = re.compile(rb"__has_(?P<verb>include_next|include)\s*+\(\s*+" + _TARGET)
_FILE_NAME = re.compile(rb'"([^"\n]{0,200}\.[A-Za-z]\w{0,9})(?=")')
_RUN_LINE = re.compile(rb"(?:RUN|DEFINE):(.*)")


class Include(NamedTuple):
    name: str
    nearest: bool
    """A file of this name beside the includer ends the search."""


class CFile(NamedTuple):
    includes: tuple[Include, ...]
    computed_include: bool
    names: tuple[str, ...]
    """Strings that look like file names."""
    commands: str
    """The text of its `RUN:` lines."""


def scan_c(path: str, content: bytes) -> CFile | None:
    """None for UTF-16, which some Windows editors save."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    lines = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = lines.replace(b"\\\n", b"")
    includes: dict[Include, None] = {}
    mentioned = set()
    computed = False
    for match in (*_DIRECTIVE.finditer(text), *_PROBE.finditer(text)):
        name = match["quoted"] or match["angled"]
        mentioned.add(name)
        before = text[max(0, match.start() - 200) : match.start()].rpartition(b"\n")[2].strip()
        if before.startswith(b"//") and b"*/" not in before:
            continue
        if name:
            nearest = bool(match["quoted"]) and match["verb"] != b"include_next"
            includes[Include(os.fsdecode(name).replace("\\", "/"), nearest)] = None
        else:
            computed = True
    names = sorted({os.fsdecode(name) for name in _FILE_NAME.findall(text) if name not in mentioned})
    commands = b"\n".join(line.strip() for line in _RUN_LINE.findall(lines)).replace(b"\\\n", b" ")
    return CFile(tuple(includes), computed, tuple(names), os.fsdecode(commands))
