"""Whose failure is it?"""

from functools import lru_cache

from kernelgate.results import Status
from kernelgate.verdict.model import Blame


@lru_cache(maxsize=1024)  # Nearly all tests of a run have the same statuses.
def blame(head: tuple[Status, ...], base: tuple[Status, ...], *, every_run_counts: bool) -> Blame | None:
    """From one test's runs in one job, so on one device and driver. None when there is nothing to explain."""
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
