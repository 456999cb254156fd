"""Running disabled tests with their marker taken out, one marker at a time."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager

from kernelgate.disabled.markers.forms import form_of
from kernelgate.disabled.markers.index import is_on
from kernelgate.disabled.markers.narrowing import applies_with, is_ruled_out
from kernelgate.disabled.probes import NO_REMOVAL, OUT_OF_TIME, lies_in
from kernelgate.errors import KernelgateError
from kernelgate.globs import id_matches
from kernelgate.model.jobs import ProbeSpec
from kernelgate.model.markers import Marker, Scope
from kernelgate.model.protocol import Ending
from kernelgate.model.results import (
    ListedTest,
    ProbeOutcome,
    ProbeReport,
    ProbeResult,
    Problem,
    Result,
    Status,
)
from kernelgate_runner.adapters.base import Adapter, SuiteError, Workspace
from kernelgate_runner.adapters.registry import adapter_for
from kernelgate_runner.environments.base import Environment
from kernelgate_runner.jobs.unmarking import Unmarker

_MESSAGE_CHARACTERS = 2000


async def probe_markers(
    spec: ProbeSpec, environment: Environment, emit: Callable[[ProbeReport], None]
) -> Ending:
    """Probe each marker and emit its result. Stop if the device fails its health check."""
    started = time.monotonic()
    try:
        checkout = await environment.checkout("head")
    except KernelgateError as error:
        emit(ProbeReport(problems=(Problem(summary=str(error), in_code=False),)))
        return Ending.GAVE_BACK
    except SuiteError as error:
        emit(_none_probed(spec, error))
        return Ending.DONE
    workspace = Workspace(checkout, spec.suite, environment.device, spec.suite.variants[spec.cell.variant])
    prober = _Prober(workspace, environment, spec.probe_runs)
    try:
        await prober.list_tests()
    except SuiteError as error:
        emit(_none_probed(spec, error))
        return Ending.DONE
    for index, marker in enumerate(spec.probes):
        # The first is always probed, so that a slow build cannot use up every job's time.
        if index and spec.probe_seconds is not None and time.monotonic() - started >= spec.probe_seconds:
            emit(ProbeReport(probes=tuple(_not_probed(left, OUT_OF_TIME) for left in spec.probes[index:])))
            break
        emit(ProbeReport(probes=(await prober.probe(marker),)))
        if prober.health_error:
            return Ending.DEVICE_SICK
    return Ending.DONE


class _Prober:
    def __init__(self, workspace: Workspace, environment: Environment, runs: int) -> None:
        self._workspace = workspace
        self._environment = environment
        self._runs = runs
        self._unmarker = Unmarker(workspace.checkout.root)
        self._listing: dict[str, ListedTest] = {}
        self._with_markers: dict[str, Result] = {}
        self.health_error: str | None = None

    async def list_tests(self) -> None:
        async with self._adapter() as adapter:
            self._listing = {test.id: test for test in await self._listed(adapter, None)}

    async def probe(self, marker: Marker) -> ProbeResult:
        started = time.monotonic()
        try:
            result = await self._probe(marker)
        except (SuiteError, KernelgateError) as error:
            result = _not_probed(marker, str(error))
        message = result.message[:_MESSAGE_CHARACTERS]
        return result.model_copy(update={"seconds": time.monotonic() - started, "message": message})

    async def _probe(self, marker: Marker) -> ProbeResult:
        covered = [test for test in self._listing.values() if is_on(marker, test, self._workspace.suite.type)]
        before = await self._as_marked(marker, covered)
        if self.health_error:
            return _not_probed(marker, f"the device fell sick: {self.health_error}")
        if absent := [result for result in before if result.status is Status.NOT_RUN]:
            return _not_probed(marker, f"{absent[0].id} does not run: {absent[0].message}")
        held = {r.id: r for r in before if _is_off(r) != (marker.scope is Scope.CHECK)}
        if not held and not self._may_hide_tests(marker, covered):
            return _inapplicable(marker)
        if not marker.removal:
            return _not_probed(marker, NO_REMOVAL)
        if site := self._workspace.checkout.build_site:
            site.built = False  # From the first edit on, a build job's files are only a start.
        # Each adapter builds once and keeps what it imported, so every edit needs a new one.
        async with self._unmarker.without(marker), self._adapter() as adapter:
            in_own_file = covered and all(test.path == marker.path for test in covered)
            try:
                listing = await self._listed(adapter, [marker.path] if in_own_file else None)
                tests = [test for test in listing if test.id in held or self._is_freed(marker, test)]
                if not tests:
                    return (
                        _not_probed(marker, "its tests vanish without it") if held else _inapplicable(marker)
                    )
                return await self._repeat(marker, adapter, tests, held)
            except SuiteError as error:
                return _not_probed(marker, f"without the marker: {error}")

    async def _as_marked(self, marker: Marker, tests: Sequence[ListedTest]) -> list[Result]:
        """Return the tests' results with the marker in place, running those that the listing leaves open."""
        if form_of(marker).shown_by_listing:
            return [] if is_ruled_out(marker, self._workspace.features) else _listed_off(tests)
        on = [test for test in tests if not test.off]
        if unknown := [test for test in on if test.id not in self._with_markers]:
            async with self._adapter() as adapter:
                self._with_markers |= {result.id: result for result in await self._run(adapter, unknown)}
        return [*_listed_off(tests), *(self._with_markers.get(test.id) or _no_result(test) for test in on)]

    def _may_hide_tests(self, marker: Marker, covered: Sequence[ListedTest]) -> bool:
        """Return whether removing the marker may add tests to the listing, such as commented-out ones."""
        if not marker.removal or not form_of(marker).may_hide_tests:
            return False
        return form_of(marker).crosses_suites or (not covered and lies_in(marker, self._workspace.suite))

    def _is_freed(self, marker: Marker, test: ListedTest) -> bool:
        if old := self._listing.get(test.id):
            return bool(old.off and not test.off)
        return test.path == marker.path or is_on(marker, test, self._workspace.suite.type)

    async def _repeat(
        self, marker: Marker, adapter: Adapter, tests: Sequence[ListedTest], held: dict[str, Result]
    ) -> ProbeResult:
        first = await self._run(adapter, [test for test in tests if not test.off])
        ran = {result.id for result in first if not _is_off(result)}
        rounds = [[result for result in first if result.id in ran]]
        if not ran and applies_with(marker, self._workspace.features) is False:
            return _inapplicable(marker)
        # What stays off in the same way while others are freed was never this marker's to hold.
        doubts = [
            result
            for result in (*_listed_off(tests), *filter(_is_off, first))
            if not (ran and result.id in held and held[result.id].message == result.message)
        ]
        while ran and len(rounds) < self._runs and not self.health_error and not any(map(_hung, rounds[-1])):
            rounds.append(await self._run(adapter, [test for test in tests if test.id in ran]))
        return _conclusion(marker, rounds, doubts)

    async def _run(self, adapter: Adapter, tests: Sequence[ListedTest]) -> list[Result]:
        """Run tests and return one result for each. Start no more once the health check fails."""
        results: dict[str, Result] = {}
        if tests:
            async with aclosing(adapter.run(tests)) as stream:
                async for result in stream:
                    results[result.id] = result
                    if result.status in (Status.CRASHED, Status.TIMED_OUT):
                        self.health_error = await self._environment.check_health()
                        if self.health_error:
                            break
        return [results.get(test.id) or _no_result(test) for test in tests]

    async def _listed(self, adapter: Adapter, paths: Sequence[str] | None) -> list[ListedTest]:
        globs = self._workspace.variant.tests
        return [test for test in await adapter.list_tests(paths) if not globs or id_matches(test.id, globs)]

    @asynccontextmanager
    async def _adapter(self) -> AsyncIterator[Adapter]:
        adapter = adapter_for(self._workspace)
        try:
            yield adapter
        finally:
            await adapter.close()


