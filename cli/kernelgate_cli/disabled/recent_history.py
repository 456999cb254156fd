"""Find which commit wrote a line, for many files in one pass. Blame walks the history for each."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from kernelgate.git.repository import Repository

Place = tuple[str, int]

_COMMITS = 500
_FILES = 2000  # They go on a command line.
_SECONDS = 2
_QUOTED_IN_PATCHES = re.compile(r'["\\\x00-\x1f\x7f]')
_DIFF = ("--literal-pathspecs", "-c", "core.quotePath=false", "diff-tree", "--stdin", "-r", "-U0", "-w", "-a")
# Content gets signs of its own, so that none of it can look like a header.
_SIGNS = ("--output-indicator-new=>", "--output-indicator-old=<")
_HEADER = re.compile(
    rb"\n(?:(?P<commit>[0-9a-f]{40,64})$|--- (?P<old>.*)\n\+\+\+ b/(?P<path>[^\t\n]*)"
    rb"(?P<hunks>.*(?:\n[@<>\\].*)*))",
    re.MULTILINE,
)
_HUNK = re.compile(rb"\n@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Commit(NamedTuple):
    id: str
    written: str
    """The author's timestamp."""
    parents: list[str]


def authors_of(git: Repository, head: str, lines: dict[str, set[int]]) -> Iterator[tuple[Place, Commit]]:
    """Yield each line's commit, unless it is older than the last few or came with a merge or new file."""
    log = git.line("rev-list", "--first-parent", f"-{_COMMITS}", "--format=%H %at %P", head)
    rows = log.split("\n")[1::2]
    commits = {id: Commit(id, written, parents) for id, written, *parents in map(str.split, rows)}
    paths = [path for path in lines if not _QUOTED_IN_PATCHES.search(path)][:_FILES]
    if not paths:
        return
    pairs = "".join(f"{commit.id} {commit.parents[0]}\n" for commit in commits.values() if commit.parents)
    patches = git.run(*_DIFF, *_SIGNS, "--", *paths, stdin=pairs.encode(), timeout=_SECONDS)

    # Each line, with its number in the commit that the walk has reached.
    followed = {path: {line: line for line in lines[path]} for path in paths}
    commit = commits[head]
    for header in _HEADER.finditer(b"\n" + patches):
        if header["commit"]:
            commit = commits[header["commit"].decode()]
        elif numbers := followed.get(path := os.fsdecode(header["path"])):
            hunks = [(int(n), int(old or 1), int(new or 1)) for old, n, new in _HUNK.findall(header["hunks"])]
            before = {line: _number_before(number, hunks) for line, number in numbers.items()}
            followed[path] = {line: number for line, number in before.items() if number}
            if len(commit.parents) == 1 and header["old"] != b"/dev/null":
                yield from (((path, line), commit) for line, number in before.items() if not number)
    *_, oldest = commits.values()
    if not oldest.parents:
        yield from (((path, line), oldest) for path, numbers in followed.items() for line in numbers)


def _number_before(number: int, hunks: list[tuple[int, int, int]]) -> int | None:
    """Return a line's old number, or None if the hunks wrote it. A deletion starts above its gap."""
    if any(start <= number < start + added for start, _, added in hunks):
        return None
    return number + sum(removed - added for start, removed, added in hunks if start < number)
