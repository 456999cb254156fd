"""Make the change that a seed stands for, and compare kernelgate's verdict with the plain tool's."""

import json
import os
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest import mock

from kernelgate_cli.project import open_project
from kernelgate_cli.testing.output import as_json
from kernelgate_cli.testing.recording import record_here
from kernelgate_cli.testing.running import Wanted, run_here
from tests.differential.changes import KINDS, kinds_for, with_known_failure
from tests.differential.oracle import Truth, run_plain, truth_of
from tests.differential.project import generate
from tests.differential.suites import SUITES, write
from tests.support.judged import declared
from tests.support.repos import Repo

SEEDS_PER_PROJECT = 40
"""A run of this many seeds shares one project of each suite type, whose plain result is then reused."""
_plain_runs = {}


class Trial(NamedTuple):
    seed: int
    suite: str
    kind: str
    truth: Truth
    is_right: bool
    report: dict
    """What `kernelgate test --json` would print."""
    plain_output: str

    def __str__(self):
        verdict = self.report["verdict"]
        return f"seed {self.seed} ({self.suite}, {self.kind}): {self.truth}, and the verdict is {verdict}"


def choose(seed):
    """Return a seed's suite type, kind and commits. Every four seeds cover all suite types."""
    turn, column = divmod(seed, len(SUITES))
    suite, random = list(SUITES)[column], Random(seed)
    kinds = kinds_for(suite)
    kind = kinds[(turn + 5 * column) % len(kinds)]
    base = generate(suite, Random(f"{suite} {seed // SEEDS_PER_PROJECT}"))
    return suite, kind, KINDS[kind](with_known_failure(base) if random.random() < 0.4 else base, random)


def run_trial(seed, folder, *, recorded=False):
    """Run one seed, maybe with a record of the fork point. `folder` is left holding the repository."""
    suite, kind, (base, head, tip) = choose(seed)
    repo, command = Repo(folder / "repo"), write(base).command
    fork = _commit(repo, {}, base)
    if recorded:
        with _own_cache(folder), open_project(repo.path, head="HEAD") as project:
            (cell,), _ = record_here(project, Wanted(), [declared()], quiet=True)
        assert cell.file, cell.missing
    if tip:
        _commit(repo, write(base).files, tip)
    repo.git("switch", "-qc", "change", fork)
    tested = _commit(repo, write(base).files, head)
    if tip:
        tested = repo.git("merge-tree", "--write-tree", "main", "change")

    if (tip or base) not in _plain_runs:
        _plain_runs[tip or base] = run_plain(repo, "main", command)
    before, after = _plain_runs[tip or base], run_plain(repo, tested, write(head).command)
    assert not before.never_ran, f"the base of seed {seed} does not run its tests:\n{before.output}"
    truth, report = truth_of(before, after), _run_kernelgate(repo, folder)
    return Trial(seed, suite, kind, truth, _is_right(truth, report, after), report, after.output)


def can_record(seed):
    return list(SUITES)[seed % len(SUITES)] in ("pytest", "ctest")


def run_and_discard(seed, recorded=False):
    with tempfile.TemporaryDirectory() as folder:
        return run_trial(seed, Path(folder), recorded=recorded)


def _commit(repo, old_files, project):
    return repo.commit(
        dict.fromkeys(old_files) | {name: t.encode() for name, t in write(project).files.items()}
    )


def _own_cache(folder):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    return mock.patch.dict(os.environ, XDG_CACHE_HOME=str(folder / "cache"), PATH=path)


def _run_kernelgate(repo, folder):
    """Do what `kernelgate test --base main --merge --json` does, in this process."""
    with _own_cache(folder), open_project(repo.path, base="main") as project:
        return json.loads(
            as_json(run_here(project.with_tip_merged(), Wanted(), lambda: [declared()], quiet=True).judgement)
        )


def _is_right(truth, report, head):
    passes = report["verdict"] == "pass"
    if truth is Truth.NEVER_RUNS:
        remarks = json.dumps({key: value for key, value in report.items() if key != "results"})
        return not passes or all(head.wanted[label] in remarks for label in head.never_ran)
    return passes == (truth is Truth.HARMLESS)
