"""Writing generated commits into a repository."""

import os
import subprocess
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from tests.support.repos import Repo

_FIRST_DAY = 1_600_000_000
_DAY = 86_400


class Commit(NamedTuple):
    files: Mapping[str, str]
    branch: str = "main"
    """Any other branch starts from `main`."""


def write_repository(folder: Path, commits: Iterable[Commit]) -> Repo:
    """Packed, with `main` checked out and a settled index, as a clone is once it has been used."""
    repo = Repo(folder)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as importer:
        for day, (files, branch) in enumerate(commits):
            head = f"commit refs/heads/{branch}\ncommitter author <author@example.invalid> "
            head += f"{_FIRST_DAY + day * _DAY} +0000\ndata 6\nChange\n"
            importer.stdin.write((head + "from refs/heads/main\n" * (branch != "main")).encode())
            for path, text in files.items():
                content = text.encode()
                importer.stdin.write(
                    b"M 644 inline %b\ndata %d\n%b\n" % (path.encode(), len(content), content)
                )
    assert importer.returncode == 0
    repo.git("reset", "--quiet", "--hard")
    # Git reads again any file that was written in the same second as the index.
    time.sleep(1)
    repo.git("update-index", "--refresh", "--force-write-index")
    os.sync()
    return repo
