"""Keep a failure in sight: only the device and driver that showed it can show that it is gone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from kernelgate.engine.fleet import Fleet, driver_feature
from kernelgate.engine.narrowing import as_required, with_spec
from kernelgate.engine.plan.model import Pin, Plan, PlannedJob
from kernelgate.engine.run import Retested, Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import CellVerdict, Outcome, Verdict
from kernelgate.model.jobs import Cell


def tests_to_clear(outcomes: Sequence[Outcome]) -> tuple[str, ...]:
    """Return these tests' ids, with those of the tests that must run too for a pass to count."""
    ids = dict.fromkeys(each.result.id for each in outcomes)
    for each in outcomes:
        ids.update(dict.fromkeys(each.retest_with))
    return tuple(ids)


def pins_of(cell: CellVerdict | None, earlier: Iterable[Pin] = ()) -> tuple[Pin, ...]:
    """Return a pin for each driver on which a cell fails. `earlier` pins stay until the cell passes."""
    failures = defaultdict(list)
    for outcome in cell.outcomes if cell else ():
        if outcome.device and outcome.blocks:
            failures[driver_feature(outcome.device)].append(outcome)
    if cell and cell.verdict is Verdict.FAIL and cell.devices and not failures:
        failures[driver_feature(cell.devices[-1])] = []
    tests = {pin.feature: pin.tests for pin in earlier if not (cell and cell.verdict is Verdict.PASS)}
    for feature, outcomes in failures.items():
        # The first driver runs the whole job, so it needs no list.
        listed = tests_to_clear(outcomes) if tests and feature != next(iter(tests)) else ()
        tests[feature] = tuple(dict.fromkeys((*tests.get(feature, ()), *listed)))
    return tuple(Pin(feature=feature, tests=ids) for feature, ids in tests.items())


def pinned(job: PlannedJob, pins: Sequence[Pin]) -> PlannedJob:
    """Hold a job to these drivers. Its device becomes required, or a failure would go away with it."""
    return as_required(job.model_copy(update={"pins": tuple(pins)}))


def newly_retested(state: RunState[Run], by: str, cells: set[Cell]) -> Iterator[Retested]:
    """Yield the blocking failures in `cells` that nobody has asked to run again before."""
    known = {(each.cell, each.id) for each in state.run.retested}
    for outcome in state.judgement.blocking:
        if outcome.cell in cells and (outcome.cell, outcome.result.id) not in known:
            yield Retested(by=by, cell=outcome.cell, id=outcome.result.id)


def carry_failures(plan: Plan, earlier: RunState[Run], fleet: Fleet, *, same_commit: bool) -> Plan:
    """Add to a plan the devices on which its pull request failed and has not passed since.

    A new commit is held to a driver only while that is online, so that a push gets past a retired machine.
    """
    jobs = {job.spec.cell: job for job in plan.jobs}
    siblings = {(cell.suite, cell.variant): job for cell, job in jobs.items() if job.spec.suite}
    before = {job.spec.cell: job for job in earlier.run.plan.jobs}
    rules = {job.spec.cell: job.rule for job in reversed(earlier.tests)}
    online = [each for each in fleet.devices if each.is_online(earlier.now)]
    for verdict in earlier.judgement.cells:
        cell, old = verdict.cell, before.get(verdict.cell)
        pins, sibling = pins_of(verdict, old.pins if old else ()), siblings.get((cell.suite, cell.variant))
        if not (pins and sibling):
            continue
        rule = old.device if old else rules[cell]
        job = jobs.get(cell) or with_spec(sibling, cell=cell).model_copy(update={"device": rule})
        offered = (
            pin
            for pin in pins
            if any(
                each.can_take(f"({job.device.match}) && {pin.feature}", job.spec.requires, trusted=True)
                for each in online
            )
        )
        jobs[cell] = pinned(job, pins if same_commit else list(offered))
    return plan.model_copy(update={"jobs": tuple(jobs.values())})
