"""Files that list tests to leave out: one to a line under comment headers, or in YAML groups."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from kernelgate.disabled.markers.form import Finder, Form
from kernelgate.disabled.markers.kinds import classify_disable
from kernelgate.disabled.markers.settings import ScannedFile, ScanSettings
from kernelgate.disabled.markers.test_ids import same_case
from kernelgate.model.markers import Kind, Marker, Scope

_ENDINGS = (".txt", ".tbl", ".list", ".lst", ".yaml", ".yml", ".filter", ".match", "list", "tests")
_LIST_PATH = re.compile(
    r"skip(?:ped|s)?(?:[_.-]?(?:list|test)|[./])|[_-]skips?[_-]|xfail|(?:known|expected)[_-]?(?:fail|issue)"
    r"|(?:disabled?|excluded?|failing|broken|flaky)[_-]?(?:list|test)|(?:black|block|deny)[_-]?list"
    r"|tests?[_-](?:to[_-])?(?:skip|disabled|exclude)|(?:^|/)\.?ci/.*\.filter$|\.match$",
    re.IGNORECASE,
)
_TEST_ID = re.compile(r"[\w./-]+::\w.*|[\w./*-]*[tT]est[\w./*-]*(?:\[.*\])?|[\w/*]+\.[A-Z*][\w/*]*")
_GTEST_ID = re.compile(r"[\w/*]*[A-Z][\w/*]*\.[\w*]+(?:/\S*)?")
_ID_CHARACTERS = 500
_TAGS = re.compile(r"^(?:\{\{\w+\}\})+")
_YAML_KEY = re.compile(r"(- +| *)([\w-]+):(?: +(.*))?$")


class _Entry(NamedTuple):
    line: int
    text: str
    comment: str


class _Group(NamedTuple):
    entries: list[_Entry]
    said: list[str]
    lines: list[int]
    """The header's lines, which are removed with the last entry."""
    conditions: list[str]


def _claims(path: str, settings: ScanSettings) -> bool:
    is_other = path.endswith("CMakeLists.txt") or path.startswith(".github/workflows/")
    looks_like_list = path.endswith(_ENDINGS) and not is_other and _LIST_PATH.search(path) is not None
    return looks_like_list or _is_configured(path, settings)


def _is_configured(path: str, settings: ScanSettings) -> bool:
    return bool(settings.lists) and _matcher(settings.lists)(path)


@lru_cache(maxsize=64)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # Slow to import, and few repositories name lists.

    return GitIgnoreSpec.from_lines(patterns).match_file


def _find(source: ScannedFile) -> Iterator[Marker]:
    path = source.path
    trusted = path.endswith(".filter") or _is_configured(path, source.settings)
    shape = _GTEST_ID if path.endswith(".match") else _TEST_ID
    is_yaml = path.endswith((".yaml", ".yml"))
    for group in _yaml_groups(source) if is_yaml else _plain_groups(source):
        header = " ".join(group.said)
        shared = classify_disable(source, header)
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
                form="list-yaml" if is_yaml else "list-entry",
                scope=Scope.TEST,
                condition=" ".join(group.conditions),
                blockers=own.blockers or shared.blockers,
                reason=own.reason,
                removal=source.without_lines([line, *(group.lines if len(group.entries) == 1 else ())]),
                reaches=(text,),
            )


def _entry(number: int, text: str) -> _Entry:
    entry, *comment = re.split(r"\s#\s*", text, maxsplit=1)
    entry = entry.strip()
    entry = entry[1:-1] if entry[:1] in "\"'" and entry.endswith(entry[:1]) else entry
    return _Entry(number, _TAGS.sub("", entry).replace("{{.*}}", "*"), "".join(comment))


def _plain_groups(source: ScannedFile) -> Iterator[_Group]:
    """Split a text list into groups at each blank line or new header."""
    group = _Group([], [], [], [])
    for number, line in enumerate(source.lines, 1):
        text = line.strip()
        if text.startswith("#") and "::" in text and _TEST_ID.fullmatch(text.lstrip("# ")[:_ID_CHARACTERS]):
            continue
        if not text or (text.startswith("#") and group.entries):
            yield group
            group = _Group([], [], [], [])
        if text.startswith("#"):
            group.said.append(text.lstrip("# "))
            group.lines.append(number)
        elif text and (entry := _entry(number, text)).text:
            group.entries.append(entry)
    yield group


def _yaml_groups(source: ScannedFile) -> Iterator[_Group]:
    """Split a YAML list into groups, by line: a parser would lose comments and line numbers."""
    group, key, comment = _Group([], [], [], []), "", ""
    for number, line in enumerate(source.lines, 1):
        text = line.strip()
        field = _YAML_KEY.match(line)
        if field and (field[1].startswith("-") or not field[1]):
            yield group
            group = _Group([], [comment], [], [])
        if text.startswith("#"):
            comment += " " + text.lstrip("# ")
            continue
        key = field[2] if field else key
        if not field and text.startswith("- ") and key not in ("reason", "issues"):
            entry = _entry(number, text[2:])
            group.entries.append(entry._replace(comment=f"{comment} {entry.comment}".strip()))
        elif text:
            value = (field[3] or "") if field else text
            (group.conditions if key == "condition" else group.said).append(
                value if key in ("reason", "condition") or "/" in value else ""
            )
            group.lines.append(number)
        comment = ""
    yield group


def _covers(marker: Marker, test_id: str, test_path: str | None) -> bool:
    return any(_entry_matches(entry, test_id) for entry in marker.reaches)


def _entry_matches(entry: str, test_id: str) -> bool:
    if entry.endswith("@regexp"):
        # Only the bracketed parameters are a pattern. Running a repository's regex could stall the caller.
        function, _, parameters = entry.removesuffix("@regexp").partition("[")
        regex = parameters.removesuffix("]").removeprefix('r"').removesuffix('"')
        pattern = re.sub(r"\.[*+]", "*", f"*{regex}*").replace("*^", "").replace("$*", "").replace("\\", "")
        listed, _, listed_parameters = test_id.partition("[")
        return _entry_matches(function, listed) and fnmatchcase(listed_parameters.removesuffix("]"), pattern)
    if "::" in entry or entry.endswith(".py"):
        whole = f"/{test_id}"
        return whole.endswith(f"/{entry}") or f"/{entry}[" in whole or f"/{entry}::" in whole
    name = test_id.partition("::")[2]
    candidates = (test_id, name, test_id.partition("::")[0], name.partition("[")[0])
    if "*" in entry:
        return any(fnmatchcase(candidate, entry.replace("[", "[[]")) for candidate in candidates if candidate)
    return entry in candidates or test_id.endswith(f"/{entry}") or same_case(entry, name or test_id)


_FORMS = dict.fromkeys(("list-entry", "list-yaml"), Form(_covers, crosses_suites=True))
FINDER = Finder(_find, _FORMS, None, ("",), claims=_claims)
