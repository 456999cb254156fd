"""Running tests on one side of a job, each time from a clean start."""

import hashlib
import time
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping, Sequence
from contextlib import aclosing
from itertools import takewhile

from kernelgate.model.results import ListedTest, Result, Status
from kernelgate_runner.adapters.base import Adapter
from kernelgate_runner.environments.base import Environment
from kernelgate_runner.jobs.evidence import Evidence

STEP_SECONDS = 300
"""After this long, a step of looking into failures starts no further run."""


class DeviceSick(Exception):
    """The device failed its health check, so none of its further results count."""


async def check_health(environment: Environment) -> None:
    if await environment.check_health():
        raise DeviceSick


def rounds(most: int) -> Iterator[int]:
    """Count up to `most`, stopping early once a step's time is up."""
    deadline = time.monotonic() + STEP_SECONDS
    for number in range(most):
        yield number
        if time.monotonic() > deadline:
            return


def order_hashes(tests: Iterable[ListedTest], workers: Mapping[str, int] = {}) -> dict[str, str]:
    """Return for each test a hash of the ids that come before it, and of their workers and its own."""
    before, hashes = hashlib.sha256(), {}
    for test in tests:
        if worker := workers.get(test.id):
            before.update(f"worker {worker}\n".encode())
        hashes[test.id] = before.hexdigest()[:16]
        before.update(f"{test.id}\n".encode(errors="replace"))
    return hashes


class Trials:
    """The runs of one adapter, with their results made ready for the report."""

    def __init__(self, adapter: Adapter, environment: Environment) -> None:
        self.adapter, self._environment = adapter, environment
        self._evidence = Evidence(adapter.workspace)
        self._used = False

    async def reset(self) -> None:
        """Clear away what the last run has left, unless that has been done."""
        if self._used:
            await self.adapter.reset()
        self._used = False

    async def stream(self, tests: Sequence[ListedTest]) -> AsyncGenerator[Result, None]:
        """Run tests in order, free of anything that an earlier call has left."""
        await self.reset()
        self._used = True
        files = {test.id: test.path for test in tests}
        async with aclosing(self.adapter.run(tests)) as results:
            async for result in results:
                yield self._evidence.added_to(result, files.get(result.id))
                if result.status in (Status.CRASHED, Status.TIMED_OUT):
                    await check_health(self._environment)

    async def run(self, tests: Sequence[ListedTest]) -> dict[str, Result]:
        return {result.id: result async for result in self.stream(tests)}

    async def alone(self, tests: Sequence[ListedTest], most: int) -> dict[str, Result]:
        """Run up to `most` tests, each by itself. After a pass, the next ones share a run while they pass."""
        found: dict[str, Result] = {}
        for _ in rounds(most):
            if not (left := [test for test in tests if test.id not in found]):
                break
            first, *rest = left
            found[first.id] = Result(id=first.id, status=Status.NOT_RUN)
            found |= await self.run([first] if self.adapter.narrows else left)
            if rest and self.adapter.narrows and found[first.id].status is Status.PASSED:
                results = (await self.run(rest)).values()
                found |= {r.id: r for r in takewhile(lambda r: r.status is Status.PASSED, results)}
        return {i: r.model_copy(update={"alone": True}) for i, r in found.items() if r.status.ran}

    async def find_cause(self, test: ListedTest, before: Sequence[ListedTest]) -> ListedTest:
        """Bisect for the last of the earlier tests from which a run must start for `test` to fail."""
        fails, passes = 0, len(before)
        while passes - fails > 1:
            middle = (fails + passes) // 2
            result = (await self.run([*before[middle:], test])).get(test.id)
            if result and result.status.is_failure:
                fails = middle
            else:
                passes = middle
        return before[fails]
