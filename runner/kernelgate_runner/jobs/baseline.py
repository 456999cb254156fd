"""List and run tests at the merge base, on the job's own device, only as far as the verdict needs."""

import math
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress

from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import Hints, TestSpec
from kernelgate.model.results import ListedTest, Result, Status, TestReport
from kernelgate_runner.adapters.base import Adapter, SuiteError, Workspace
from kernelgate_runner.adapters.registry import adapter_for
from kernelgate_runner.environments.base import Environment

BASE_RUNS = 3
SAMPLE_SECONDS = 300
_FIRST_BATCH = 20


class DeviceSick(Exception):
    """The device failed its health check, so none of its further results count."""


async def check_health(environment: Environment) -> None:
    if await environment.check_health():
        raise DeviceSick


async def close_quietly(adapter: Adapter) -> None:
    """Close an adapter whose bad exit is not the change's fault: the merge base's, or an ended job's."""
    with suppress(SuiteError):
        await adapter.close()


class Baseline:
    """One job's merge base. A failure to check it out, build it or list it is reported once."""

    def __init__(
        self, spec: TestSpec, hints: Hints, environment: Environment, emit: Callable[[TestReport], None]
    ) -> None:
        self._spec, self._environment, self._emit = spec, environment, emit
        self._adapter: Adapter | None = None
        self._listing: dict[str, ListedTest] | None = None
        self._broken = spec.base_suite is None
        self._cached: dict[str, list[Result]] = defaultdict(list)
        for result in hints.base_results:
            if result.status is not Status.NOT_RUN:
                self._cached[result.id].append(result)
        self._reported: dict[str, list[Status]] = defaultdict(list)

    async def listing(self, files: Sequence[str] | None) -> Mapping[str, ListedTest] | None:
        suite = self._spec.base_suite
        if suite and self._listing is None and not self._broken:
            async with self._attempt():
                checkout = await self._environment.checkout("base")
                variant = suite.variants[self._spec.cell.variant]
                self._adapter = self._adapter or adapter_for(
                    Workspace(checkout, suite, self._environment.device, variant)
                )
                self._listing = {test.id: test for test in await self._adapter.list_tests(files)}
        return self._listing

    def forget_listing(self) -> None:
        self._listing = None

    def recall(self, test_ids: Iterable[str]) -> None:
        """Report what earlier jobs found for these tests."""
        self._report([result for test_id in test_ids for result in self._cached.pop(test_id, ())[:BASE_RUNS]])

    def statuses(self, test_id: str) -> Sequence[Status]:
        return self._reported.get(test_id, ())

    async def run(self, tests: Sequence[ListedTest], seconds: float = math.inf) -> list[Result]:
        """Run tests and report their results, stopping once they have taken `seconds`."""
        results: list[Result] = []
        if tests and self._adapter and not self._broken:
            wanted = {test.id for test in tests}
            async with self._attempt():
                found = []
                async with aclosing(self._adapter.run(tests)) as stream:
                    async for result in stream:
                        if result.status in (Status.CRASHED, Status.TIMED_OUT):
                            await check_health(self._environment)
                        found.append(result)
                        if (seconds := seconds - result.seconds) <= 0:
                            break
                # On a dead device everything fails on both sides, which would excuse every failure.
                if any(result.status is Status.FAILED for result in found):
                    await check_health(self._environment)
                results = [r for r in found if r.id in wanted and r.status is not Status.NOT_RUN]
        self._report(results)
        return results

    async def sample(self, tests: Sequence[ListedTest], most: int | None = None) -> None:
        """Run each once, until `most` have really run or the time is up. Skips cost next to nothing."""
        self.recall(test.id for test in tests)
        left = [test for test in tests if not self.statuses(test.id)]
        size, ran, seconds = _FIRST_BATCH, 0, 0.0
        while left and seconds < SAMPLE_SECONDS and (most is None or ran < most):
            results = await self.run(left[:size], SAMPLE_SECONDS - seconds)
            left = left[size:]
            really_ran = sum(result.status.ran for result in results)
            ran += really_ran
            seconds += sum(result.seconds for result in results)
            size = _FIRST_BATCH if really_ran else size * 2

    async def close(self) -> None:
        if self._adapter:
            await close_quietly(self._adapter)

    def _report(self, results: Sequence[Result]) -> None:
        for result in results:
            self._reported[result.id].append(result.status)
        if results:
            self._emit(TestReport(base_results=tuple(r.model_copy(update={"log": ""}) for r in results)))

    @asynccontextmanager
    async def _attempt(self) -> AsyncIterator[None]:
        try:
            yield
        except (SuiteError, KernelgateError) as error:
            failure = error if isinstance(error, SuiteError) else SuiteError(str(error), in_code=False)
            self._broken = True
            self._emit(TestReport(base_problems=(failure.problem,)))
