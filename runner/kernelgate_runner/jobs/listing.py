"""List a suite's tests at the head and at the merge base, and run none."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, aclosing

from kernelgate.config.models import Suite
from kernelgate.errors import KernelgateError
from kernelgate.frameworks.base import framework_for
from kernelgate.model.jobs import Hints, TestSpec
from kernelgate.model.protocol import Ending
from kernelgate.model.results import ListedTest, Problem, Result, TestReport
from kernelgate_runner.adapters.base import Adapter, NoTestsError, SuiteError, Workspace
from kernelgate_runner.adapters.registry import adapter_for
from kernelgate_runner.environments.base import Environment
from kernelgate_runner.jobs.baseline import Baseline, close_quietly
from kernelgate_runner.jobs.selection import Choice, choose

Emit = Callable[[TestReport], None]

_MUST_RUN = "a command suite shows its tests only by running them, so name another with `--suite`"


async def list_both_sides(spec: TestSpec, environment: Environment, emit: Emit) -> Ending:
    """Report both listings. Only the tests that the listing shows as off get a result."""
    if not all(framework_for(suite.type).can_list for suite in spec.suites):
        emit(TestReport(problems=(Problem(summary=_MUST_RUN, in_code=False),)))
        return Ending.DONE
    async with AsyncExitStack() as stack:
        base = Baseline(spec, Hints(), environment, emit)
        stack.push_async_callback(base.close)
        choice = Choice(spec)
        try:
            if spec.suite:
                choice = await _list_head(spec, spec.suite, environment, emit)
        except SuiteError as error:
            if not (isinstance(error, NoTestsError) and await base.listing(None)):
                emit(TestReport(problems=(error.problem,)))
                return Ending.DONE
        if await base.listing(None) is not None:
            emit(TestReport(compared=True, base_planned=tuple(await base.taken(choice))))
    return Ending.DONE


async def _list_head(spec: TestSpec, suite: Suite, environment: Environment, emit: Emit) -> Choice:
    try:
        checkout = await environment.checkout("head")
    except KernelgateError as error:
        raise SuiteError(str(error), in_code=False) from None
    adapter = adapter_for(Workspace(checkout, suite, environment.device, suite.variants[spec.cell.variant]))
    try:
        choice = await choose(spec, adapter)
        tests = choice.taken(choice.listing, suite)
        emit(
            TestReport(
                planned=tuple(tests),
                results=tuple(Result(id=t.id, status=t.off, message=t.reason) for t in tests if t.off),
                problems=await _import_errors(tests, adapter),
                installed=adapter.installed,
            )
        )
        return choice
    finally:
        await close_quietly(adapter)


async def _import_errors(tests: Sequence[ListedTest], adapter: Adapter) -> tuple[Problem, ...]:
    """Return why files could not be listed. Such a file holds no test, so `run` only repeats its error."""
    is_whole_file = framework_for(adapter.workspace.suite.type).is_whole_file
    if not (files := [test for test in tests if test.off is None and is_whole_file(test)]):
        return ()
    async with aclosing(adapter.run(files)) as results:
        problems = [Problem(summary=f"{r.id} fails to import", log=r.message or r.log) async for r in results]
    return tuple(problems)
