"""Running disabled tests with their marker taken out or overridden, one marker at a time."""

import time
from collections.abc import Callable, Sequence

from kernelgate.disabled.markers.forms import form_of
from kernelgate.disabled.markers.index import is_on
from kernelgate.disabled.markers.narrowing import applies_with, is_ruled_out
from kernelgate.disabled.probes import NO_REMOVAL, OUT_OF_TIME, can_override, lies_in
from kernelgate.errors import KernelgateError
from kernelgate.frameworks.base import framework_for
from kernelgate.model.jobs import ProbeSpec
from kernelgate.model.markers import UNMARKED, Marker, Scope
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
from kernelgate.syntax.suffixes import CPP, CPP_SOURCES
from kernelgate_runner.adapters.base import Adapter, SuiteError, Workspace
from kernelgate_runner.environments.base import Environment
from kernelgate_runner.jobs.probe_outcomes import (
    conclusion,
    inapplicable,
    is_off,
    listed_off,
    not_probed,
)
from kernelgate_runner.jobs.probe_runs import ProbeRuns
from kernelgate_runner.jobs.probe_traps import EARLY_RETURN, held_by, leaving_early

_MESSAGE_CHARACTERS = 2000
_STILL_OFF = "is still off for another reason"
_NO_OVERRIDE = "it has no marker, and this type of suite cannot override a skip"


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
    runs = ProbeRuns(workspace, environment, spec.probe_runs)
    try:
        await runs.list_tests()
    except SuiteError as error:
        emit(_none_probed(spec, error))
        return Ending.DONE
    for index, marker in enumerate(spec.probes):
        # The first is always probed, so that a slow build cannot use up every job's time.
        if index and spec.probe_seconds is not None and time.monotonic() - started >= spec.probe_seconds:
            emit(ProbeReport(probes=tuple(not_probed(left, OUT_OF_TIME) for left in spec.probes[index:])))
            break
        emit(ProbeReport(probes=(await _Prober(runs).probe(marker),)))
        if runs.health_error:
            return Ending.DEVICE_SICK
    return Ending.DONE


