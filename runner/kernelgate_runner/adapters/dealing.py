"""Dealing tests out to the worker processes of a job."""

from collections import Counter
from collections.abc import Sequence

from kernelgate.model.results import ListedTest


class Dealer:
    """Gives each test a worker, and remembers it.

    The head and the base share a dealer. So in a rerun, and on the base, a test follows the same tests in its
    process as it did in the first run, even if the change adds or deletes others.
    """

    def __init__(self, *, serial: bool = False) -> None:
        self.serial = serial
        self._dealt: dict[tuple[int, str], int] = {}

    def deal(self, tests: Sequence[ListedTest], workers: int) -> dict[str, int]:
        """Return each test's worker, counted from 0. Tests with the same `tie` get the same one."""
        if self.serial or workers == 1:
            return dict.fromkeys((test.id for test in tests), 0)
        loads = [0] * workers
        for key, size in Counter(test.tie or test.id for test in tests).items():
            loads[self._dealt.setdefault((workers, key), loads.index(min(loads)))] += size
        return {test.id: self._dealt[workers, test.tie or test.id] for test in tests}
