"""Decide whether a failure is new, flaky, or already on the merge base."""

import re
from collections.abc import Sequence
from functools import lru_cache

from kernelgate.engine.verdict.model import Blame
from kernelgate.model.results import Result, Status

_MISSING_FILE = re.compile(
    r"no such file|no module named|not ?found|cannot (?:open|import|find)|does not exist", re.I
)
_INCIDENTAL = re.compile(r"[^\s'\"]*/|\d+")


def comparable(base: Sequence[Result], head: Sequence[Result]) -> list[Result]:
    """Drop the base results that failed for want of a file that the head has, such as an ignored one."""
    at_head = {line for result in head for line in _missing_files(result)}
    fails = any(result.status.is_failure for result in head)
    return [result for result in base if not fails or _missing_files(result) <= at_head]


def _missing_files(result: Result) -> set[str]:
    lines = result.message.splitlines() if result.status.is_failure else ()
    return {_INCIDENTAL.sub("", line[:300]) for line in lines if _MISSING_FILE.search(line)}


@lru_cache(maxsize=1024)  # Nearly all tests of a run have the same statuses.
def blame(head: tuple[Status, ...], base: tuple[Status, ...], *, every_run_counts: bool) -> Blame | None:
    """Classify one test from its runs in one job. Return None if it neither fails nor is fixed."""
    head = tuple(status for status in head if status.ran)
    base = tuple(status for status in base if status.ran)
    failures = [status for status in head if status.is_failure]
    fails_on_base = bool(base) and Status.PASSED not in base
    if not failures:
        return Blame.FIXED if head and fails_on_base else None
    if every_run_counts or not base:
        return Blame.NO_BASELINE
    # A wrong answer on the base is no excuse for a crash at the head.
    alike = set(failures) <= set(base)
    if len(failures) == len(head):
        return Blame.ALREADY_FAILING if alike and fails_on_base else Blame.NEW
    return Blame.FLAKY if alike or len(failures) == 1 else Blame.NEW
