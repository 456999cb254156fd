"""Run one test job: list, run, rerun, and compare with the merge base."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace

from kernelgate import limits
from kernelgate.config.models import Suite
from kernelgate.disabled.markers.index import MarkerIndex
from kernelgate.errors import KernelgateError
from kernelgate.frameworks.base import framework_for
from kernelgate.model.jobs import Hints, TestSpec
from kernelgate.model.markers import Scope
from kernelgate.model.protocol import Ending
from kernelgate.model.recording import NOT_RECORDED
from kernelgate.model.results import ListedTest, Problem, Result, Status, TestReport
from kernelgate_runner.adapters.base import Adapter, NoTestsError, SuiteError, Workspace
from kernelgate_runner.adapters.leftovers import Leftovers
from kernelgate_runner.adapters.registry import adapter_for
from kernelgate_runner.adapters.reports import check_count
from kernelgate_runner.environments.base import Environment
from kernelgate_runner.jobs.baseline import BASE_RUNS, Baseline, close_quietly
from kernelgate_runner.jobs.failures import Failures
from kernelgate_runner.jobs.narrowing import narrowed
from kernelgate_runner.jobs.recording import make_recording
from kernelgate_runner.jobs.selection import Choice, choose, may_part_tests, widened
from kernelgate_runner.jobs.trials import DeviceSick, Trials, order_hashes
from kernelgate_runner.jobs.witness import compare_launches
from kernelgate_runner.processes.racing import running
from kernelgate_runner.processes.usage import current_usage

FIXES_CHECKED = 50
STOPPED_TESTS_RUN = 20

Emit = Callable[[TestReport], None]
State = frozenset[tuple[str, int]]


async def run_tests(spec: TestSpec, hints: Hints, environment: Environment, emit: Emit) -> Ending:
    async with AsyncExitStack() as stack:
        base = Baseline(spec, hints, environment, emit)
        stack.push_async_callback(base.close)
        try:
            if spec.suite is None:
                await _compare(Choice(spec), {}, base, emit)
                return Ending.DONE
            try:
                checkout = await environment.checkout("head", early=True)
            except KernelgateError as error:
                emit(TestReport(problems=(Problem(summary=str(error), in_code=False),)))
                return Ending.GAVE_BACK
            if spec.shard and spec.compare and spec.base_suite:  # It is fetched while the tests run.
                await stack.enter_async_context(running(environment.checkout("base")))
            variant = spec.suite.variants[spec.cell.variant]
            leftovers = Leftovers(tracks_state=may_part_tests(spec))
            workspace = Workspace(
                checkout,
                spec.suite,
                environment.device,
                variant,
                leftovers,
                dealer=base.dealer,
                records=spec.record,
            )
            adapter = await _ready_adapter(workspace, hints, environment, stack)
            await _Job(spec, spec.suite, hints, adapter, Trials(adapter, environment), base, emit).run()
        except SuiteError as error:
            emit(TestReport(problems=(error.problem,)))
        except DeviceSick:
            return Ending.DEVICE_SICK
    return Ending.DONE


async def _ready_adapter(
    workspace: Workspace, hints: Hints, environment: Environment, stack: AsyncExitStack
) -> Adapter:
    """Return the suite's adapter once the device may be used. It warms up until then."""
    adapter = adapter_for(workspace)
    stack.push_async_callback(close_quietly, adapter)
    if hints.distrust_caches:
        await adapter.reset()
    await adapter.warm_up()
    await environment.checkout("head")
    if environment.device == workspace.device:
        return adapter
    await adapter.close()  # The device was found anew, and its variables may differ.
    return await _ready_adapter(replace(workspace, device=environment.device), hints, environment, stack)