class _Prober:
    def __init__(self, runs: ProbeRuns) -> None:
        self._runs = runs
        self._workspace, self._suite = runs.workspace, runs.workspace.suite

    async def probe(self, marker: Marker) -> ProbeResult:
        started = time.monotonic()
        try:
            result = await self._probe(marker)
        except (SuiteError, KernelgateError) as error:
            result = not_probed(marker, str(error))
        message = result.message[:_MESSAGE_CHARACTERS]
        return result.model_copy(update={"seconds": time.monotonic() - started, "message": message})

    async def _probe(self, marker: Marker) -> ProbeResult:
        covered = [test for test in self._runs.listing.values() if self._covers(marker, test)]
        covered = covered or [test for id in marker.seen if (test := self._runs.listing.get(id))]
        if not covered and (failure := await self._import_failure(marker)):
            return not_probed(marker, f"{failure.id} cannot be imported: {failure.message}")
        if marker.form == UNMARKED and not covered and self._runs.in_variant(marker.test):
            return not_probed(marker, "the suite does not list this test")
        before = await self._as_marked(marker, covered)
        if self._runs.health_error:
            return not_probed(marker, f"the device fell sick: {self._runs.health_error}")
        if absent := [result for result in before if result.status is Status.NOT_RUN]:
            return not_probed(marker, f"{absent[0].id} does not run: {absent[0].message}")
        held = {r.id: r for r in before if is_off(r) != (marker.scope is Scope.CHECK)}
        if held and not marker.removal:
            return await self._override(marker, held)
        if marker.removal and (site := self._workspace.checkout.build_site):
            site.built = False  # From the first edit on, a build job's files are only a start.
        result = inapplicable(marker)
        if held or self._may_hide_tests(marker, covered):
            result = await self._remove(marker, held)
        is_unseen = not (held or result.applies) and (not covered or marker.form == EARLY_RETURN)
        if is_unseen and marker.path.endswith(CPP) and (held := await self._held_unseen(marker, covered)):
            return await self._remove(marker, held)
        return result

    def _covers(self, marker: Marker, test: ListedTest) -> bool:
        if is_on(marker, test, self._suite.type):
            return True
        # A template's case or a scenario is listed under more than the name in its source.
        in_file = marker.form != UNMARKED and test.path == marker.path and marker.path.endswith(CPP)
        names = framework_for(self._suite.type).references(test) if in_file else ()
        return any(each.name in marker.tests for each in names)

    async def _import_failure(self, marker: Marker) -> Result | None:
        """Return the failure of the marker's file, if that is listed in place of its tests."""
        file = self._runs.listing.get(marker.path)
        if not (file and framework_for(self._suite.type).is_whole_file(file)):
            return None
        [result] = await self._runs.with_markers([file])
        return result if result.status.is_failure else None

    async def _as_marked(self, marker: Marker, tests: Sequence[ListedTest]) -> list[Result]:
        if form_of(marker).shown_by_listing:
            return [] if is_ruled_out(marker, self._workspace.features) else listed_off(tests)
        return await self._runs.with_markers(tests)

    def _may_hide_tests(self, marker: Marker, covered: Sequence[ListedTest]) -> bool:
        """Return whether removing the marker may add tests to the listing, such as commented-out ones."""
        if not marker.removal or not form_of(marker).may_hide_tests or marker.form == EARLY_RETURN:
            return False
        return form_of(marker).crosses_suites or (not covered and lies_in(marker, self._suite))

    async def _held_unseen(self, marker: Marker, covered: Sequence[ListedTest]) -> dict[str, Result]:
        """Find a C or C++ marker's tests among those that the build links to its file."""
        async with self._runs.adapter() as adapter:
            if (reach := await adapter.reach([marker.path])) is None:
                return {}
        if reach.unreached and not covered:
            if marker.path.endswith(CPP_SOURCES) or not lies_in(marker, self._suite):
                return {}
            raise KernelgateError("the build does not tell which tests use this header")
        if not marker.removal:
            raise KernelgateError(NO_REMOVAL)
        linked = covered or [test for test in self._runs.listing.values() if test.id in reach.tests]
        return await held_by(marker, [test for test in linked if not test.off], self._runs)

    async def _override(self, marker: Marker, held: dict[str, Result]) -> ProbeResult:
        """Run the tests in spite of everything that switches them off, with no edit."""
        async with self._runs.adapter(frozenset(held)) as adapter:
            if not (can_override(marker) and adapter.can_override):
                return not_probed(marker, _NO_OVERRIDE if marker.form == UNMARKED else NO_REMOVAL)
            paths = [self._runs.listing[id].path or "" for id in held]
            # A file that skips itself is listed in place of its tests.
            tests = [
                test
                for test in await self._runs.listed(adapter, paths if all(paths) else None)
                if test.id in held or test.id.partition("::")[0] in held
            ]
            if not tests:
                return not_probed(marker, "its tests vanish when their skip is overridden")
            rounds = await self._runs.rounds(adapter, tests, await self._runs.run(adapter, tests))
        return conclusion(marker, rounds, (), "stays off when overridden")

    async def _remove(self, marker: Marker, held: dict[str, Result]) -> ProbeResult:
        """Run, without the marker, the tests that it is known to hold and those that its removal brings."""
        in_own_file = held and all(self._runs.listing[id].path == marker.path for id in held)
        async with self._runs.unmarker.without(marker), self._runs.adapter() as adapter:
            try:
                listing = await self._runs.listed(adapter, [marker.path] if in_own_file else None)
                tests = [test for test in listing if test.id in held or self._is_freed(marker, test)]
                if not tests:
                    return not_probed(marker, "its tests vanish without it") if held else inapplicable(marker)
                result = await self._repeat(marker, adapter, tests, held)
            except SuiteError as error:
                return not_probed(marker, f"without the marker: {error}")
        if result.outcome is ProbeOutcome.PASSES and marker.path.endswith(CPP):
            left = await leaving_early(marker, [test for test in tests if not test.off], self._runs)
            return not_probed(marker, f"{left[0]} {_STILL_OFF}: it returns early") if left else result
        return result

    def _is_freed(self, marker: Marker, test: ListedTest) -> bool:
        if old := self._runs.listing.get(test.id):
            return bool(old.off and not test.off)
        return test.path == marker.path or self._covers(marker, test)

    async def _repeat(
        self, marker: Marker, adapter: Adapter, tests: Sequence[ListedTest], held: dict[str, Result]
    ) -> ProbeResult:
        first = await self._runs.run(adapter, [test for test in tests if not test.off])
        ran = {result.id: result for result in first if not is_off(result)}
        if not ran and applies_with(marker, self._workspace.features) is False:
            return inapplicable(marker)
        # What stays off in the same way while others are freed was never this marker's to hold.
        doubts = [
            result
            for result in (*listed_off(tests), *filter(is_off, first))
            if not (ran and result.id in held and held[result.id].message == result.message)
        ]
        rounds = await self._runs.rounds(adapter, [test for test in tests if test.id in ran], [*ran.values()])
        return conclusion(marker, rounds, doubts, _STILL_OFF)


def _none_probed(spec: ProbeSpec, error: SuiteError) -> ProbeReport:
    results = tuple(not_probed(marker, str(error)) for marker in spec.probes)
    return ProbeReport(problems=(error.problem,), probes=results)
