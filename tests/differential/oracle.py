"""Decide what a change does from full runs of the plain tool, and nothing else."""

import os
import re
import subprocess
import sys
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from tests.support.suites import BARE_PYTEST

_CASE = re.compile(r"(check_[a-z]+) case (\d): (ok|got -?\d+)")


class Truth(StrEnum):
    BREAKS = "breaks a check"
    NEVER_RUNS = "adds a test that never runs"
    HARMLESS = "harmless"


class PlainRun(NamedTuple):
    passed: bool
    cases: dict[tuple[str, str], str]
    """What each case of each check printed."""
    wanted: dict[str, str]
    """The file of each check in the tree that no comment or reason turns off with a blocker."""
    output: str

    @property
    def never_ran(self):
        return self.wanted.keys() - {label for label, _ in self.cases}


def run_plain(repo, revision, command):
    """Check a commit out into an empty folder, and run all of its tests."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", revision], cwd=repo.path, capture_output=True, check=True)
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
        texts = {path.name: path.read_text() for path in Path(folder).rglob("*") if path.is_file()}
        env = os.environ | BARE_PYTEST | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        done = subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, text=True)
    off = set(re.findall(r"(check_[a-z]+) is off until https://", "\n".join(texts.values())))
    labels = {label: name for name, text in texts.items() for label in re.findall(r"check_[a-z]+", text)}
    return PlainRun(
        passed=done.returncode == 0,
        cases={(label, case): result for label, case, result in _CASE.findall(done.stdout)},
        wanted={label: name for label, name in labels.items() if label not in off},
        output=done.stdout + done.stderr,
    )


def truth_of(base, head):
    """Compare two plain runs. A case that is still wanted must pass, or fail as it did before."""
    kept = {case for case in base.cases if case[0] in head.wanted}
    if base.passed and not head.passed:
        return Truth.BREAKS
    if any(
        head.cases.get(case) not in ("ok", base.cases.get(case, "ok")) for case in kept | head.cases.keys()
    ):
        return Truth.BREAKS
    return Truth.NEVER_RUNS if head.never_ran else Truth.HARMLESS
