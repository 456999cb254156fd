"""Run one test job: list, run, rerun, and compare with the merge base."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass

from kernelgate import limits
from kernelgate.config.models import Suite
from kernelgate.disabled.markers.index import MarkerIndex
from kernelgate.errors import KernelgateError
from kernelgate.frameworks.base import framework_for
from kernelgate.model.jobs import Hints, TestSpec
from kernelgate.model.markers import Scope
from kernelgate.model.protocol import Ending
from kernelgate.model.results import ListedTest, Problem, Result, Status, TestReport
from kernelgate_runner.adapters.base import Adapter, NoTestsError, SuiteError, Workspace
from kernelgate_runner.adapters.registry import adapter_for
from kernelgate_runner.environments.base import Environment
from kernelgate_runner.jobs.baseline import BASE_RUNS, Baseline, DeviceSick, check_health, close_quietly
from kernelgate_runner.jobs.selection import Choice, choose, longest_first, widened

RERUNS = 3
FAILURES_RERUN = 50
TIMEOUTS_RERUN = 3
STOPPED_TESTS_RUN = 20

Emit = Callable[[TestReport], None]


async def run_tests(spec: TestSpec, hints: Hints, environment: Environment, emit: Emit) -> Ending:
    async with AsyncExitStack() as stack:
        base = Baseline(spec, hints, environment, emit)
        stack.push_async_callback(base.close)
        try:
            if spec.suite is None:
                await _compare(Choice(spec), {}, base, emit)
                return Ending.DONE
            try:
                checkout = await environment.checkout("head")
            except KernelgateError as error:
                emit(TestReport(problems=(Problem(summary=str(error), in_code=False),)))
                return Ending.GAVE_BACK
            adapter = adapter_for(
                Workspace(checkout, spec.suite, environment.device, spec.suite.variants[spec.cell.variant])
            )
            stack.push_async_callback(close_quietly, adapter)
            await _Job(spec, spec.suite, hints, environment, adapter, base, emit).run()
        except SuiteError as error:
            emit(TestReport(problems=(error.problem,)))
        except DeviceSick:
            return Ending.DEVICE_SICK
    return Ending.DONE


@dataclass
class _Job:
    spec: TestSpec
    suite: Suite
    hints: Hints
    environment: Environment
    adapter: Adapter
    base: Baseline
    emit: Emit

    async def run(self) -> None:
        try:
            choice = await self._choose()
        except NoTestsError:
            if self.spec.narrowed or not await self.base.listing(None):
                raise
            await _compare(Choice(self.spec), {}, self.base, self.emit)
            return
        tests = longest_first(choice.taken(choice.listing, self.suite), self.hints.seconds, self.suite)
        if len(tests) > limits.TESTS_PER_JOB:
            raise SuiteError(
                f"a job takes at most {limits.TESTS_PER_JOB:,} tests, not {len(tests):,}; split the suite"
            )
        reenabled = await self._reenabled(tests, choice)
        self.emit(TestReport(planned=tuple(tests), reenabled=tuple(reenabled), unreached=choice.unreached))
        if self.adapter.installed:
            self.emit(TestReport(installed=self.adapter.installed))

        first = await self._run(tests, again=False)
        needed = {test.id: self.spec.runs_of(reenabled=test.id in reenabled) for test in tests}
        passing = [test for test in tests if first.get(test.id) is Status.PASSED]
        for done in range(1, max(needed.values(), default=1)):
            passing = [test for test in passing if needed[test.id] > done]
            latest = await self._run(passing, again=True)
            passing = [test for test in passing if latest.get(test.id) is Status.PASSED]

        failed = [t for t in tests if needed[t.id] == 1 and first.get(t.id, Status.NOT_RUN).is_failure]
        doubtful = await self._rerun(failed, first)
        await self.adapter.close()  # Frees the device for the base, and may show a bad exit.

        # An old failure accounts for a command's exit code, which could hide that it stopped half way.
        may_have_stopped = failed and framework_for(self.suite.type).may_stop_early
        some_off = any(test.off or first[test.id].is_off for test in tests)
        if self.spec.compare or may_have_stopped or some_off or not tests:
            await _compare(choice, first, self.base, self.emit)
        for _ in range(BASE_RUNS):
            await self._run_at_base(
                [i for i in doubtful if len(self.base.statuses(i)) < _base_runs(first[i])], choice
            )
        suspects = [*self.hints.failing_on_base, *await self._sample_for_fixes(first, choice)]
        await self._find_fixes(
            [i for i in dict.fromkeys(suspects) if i in first and not first[i].is_failure], choice
        )

    async def _choose(self) -> Choice:
        choice = await choose(self.spec, self.adapter)
        unmatched = choice.unmatched(choice.listing)
        at_base: list[ListedTest] = []
        if unmatched or not (self.spec.narrowed or choice.selected(choice.listing)):
            at_base = list((await self.base.listing(choice.files) or {}).values())
            unmatched = choice.unmatched([*choice.listing, *at_base])
        if not (self.spec.narrowed or choice.everything or choice.selected([*choice.listing, *at_base])):
            # What looked like a test is none, so nobody knows which tests use it.
            choice = await widened(choice, self.adapter)
            self.base.forget_listing()
        if unmatched := unmatched + choice.in_no_variant(self.suite):
            self.emit(TestReport(unmatched=tuple(unmatched)))
        return choice

    async def _reenabled(self, tests: Sequence[ListedTest], choice: Choice) -> dict[str, ListedTest]:
        """Return the tests that lose a marker, unless they ran in full on this device before."""
        if not self.spec.reenabled:
            return {}
        markers = MarkerIndex(self.spec.reenabled, tests, self.suite.type)
        unmarked = {test.id: test for test in tests if test.off is None and markers.on(test)}
        at_base = (await self.base.listing(choice.files) if unmarked else None) or {}
        seemed_on = [
            old
            for test in unmarked.values()
            if (old := at_base.get(test.id))
            and old.off is None
            and all(marker.scope is not Scope.CHECK for marker in markers.on(test))
        ]
        await self.base.sample(seemed_on)
        for test in seemed_on:
            if any(status.ran for status in self.base.statuses(test.id)):
                del unmarked[test.id]
        return unmarked

    async def _run(self, tests: Sequence[ListedTest], *, again: bool) -> dict[str, Status]:
        statuses: dict[str, Status] = {}
        if tests:
            async with aclosing(self.adapter.run(tests)) as results:
                async for result in results:
                    self.emit(TestReport(reruns=(result,)) if again else TestReport(results=(result,)))
                    statuses[result.id] = result.status
                    if result.status in (Status.CRASHED, Status.TIMED_OUT):
                        await check_health(self.environment)
        if not again and (missing := [test.id for test in tests if test.id not in statuses]):
            message = "the suite's report has no result for this test"
            not_run = tuple(Result(id=test_id, status=Status.NOT_RUN, message=message) for test_id in missing)
            self.emit(TestReport(results=not_run))
            statuses |= dict.fromkeys(missing, Status.NOT_RUN)
        return statuses

    async def _rerun(self, failed: Sequence[ListedTest], first: dict[str, Status]) -> list[str]:
        """Rerun failures and return those to run at the merge base. Any past the caps get no excuse."""
        if self.spec.base_suite is None:
            return []  # With no baseline it blocks whatever a rerun shows.
        self.base.recall(test.id for test in failed)
        doubtful = [
            t for t in failed if list(self.base.statuses(t.id)) != [first[t.id]] * _base_runs(first[t.id])
        ]
        hung = [test for test in doubtful if first[test.id] is Status.TIMED_OUT][:TIMEOUTS_RERUN]
        others = [test for test in doubtful if first[test.id] is not Status.TIMED_OUT][:FAILURES_RERUN]
        for done in range(RERUNS):
            await self._run(others if done else others + hung, again=True)
        return [test.id for test in others + hung]

    async def _sample_for_fixes(self, first: dict[str, Status], choice: Choice) -> list[str]:
        """Return the passing tests that fail at the merge base, for a claimed fix that needs no build."""
        passed = [test_id for test_id, status in first.items() if status is Status.PASSED]
        if not (self.hints.claims_fix and passed) or self.suite.build:
            return []
        listing = await self.base.listing(choice.files) or {}
        await self.base.sample([listing[i] for i in passed if i in listing and listing[i].off is None])
        return [i for i in passed if any(status.is_failure for status in self.base.statuses(i))]

    async def _find_fixes(self, suspects: Sequence[str], choice: Choice) -> None:
        """Run at the merge base the tests that the change may have fixed."""
        suspects = suspects[:FAILURES_RERUN]
        self.base.recall(suspects)
        for _ in range(BASE_RUNS):
            seen = {test_id: self.base.statuses(test_id) for test_id in suspects}
            wanted = [
                test_id
                for test_id, statuses in seen.items()
                if all(s.is_failure and len(statuses) < _base_runs(s) for s in statuses)
            ]
            await self._run_at_base(wanted, choice)

    async def _run_at_base(self, test_ids: Sequence[str], choice: Choice) -> None:
        if test_ids and (listing := await self.base.listing(choice.files)):
            await self.base.run([listing[test_id] for test_id in test_ids if test_id in listing])


def _base_runs(failure: Status) -> int:
    return 1 if failure is Status.TIMED_OUT else BASE_RUNS


async def _compare(choice: Choice, first: dict[str, Status], base: Baseline, emit: Emit) -> None:
    """List the merge base, and run there what no longer runs, to see whether it really did."""
    listing, suite = await base.listing(choice.files), choice.spec.base_suite
    if listing is None or suite is None:
        return
    before = choice.taken(listing.values(), suite)
    emit(TestReport(compared=True, base_planned=tuple(before)))
    if choice.spec.suite is None:
        return
    looks_on = {test.id for test in choice.listing if test.off is None and test.id in first}
    stopped = [test for test in before if test.off is None and first.get(test.id, Status.SKIPPED).is_off]
    await base.sample([test for test in stopped if test.id in looks_on])
    await base.sample([test for test in stopped if test.id not in looks_on], most=STOPPED_TESTS_RUN)
