"""Find when markers were written, as far as the local history tells in the time allowed."""

import os
import re
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime

from kernelgate.errors import GitError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Tree
from kernelgate.model.markers import Marker
from kernelgate_cli.disabled.recent_history import Place, authors_of

_ALWAYS_BLAMED = 8
_BLAME_SECONDS = 10
_ENV = {
    "GIT_NO_LAZY_FETCH": "1",  # In a partial clone, blame would download old versions one by one.
    "GIT_ALLOW_PROTOCOL": "",
    **{f"GIT_{role}_{part}": "kernelgate" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
}
_BLAMED_LINE = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+).*\n(?:.*\n)*?author-time (-?\d+)$", re.M)


def written_on(tree: Tree, markers: Iterable[Marker], seconds: float) -> dict[Place, date]:
    """Return each marker's date, unless it is uncommitted, beyond a shallow clone or too slow to find."""
    lines: dict[str, set[int]] = {}
    for marker in markers:
        lines.setdefault(marker.path, set()).add(marker.line)
    git = replace(tree.repository, env={**tree.repository.env, **_ENV})
    try:
        return _dates(git, tree, lines, seconds) if lines else {}
    except GitError:  # There may be no commit yet.
        return {}


def _dates(git: Repository, tree: Tree, lines: dict[str, set[int]], seconds: float) -> dict[Place, date]:
    shallow = git.path / git.line("rev-parse", "--git-path", "shallow")
    undatable = set(shallow.read_text().split()) if shallow.exists() else set()
    commit = tree.revision
    if git.line("cat-file", "-t", commit) == "tree":  # A snapshot of the work tree, with objects of its own.
        commit = git.line("commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Work tree", commit)
        undatable.add(commit)

    recent = {}
    with suppress(GitError):  # Blame may still manage what was too slow here, or lacks old versions.
        recent = dict(authors_of(git, commit, lines))
    found = {place: _day(by.written) for place, by in recent.items() if by.id not in undatable}
    rest = {path: [line for line in wanted if (path, line) not in recent] for path, wanted in lines.items()}
    paths = [path for path, wanted in rest.items() if wanted]

    deadline = time.monotonic() + seconds

    def blame(index: int, path: str) -> dict[Place, date]:
        left = _BLAME_SECONDS if index < _ALWAYS_BLAMED else deadline - time.monotonic()
        if left > 0:
            ranges = (f"-L{line},{line}" for line in rest[path])
            with suppress(GitError):
                rows = git.run("blame", "-w", "--line-porcelain", *ranges, commit, "--", path, timeout=left)
                blamed = _BLAMED_LINE.findall(rows)
                return {(path, int(n)): _day(at) for sha, n, at in blamed if sha.decode() not in undatable}
        return {}

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for dates in pool.map(blame, range(len(paths)), paths):
            found |= dates
    return found


def _day(timestamp: str | bytes) -> date:
    return datetime.fromtimestamp(int(timestamp), UTC).date()
