"""The files that C-family code includes or names, in every arm of every `#if`.

Unlike `cpp.Code`, this reads inside strings and block comments: kernel source is often kept in a string,
and an include too many only selects more tests.
"""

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


class Include(NamedTuple):
    name: str
    nearest: bool
    """A file of this name beside the includer ends the search."""


class Includes(NamedTuple):
    includes: tuple[Include, ...]
    computed: bool
    """Whether a macro gives the name of some included file."""
    names: tuple[str, ...]
    """Other strings that look like file names."""


def read_includes(content: bytes) -> Includes:
    text = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\\\n", b"")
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
    return Includes(tuple(includes), computed, tuple(names))
