"""Read from a run's results which tests are off, and which run on no device."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kernelgate.engine.fleet import kind_feature
from kernelgate.engine.places import place_name, places_of
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import CellVerdict, Outcome
from kernelgate.model.jobs import Cell, JobState
from kernelgate.model.observations import Coverage, Observation, OffTest, Sighting
from kernelgate.model.results import Status

_REASON_CHARACTERS = 500


def observe(state: RunState[Run], earlier: Observation | None = None) -> Observation:
    """Return what a full run saw off. Where a cell did not report, `earlier` still stands."""
    outcomes = state.judgement.outcomes
    reported = {cell.cell for cell in state.judgement.cells if _is_whole(cell)}
    gaps = tuple(_gaps(state, reported))
    ran = _Ran(outcomes)
    off: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        if outcome.result.status.is_off:
            off[outcome.cell.suite, outcome.result.id].append(outcome)
    tests = {
        (suite, test): OffTest(
            suite,
            test,
            tuple(map(_sighting, found)),
            path=found[0].path or "",
            line=found[0].line or 0,
            nowhere=not (gaps or ran.holds(test, found[0].path or "")),
        )
        for (suite, test), found in off.items()
    }
    silent = {place.cell for place in places_of(state.run.config, state.fleet, state.now)} - reported
    for old in after_partial_run(earlier, state).tests if earlier and silent else ():
        if kept := tuple(
            each for each in old.sightings if Cell(old.suite, each.device, each.variant) in silent
        ):
            new = tests.get((old.suite, old.id)) or replace(old, sightings=(), nowhere=False)
            tests[old.suite, old.id] = replace(new, sightings=tuple(dict.fromkeys(new.sightings + kept)))
    return Observation(Coverage(state.run.head_sha, gaps), tuple(tests.values()))


def after_partial_run(observation: Observation, state: RunState[Run]) -> Observation:
    """Take out of an observation whatever a later run of some tests has seen running."""
    by_cell = {cell.cell: _Ran(cell.outcomes) for cell in state.judgement.cells}
    tests = []
    for test in observation.tests:
        ran_in = {cell for cell, ran in by_cell.items() if ran.holds(test.id, test.path)}
        if left := tuple(s for s in test.sightings if Cell(test.suite, s.device, s.variant) not in ran_in):
            tests.append(replace(test, sightings=left, nowhere=test.nowhere and not ran_in))
    return replace(observation, tests=tuple(tests))


class _Ran:
    """The tests that ran. A file that is skipped, or that cannot be imported, has its path as its id."""

    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        ran = [outcome for outcome in outcomes if outcome.result.status.ran]
        self._ids, self._paths = {each.result.id for each in ran}, {each.path for each in ran}

    def holds(self, test: str, path: str) -> bool:
        return test in self._ids or path in self._ids or (test == path and path in self._paths)


def _sighting(outcome: Outcome) -> Sighting:
    cell, result = outcome.cell, outcome.result
    return Sighting(cell.device, cell.variant, result.status.value, result.message[:_REASON_CHARACTERS])


def _is_whole(cell: CellVerdict) -> bool:
    return (
        cell.state in (JobState.DONE, JobState.HANDED_ON)
        and not cell.problems
        and all(outcome.result.status is not Status.NOT_RUN for outcome in cell.outcomes)
    )


def _gaps(state: RunState[Run], reported: set[Cell]) -> Iterator[str]:
    kinds: defaultdict[Cell, set[str]] = defaultdict(set)
    for place in places_of(state.run.config, state.fleet, state.now):
        kinds[place.cell] |= {kind_feature(place.device)} if place.device and place.available else set()
    for each in state.judgement.cells:
        if each.cell in kinds:
            kinds[each.cell].update(map(kind_feature, each.devices))
    for cell, offered in kinds.items():
        name = f"{cell.suite} on {place_name(cell, None)}"
        if cell not in reported:
            yield f"{name} did not report every test"
        elif len(offered) > 1:
            yield f"{name} ran each test on one of {len(offered)} kinds of device"