@dataclass
class _Job:
    spec: TestSpec
    suite: Suite
    hints: Hints
    adapter: Adapter
    trials: Trials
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
        tests = choice.taken(choice.listing, self.suite)
        if len(tests) > limits.TESTS_PER_JOB:
            raise SuiteError(
                f"a job takes at most {limits.TESTS_PER_JOB:,} tests, not {len(tests):,}; split the suite"
            )
        reenabled = await self._reenabled(tests, choice)
        self.emit(TestReport(planned=tuple(tests), reenabled=tuple(reenabled), unreached=choice.unreached))
        if self.adapter.installed:
            self.emit(TestReport(installed=self.adapter.installed))

        results = await self._first_run(tests)
        left = self.adapter.workspace.leftovers.state()
        if self.spec.record:
            self.emit(await self._record(tests, results))
        first = {test_id: result.status for test_id, result in results.items()}
        needed = {test.id: self.spec.runs_of(reenabled=test.id in reenabled) for test in tests}
        await self._repeat([test for test in tests if first[test.id] is Status.PASSED], needed)

        failed = {i: result for i, result in results.items() if result.status.is_failure and needed[i] == 1}
        failures = Failures(tests, failed, self.trials, self.base, self.emit)
        await failures.reproduce(has_base=self.spec.base_suite is not None)
        await self.adapter.close()  # Frees the device for the base, and may show a bad exit.

        # An old failure accounts for a command's exit code, which could hide that it stopped half way.
        may_have_stopped = failed and framework_for(self.suite.type).may_stop_early
        some_off = any(test.off or first[test.id].is_off for test in tests)
        if compared := bool(self.spec.compare or may_have_stopped or some_off or not tests):
            await _compare(choice, first, self.base, self.emit)
        if self.spec.base_suite:
            await failures.compare(choice)
        only_known_failures = failures.all_known and Status.PASSED not in first.values()
        # With its own `-n`, the project's tool parts the tests too.
        in_workers = bool(self.suite.workers) and any(result.worker for result in results.values())
        partial = not (choice.is_whole or self.spec.only_globs)
        left = await self._new_state(left, choice, apart=self.spec.shard or in_workers, partial=partial)
        if left and self.spec.shard:
            self.emit(TestReport(leaked=(_named(left),)))
        elif tests and (left or (only_known_failures and partial)):
            await self._widen(choice, first, left, compare=compared, in_workers=in_workers)
        suspects = [*self.hints.failing_on_base, *await self._sample_for_fixes(first, choice)]
        await self._find_fixes(
            [i for i in dict.fromkeys(suspects) if i in first and not first[i].is_failure], choice
        )
        if self.spec.base_suite and any(result.passed_without_launch for result in results.values()):
            self.emit(await compare_launches(tests, results, self.trials, self.base, choice))

    async def _new_state(self, left: State, choice: Choice, *, apart: bool, partial: bool) -> State:
        """Return the state that some test may have missed, less what the same tests leave on the base."""
        if not (left and (apart or partial)):
            return frozenset()
        if apart or not (self.suite.build or self.suite.configure):
            return left ^ (await self.base.state_left_by(choice) or frozenset())
        return left

    async def _record(self, tests: Sequence[ListedTest], results: Mapping[str, Result]) -> TestReport:
        """Make the record in at most half of the job's remaining time, so that it cannot cost the verdict."""
        unmade = f"The record of {self.spec.cell.suite}{NOT_RECORDED}"
        try:
            async with asyncio.timeout((current_usage().ends_at - time.monotonic()) / 2):
                footprints = await self.adapter.footprints(tests)
        except TimeoutError:
            return TestReport(notes=(f"{unmade}it would not end within the runner's `sandbox.job_minutes`.",))
        except SuiteError as error:
            return TestReport(notes=(f"{unmade}{str(error).removesuffix('.')}.",))
        workspace = self.adapter.workspace
        made = [make_recording(self.spec.cell, workspace, tests, results, footprints)] if footprints else []
        return TestReport(recordings=tuple(made))

    async def _widen(
        self, choice: Choice, first: dict[str, Status], left: State, *, compare: bool, in_workers: bool
    ) -> None:
        """Run the whole suite in order, since the selected tests `left` state behind or else none passed."""
        self.base.dealer.serial |= bool(left and self.suite.workers)
        await self.base.close()
        await self.trials.reset()
        whole = replace(await widened(choice, self.adapter), narrower=choice)
        tests = whole.taken(whole.listing, self.suite)
        rest = [test for test in tests if test.id not in first]
        if not (rest or (left and in_workers)):
            await self.adapter.close()
            return
        check_count(len(tests))
        self.emit(TestReport(planned=tuple(rest), widened=(_why_widened(left, in_workers=in_workers),)))
        results = await self._first_run(tests, done=first)
        failed = {i: r for i, r in results.items() if r.status.is_failure and not _has_failed(first, i)}
        failures = Failures(tests, failed, self.trials, self.base, self.emit, after_others=True)
        await failures.reproduce(has_base=self.spec.base_suite is not None)
        await self.adapter.close()
        self.base.forget_listing()
        if compare or any(test.off or results[test.id].status.is_off for test in rest):
            await _compare(whole, {i: r.status for i, r in results.items()} | first, self.base, self.emit)
        if self.spec.base_suite:
            await failures.compare(whole)
        if self.spec.base_suite and any(results[test.id].passed_without_launch for test in rest):
            of_rest = {test.id: results[test.id] for test in rest}
            self.emit(await compare_launches(rest, of_rest, self.trials, self.base, whole))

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
        if self.spec.narrowings and not self.spec.narrowed:
            choice, saving = await narrowed(choice, self.adapter)
            self.emit(TestReport(savings=(saving,)))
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
            if any(result.status.ran for result in self.base.results(test.id)):
                del unmarked[test.id]
        return unmarked

    async def _first_run(
        self, tests: Sequence[ListedTest], done: Mapping[str, Status] = {}
    ) -> dict[str, Result]:
        """Run every test in the tool's own order, reporting each result as it comes.

        A test that is `done` has been reported, and is again only if it newly fails.
        """
        found: dict[str, Result] = {}
        orders = order_hashes(tests, self.adapter.deal(tests))
        if tests:
            async with aclosing(self.trials.stream(tests)) as results:
                async for result in results:
                    order = {"order": orders[result.id]}
                    found[result.id] = result.model_copy(update=order) if result.status.is_failure else result
                    if result.id not in done:
                        self.emit(TestReport(results=(found[result.id],)))
                    elif result.status.is_failure and not done[result.id].is_failure:
                        self.emit(TestReport(reruns=(found[result.id],)))
        message = "the suite's report has no result for this test"
        missing = [
            Result(id=i, status=Status.NOT_RUN, message=message)
            for i in orders
            if i not in found and i not in done
        ]
        if missing:
            self.emit(TestReport(results=tuple(missing)))
        return found | {result.id: result for result in missing}

    async def _repeat(self, passing: Sequence[ListedTest], needed: Mapping[str, int]) -> None:
        """Run again the tests that must pass several times, each until it has or until it fails."""
        done = 1
        while passing := [test for test in passing if needed[test.id] > done]:
            passed = set()
            async with aclosing(self.trials.stream(passing)) as results:
                async for result in results:
                    self.emit(TestReport(reruns=(result,)))
                    passed |= {result.id} if result.status is Status.PASSED else set()
            passing = [test for test in passing if test.id in passed]
            done += 1

    async def _sample_for_fixes(self, first: dict[str, Status], choice: Choice) -> list[str]:
        """Return the passing tests that fail at the merge base, for a claimed fix that needs no build."""
        passed = [test_id for test_id, status in first.items() if status is Status.PASSED]
        if not (self.hints.claims_fix and passed) or self.suite.build:
            return []
        listing = await self.base.listing(choice.files) or {}
        await self.base.sample([listing[i] for i in passed if i in listing and listing[i].off is None])
        return [i for i in passed if any(result.status.is_failure for result in self.base.results(i))]

    async def _find_fixes(self, suspects: Sequence[str], choice: Choice) -> None:
        """Run at the merge base the tests that the change may have fixed."""
        suspects = suspects[:FIXES_CHECKED]
        self.base.recall(result for test_id in suspects for result in self.base.cached(test_id))
        for _ in range(BASE_RUNS):
            wanted = [test_id for test_id in suspects if _may_always_fail(self.base.results(test_id))]
            listing = await self.base.listing(choice.files) if wanted else None
            if tests := [test for test in (listing or {}).values() if test.id in wanted]:
                await self.base.run(tests, dict.fromkeys(wanted, ""))


def _has_failed(statuses: Mapping[str, Status], test_id: str) -> bool:
    return test_id in statuses and statuses[test_id].is_failure


def _why_widened(left: State, *, in_workers: bool) -> str:
    if not left:
        return "each selected test that ran fails on the base too"
    reason = f"the selected tests left changes to {_named(left)}"
    return f"{reason}; it used one worker for that" if in_workers else reason


def _named(left: State) -> str:
    names = sorted({name for name, _ in left})
    others = f" and {len(names) - 3:,} more" if names[3:] else ""
    return ", ".join(name[:100] for name in names[:3]) + others


def _may_always_fail(results: Sequence[Result]) -> bool:
    """Return whether another run is needed to tell. One timeout is enough."""
    quick_failures = all(r.status.is_failure and r.status is not Status.TIMED_OUT for r in results)
    return quick_failures and len(results) < BASE_RUNS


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
