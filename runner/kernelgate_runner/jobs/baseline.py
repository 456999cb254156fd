"""List and run tests at the merge base, on the job's own device, only as far as the verdict needs."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress

from kernelgate.engine.verdict.evidence import cacheable
from kernelgate.engine.verdict.outcomes import by_id
from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import Hints, TestSpec
from kernelgate.model.results import ListedTest, Result, Status, TestReport
from kernelgate_runner.adapters.base import Adapter, SuiteError, Workspace
from kernelgate_runner.adapters.dealing import Dealer
from kernelgate_runner.adapters.leftovers import Leftovers
from kernelgate_runner.adapters.registry import adapter_for
from kernelgate_runner.environments.base import Environment
from kernelgate_runner.jobs.selection import Choice, may_part_tests
from kernelgate_runner.jobs.trials import Trials, check_health

BASE_RUNS = 3
SAMPLE_SECONDS = 300
_FIRST_BATCH = 20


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
        # A partial retest has other tests to deal, and must not part a failure from the test that it needs.
        self.dealer = Dealer(
            serial=spec.together or (hints.distrust_caches and spec.narrowed and not spec.shard)
        )
        self._trials: Trials | None = None
        self._listing: dict[str, ListedTest] | None = None
        self._broken = spec.base_suite is None
        self._distrust_caches = hints.distrust_caches
        self._cached = {} if hints.distrust_caches else by_id(cacheable(hints.base_results))
        self._flaky = by_id(cacheable(hints.flaky_on_base))
        self._reported: dict[str, list[Result]] = defaultdict(list)

    async def listing(self, files: Sequence[str] | None) -> Mapping[str, ListedTest] | None:
        """Return the base's tests by id, or None if it cannot be listed."""
        suite = self._spec.base_suite
        if suite and self._listing is None and not self._broken:
            async with self._attempt():
                if self._trials is None:
                    checkout = await self._environment.checkout("base")
                    variant = suite.variants[self._spec.cell.variant]
                    leftovers = Leftovers(tracks_state=may_part_tests(self._spec))
                    adapter = adapter_for(
                        Workspace(
                            checkout, suite, self._environment.device, variant, leftovers, dealer=self.dealer
                        )
                    )
                    self._trials = Trials(adapter, self._environment)
                    if self._distrust_caches:
                        await adapter.reset()
                self._listing = {test.id: test for test in await self._trials.adapter.list_tests(files)}
        return self._listing

    async def taken(self, choice: Choice) -> list[ListedTest]:
        """Return the tests that this job would run at the base, in their order there."""
        suite, listing = self._spec.base_suite, await self.listing(choice.files)
        return choice.taken(listing.values(), suite) if suite and listing and not self._broken else []

    def forget_listing(self) -> None:
        self._listing = None

    def cached(self, test_id: str, order: str | None = None) -> list[Result]:
        """Return what earlier jobs found for a test; with `order`, only if they ran it in that order."""
        results = self._cached.get(test_id, [])
        return results if order is None or all(r.order in ("", order) for r in results) else []

    def recall(self, cached: Iterable[Result]) -> None:
        """Report cached results as this job's own, for tests that have none yet."""
        self._report([result for result in cached if not self._reported.get(result.id)])

    def recall_flaky(self, test_id: str, order: str) -> None:
        """Report the runs in which the base branch saw a test fail and pass, beside this job's own."""
        if self.results(test_id):
            self._report([each.model_copy(update={"order": order}) for each in self._flaky.get(test_id, ())])

    def results(self, test_id: str) -> Sequence[Result]:
        """Return what this job has reported about a test."""
        return self._reported.get(test_id, ())

    async def run(self, tests: Sequence[ListedTest], orders: Mapping[str, str]) -> None:
        """Run tests, and report those in `orders`, each marked with the head's order that it stands for."""
        if self._trials and not self._broken:
            async with self._attempt():
                found = await self._trials.run(tests)
                await self._accept(
                    [r.model_copy(update={"order": orders[i]}) for i, r in found.items() if i in orders]
                )

    async def alone(self, choice: Choice, test_ids: Collection[str], most: int) -> None:
        """Run up to `most` tests, each by itself, and report them."""
        tests = [test for test in await self.taken(choice) if test.id in test_ids] if test_ids else []
        if tests and self._trials:
            async with self._attempt():
                await self._accept(list((await self._trials.alone(tests, most)).values()))

    async def sample(self, tests: Sequence[ListedTest], most: int | None = None) -> None:
        """Run each once, until `most` have really run or the time is up. Skips cost next to nothing."""
        self.recall(result for test in tests for result in self.cached(test.id))
        left = [test for test in tests if not self.results(test.id)]
        size, ran, seconds = _FIRST_BATCH, 0, 0.0
        while left and seconds < SAMPLE_SECONDS and (most is None or ran < most):
            results = await self._run_for(left[:size], SAMPLE_SECONDS - seconds)
            left = left[size:]
            really_ran = sum(result.status.ran for result in results)
            ran += really_ran
            seconds += sum(result.seconds for result in results)
            size = _FIRST_BATCH if really_ran else size * 2

    async def count_launches(self, tests: Sequence[ListedTest]) -> dict[str, Result]:
        """Run tests in one go until the time is up, and return their results."""
        return {result.id: result for result in await self._run_for(tests, SAMPLE_SECONDS)}

    async def state_left_by(self, choice: Choice) -> frozenset[tuple[str, int]] | None:
        """Run the chosen tests, and return the state that they leave. Return None if they cannot run."""
        if (tests := await self.taken(choice)) and self._trials:
            async with self._attempt():
                await self._trials.run(tests)
                return self._trials.adapter.workspace.leftovers.state()
        return None

    async def close(self) -> None:
        if self._trials:
            await close_quietly(self._trials.adapter)

    async def _run_for(self, tests: Sequence[ListedTest], seconds: float) -> list[Result]:
        """Run tests and report their results, stopping once they have taken `seconds`."""
        found: list[Result] = []
        if self._trials and not self._broken:
            async with self._attempt():
                async with aclosing(self._trials.stream(tests)) as stream:
                    async for result in stream:
                        found.append(result)
                        if (seconds := seconds - result.seconds) <= 0:
                            break
                await self._accept(found)
        return found

    async def _accept(self, results: Sequence[Result]) -> None:
        """Report results, if the device is well. On a dead one, everything fails alike on both sides."""
        if any(result.status.is_failure for result in results):
            await check_health(self._environment)
        self._report([result for result in results if result.status is not Status.NOT_RUN])

    def _report(self, results: Sequence[Result]) -> None:
        for result in results:
            self._reported[result.id].append(result)
        if results:
            kept = (r if r.status.is_failure else r.model_copy(update={"log": ""}) for r in results)
            self._emit(TestReport(base_results=tuple(kept)))

    @asynccontextmanager
    async def _attempt(self) -> AsyncIterator[None]:
        try:
            yield
        except (SuiteError, KernelgateError) as error:
            failure = error if isinstance(error, SuiteError) else SuiteError(str(error), in_code=False)
            self._broken = True
            self._emit(TestReport(base_problems=(failure.problem_at_base,)))
