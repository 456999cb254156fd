"""Find the words that a change removes, by which the verdict tells a deleted test from a lost one."""

import re
from collections import Counter
from pathlib import PurePosixPath

from kernelgate.engine.plan.model import RemovedNames
from kernelgate.frameworks.diff import WORD
from kernelgate.git.trees import Change
from kernelgate.syntax import suffixes

_WORDS_KEPT = 20_000
_PROSE = {".md", ".rst", ".svg", ".html", ".lock"}
_COMMENT = re.compile(r"(?:#\s|//).*")
_PREFIXED_TEST = re.compile(r"(?![Tt]est)\w+?([Tt]est\w*)")
_TEST_MACRO = re.compile(r"(?:TEST|SCENARIO)\w{0,40}\s*\(([^;]{0,2000}?)\)\s*[;{]")


def removed_names(change: Change) -> dict[str, RemovedNames]:
    """Return the words removed from each file. Past the limit, a deleted test shows as lost."""
    moves = {old: new for old, new in change.files if old and PurePosixPath(old).suffix not in _PROSE}
    after = {path: _words(path, text) for path, text in change.head.read(filter(None, moves.values()))}
    taken: list[tuple[str, str, bool]] = []
    for path, text in change.base.read(moves):
        before = _words(path, text)
        left = after[new] if (new := moves[path]) else Counter()
        if before is not None and left is not None:
            hidden = _hidden(before, left) if path.endswith(".py") else set()
            taken += ((path, word, word in left) for word in before - left if word not in hidden)
    taken.sort(key=lambda row: ("test" not in row[1].lower(), "test" not in row[0].lower()))
    files: dict[str, tuple[list[str], list[str]]] = {}
    for path, word, remains in taken[:_WORDS_KEPT]:
        files.setdefault(path, ([], []))[remains].append(word)
    return {path: RemovedNames(gone=tuple(gone), fewer=tuple(fewer)) for path, (gone, fewer) in files.items()}


def _hidden(before: Counter[str], after: Counter[str]) -> set[str]:
    """Return the tests that were hidden and not deleted, as `test_a` is by an unused `_test_a`."""
    unused = (word for word, count in after.items() if count == 1 and word not in before)
    return {found[1] for word in unused if (found := _PREFIXED_TEST.fullmatch(word))}


def _words(path: str, content: bytes | None) -> Counter[str] | None:
    if content is None or b"\0" in content:
        return None
    code = _COMMENT.sub("", content.decode(errors="replace"))
    if path.endswith(suffixes.CPP + suffixes.KERNELS):
        code = " ".join(_TEST_MACRO.findall(code))
    return Counter(WORD.findall(code))
