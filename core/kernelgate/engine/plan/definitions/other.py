"""Find the deleted tests of a command suite that is written in a language with no reader here."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from kernelgate.config.models import Suite
from kernelgate.frameworks.definitions import EditedDefinition, Language
from kernelgate.git.trees import Change
from kernelgate.selection import kinds
from kernelgate.syntax.source import is_test_path

_NAME = re.compile(r"""(["'`])([^"'`\n]{1,200}+)\1""")
_WORD = re.compile(r"\w[\w-]*+")


def other_edits(change: Change, suite: Suite) -> Iterator[EditedDefinition]:
    """Yield the names that the suite's changed files held, and that none of its test files still does."""

    def in_suite(path: str) -> bool:
        inside = PurePosixPath(path).is_relative_to(suite.root) or path in (suite.run or "")
        return inside and not path.endswith(kinds.PROSE)

    changed = [old for old, _ in change.files if old in change.base.files and in_suite(old)]
    if not changed:
        return
    touched = set(change.paths)
    holders = [
        path
        for path in change.head.files
        if in_suite(path) and (path in touched or is_test_path(path) or path in (suite.run or ""))
    ]
    after = change.head.parse(holders, _names)
    left = set[str]().union(*filter(None, after.values()))
    for path, names in change.base.parse(changed, _names).items():
        if after.get(path, ()) is not None:
            for name in sorted((names or frozenset()) - left):
                yield EditedDefinition(language=Language.OTHER, path=path, name=name)


def _names(path: str, content: bytes) -> frozenset[str]:
    """Return a file's own name, and its identifiers and quoted strings. Those in comments count too."""
    text = "" if b"\0" in content else content.decode(errors="replace")
    file = PurePosixPath(path)
    return frozenset(
        {path, file.name, file.stem, *_WORD.findall(text), *(m[2] for m in _NAME.finditer(text))}
    )
