"""Tell from names alone whether a file or a collection is a skip list, and whether an entry is a test."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache

from kernelgate.disabled.markers.settings import ScanSettings

_LIST_PATH = re.compile(
    r"skip(?:ped|s)?(?:[_.-]?(?:list|test)|[./])|[_-]skips?[_-]|xfail|(?:known|expected)[_-]?(?:fail|issue)"
    r"|(?:disabled?|excluded?|deselect(?:ed)?|failing|broken|flaky)[_-]?(?:list|test)|(?:black|block|deny)[_-]?list"
    r"|tests?[_-](?:to[_-])?(?:skip|disabled|exclude)|(?:^|/)\.?ci/.*\.filter$|\.match$",
    re.IGNORECASE,
)
_OFF = re.compile(
    r"\b(?:skip(?:s|ped|list)?|xfail\w*|fail(?:s|ing|ures)?|disabled?|broken|flaky|crash(?:es|ing)"
    r"|deselect(?:ed)?|quarantined?|(?:black|block|deny) ?list\w*|known (?:issues|bugs|failure))\b"
    r"|\bexclude\w* .*\btests?\b|\btests? .*\bexclude"
)
_OF_TESTS = re.compile(
    r"\bxfail|\b(?:known|expected) (?:\w+ )?fail|^(?!.*\b(?:dir|folder|path|type|dtype|device|arch))"
    r".*\b(?:tests|testcases|cases)\b"
)
_NEGATED = re.compile(r"\b(?:no|not|never|dont|un|unskip|reasons?|messages?|msg|count|fast|on fail\w*)\b")
_TEST_ID = re.compile(
    r"(?:[\w./*-]*[/.])?(?:test_|test[A-Z]|Test[A-Z_])[\w./*-]*(?:(?:::|[\[(]| \().*)?"
    r"|[\w./-]+\.py::\w.*|[\w./-]+_test(?:\.\w+)?|[\w/]*[a-z]Tests?(?:/\w+)?\.[\w*][\w/*]*"
)
_ID_CHARACTERS = 500
NOT_LISTS = (".github/workflows/", ".github/ISSUE_TEMPLATE/")
_WORDS = (
    "skip|fail|disable|broken|flaky|crash|quarantine|known|exclude|deselect|deny|black|blocklist|block_list"
)
KEYWORDS = tuple(spelling for word in _WORDS.split("|") for spelling in (word, word.upper(), word.title()))
"""A file that holds a skip list holds one of these."""


class Trust(IntEnum):
    """How much a name says about the strings under it."""

    NONE = 0
    OFF = 1
    """They are off, and count if they look like tests, as under `SKIPS`."""
    TESTS = 2
    """They are tests that are off, however they look, as under `known_failures`."""


@lru_cache(maxsize=4096)
def trust_in(name: str) -> Trust:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", name).lower()
    if not re.fullmatch(r"[\w-]{1,100}", name) or is_test_id(name) or _NEGATED.search(words):
        return Trust.NONE
    return Trust.NONE if not _OFF.search(words) else Trust.TESTS if _OF_TESTS.search(words) else Trust.OFF


def is_test_id(text: str) -> bool:
    is_list = re.fullmatch(
        r"(?i)test_?(?:skips|failures|xfails|\w*list)|(?:skip|xfail|disable)\w*_test", text
    )
    return not is_list and _TEST_ID.fullmatch(text[:_ID_CHARACTERS]) is not None


def is_list_path(path: str) -> bool:
    return _LIST_PATH.search(path) is not None and not path.startswith(NOT_LISTS)


def is_configured(path: str, settings: ScanSettings) -> bool:
    return bool(settings.lists) and _matcher(settings.lists)(path)


@lru_cache(maxsize=64)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # Slow to import, and few repositories name lists.

    return GitIgnoreSpec.from_lines(patterns).match_file