def _conclusion(marker: Marker, rounds: Sequence[Sequence[Result]], doubts: Sequence[Result]) -> ProbeResult:
    """Sum up the rounds. The outcome is `passes` only if every test passed in every round."""
    failing = [[r for r in results if r.status.is_failure and not _is_off(r)] for results in rounds]
    if failures := [result for results in failing for result in results]:
        test_id, count = Counter(result.id for result in failures).most_common(1)[0]
        worst = next(result for result in failures if result.id == test_id)
        return _result(
            marker,
            ProbeOutcome.FAILS if count == len(rounds) else ProbeOutcome.FLAKY,
            f"{worst.id}: {worst.message or worst.status.replace('_', ' ')}",
            runs=len(rounds),
            failures=sum(map(bool, failing)),
        )
    unproven = [*doubts, *(r for results in rounds for r in results if r.status is not Status.PASSED)]
    if unproven:
        how = "is still off for another reason" if _is_off(unproven[0]) else "did not run"
        return _not_probed(marker, f"{unproven[0].id} {how}: {unproven[0].message}".removesuffix(": "))
    return _result(marker, ProbeOutcome.PASSES, runs=len(rounds))


def _is_off(result: Result) -> bool:
    """Return whether a marker still holds the test. An unexpected pass shows that one does."""
    return result.status.is_off or result.status is Status.UNEXPECTED_PASS


def _hung(result: Result) -> bool:
    return result.status is Status.TIMED_OUT


def _listed_off(tests: Sequence[ListedTest]) -> list[Result]:
    return [Result(id=test.id, status=test.off, message=test.reason) for test in tests if test.off]


def _no_result(test: ListedTest) -> Result:
    return Result(id=test.id, status=Status.NOT_RUN, message="the suite gave no result for it")


def _inapplicable(marker: Marker) -> ProbeResult:
    return _not_probed(marker, "it switches no test off here").model_copy(update={"applies": False})


def _none_probed(spec: ProbeSpec, error: SuiteError) -> ProbeReport:
    results = tuple(_not_probed(marker, str(error)) for marker in spec.probes)
    return ProbeReport(problems=(error.problem,), probes=results)


def _not_probed(marker: Marker, reason: str) -> ProbeResult:
    return _result(marker, ProbeOutcome.NOT_PROBED, reason)


def _result(
    marker: Marker, outcome: ProbeOutcome, message: str = "", *, runs: int = 0, failures: int = 0
) -> ProbeResult:
    return ProbeResult(
        path=marker.path,
        line=marker.line,
        test=marker.test,
        outcome=outcome,
        runs=runs,
        failures=failures,
        message=message,
    )
