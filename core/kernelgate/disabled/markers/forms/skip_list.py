"""Files that list tests to leave out: one to a line, under comment headers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify_disable
from kernelgate.disabled.markers.list_matching import LIST_FORM
from kernelgate.disabled.markers.list_names import is_configured, is_list_path
from kernelgate.disabled.markers.settings import ScannedFile, ScanSettings
from kernelgate.model.markers import Kind, Marker, Scope

_ENDINGS = (
    ".txt",
    ".tbl",
    ".list",
    ".lst",
    ".filter",
    ".match",
    ".xfail",
    ".skip",
    ".csv",
    ".toml",
    ".ini",
    ".conf",
    "list",
    "tests",
)
_OTHER_FORMS = (".yaml", ".yml", ".json", ".py", "CMakeLists.txt")
_TEST_ID = re.compile(r"[\w./-]+::\w.*|[\w./*-]*[tT]est[\w./*-]*(?:\[.*\])?|[\w/*]+\.[A-Z*][\w/*]*")
_GTEST_ID = re.compile(r"[\w/*]*[A-Z][\w/*]*\.[\w*]+(?:/\S*)?")
_SEPARATORS = {"csv": r",(?![^\[]*\])", **dict.fromkeys(("toml", "ini", "conf"), r"\s[#=]\s*")}
"""What parts an entry from its reason, by the file's ending."""
_STRUCTURE = re.compile(r"\[[\w. -]*\]|\],?|[\w.-]+ ?=(?: ?\[.*)?")
_ID_CHARACTERS = 500
_TAGS = re.compile(r"^(?:\{\{\w+\}\})+")


class _Entry(NamedTuple):
    line: int
    text: str
    comment: str


class _Group(NamedTuple):
    entries: list[_Entry]
    said: list[str]
    lines: list[int]
    """The header's lines, which are removed with the last entry."""


def _claims(path: str, settings: ScanSettings) -> bool:
    looks_like_list = (path.endswith(_ENDINGS) or "." not in path.rpartition("/")[2]) and is_list_path(path)
    return (looks_like_list or is_configured(path, settings)) and not path.endswith(_OTHER_FORMS)


def _find(source: ScannedFile) -> Iterator[Marker]:
    path = source.path
    if source.text.startswith("#!") or "\0" in source.text:
        return
    trusted = path.endswith(".filter") or is_configured(path, source.settings)
    shape = _GTEST_ID if path.endswith(".match") else _TEST_ID
    for group in _groups(source):
        shared = classify_disable(source, " ".join(group.said))
        for line, text, comment in group.entries:
            if not (trusted or shape.fullmatch(text[:_ID_CHARACTERS])):
                continue
            own = classify_disable(source, comment) if comment else shared
            yield Marker(
                path=path,
                line=line,
                end_line=line,
                test=text,
                kind=Kind.DISABLED,
                form="list-entry",
                scope=Scope.TEST,
                blockers=own.blockers or shared.blockers,
                reason=own.reason,
                removal=source.without_lines([line, *(group.lines if len(group.entries) == 1 else ())]),
                reaches=(text,),
            )


def _entry(number: int, text: str, separator: str) -> _Entry:
    entry, *comment = re.split(separator, text, maxsplit=1)
    entry = entry.strip().removesuffix(",")
    entry = entry[1:-1] if entry[:1] in "\"'" and entry.endswith(entry[:1]) else entry
    return _Entry(number, _TAGS.sub("", entry).replace("{{.*}}", "*"), "".join(comment))


def _groups(source: ScannedFile) -> Iterator[_Group]:
    """Split a text list into groups at each blank line or new header."""
    group = _Group([], [], [])
    separator = _SEPARATORS.get(source.path.rpartition(".")[2], r"\s#\s*")
    for number, line in enumerate(source.lines, 1):
        text = line.strip()
        if text.startswith("#") and "::" in text and _TEST_ID.fullmatch(text.lstrip("# ")[:_ID_CHARACTERS]):
            continue
        if not text or (text.startswith("#") and group.entries):
            yield group
            group = _Group([], [], [])
        if text.startswith("#"):
            group.said.append(text.lstrip("# "))
            group.lines.append(number)
        elif text and not _STRUCTURE.fullmatch(text) and (entry := _entry(number, text, separator)).text:
            group.entries.append(entry)
    yield group


FINDER = Finder(_find, {"list-entry": LIST_FORM}, None, ("",), claims=_claims)
