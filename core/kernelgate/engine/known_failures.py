"""Keep a failure in sight: only the device and driver that showed it can show that it is gone."""

from collections.abc import Iterator

from kernelgate.config.models import DeviceRule
from kernelgate.engine.fleet import DRIVER_FEATURE, Fleet, driver_feature
from kernelgate.engine.narrowing import as_required, with_spec
from kernelgate.engine.plan.model import Plan, PlannedJob
from kernelgate.engine.run import Retested, Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import CellVerdict, Outcome, Verdict
from kernelgate.model.jobs import Cell, Device

_PIN = f" && {DRIVER_FEATURE}"


def pinned(job: PlannedJob, device: Device) -> PlannedJob:
    """Require a job to run on the model and driver of `device`."""
    return as_required(_with_match(job, job.device, f"({_unpinned(job.device)}) && {driver_feature(device)}"))


def failures_by_driver(cell: CellVerdict) -> list[tuple[Device, list[Outcome]]]:
    """Return one device for each driver on which a cell fails, with the tests that block there."""
    found: dict[str, tuple[Device, list[Outcome]]] = {}
    for outcome in cell.outcomes:
        if outcome.device and outcome.blocks:
            found.setdefault(driver_feature(outcome.device), (outcome.device, []))[1].append(outcome)
    if cell.verdict is Verdict.FAIL and cell.devices and not found:
        return [(cell.devices[-1], [])]
    return list(found.values())


def newly_retested(state: RunState[Run], by: str, cells: set[Cell]) -> Iterator[Retested]:
    """Yield the blocking failures in `cells` that nobody has asked to run again before."""
    known = {(each.cell, each.id) for each in state.run.retested}
    for cell in state.judgement.cells:
        for _, outcomes in failures_by_driver(cell) if cell.cell in cells else ():
            tests = (outcome.result.id for outcome in outcomes)
            yield from (Retested(by=by, cell=cell.cell, id=t) for t in tests if (cell.cell, t) not in known)


def carry_failures(run: Run, earlier: RunState[Run], fleet: Fleet) -> Plan:
    """Return the run's plan, with the devices on which its pull request failed and has not passed since.

    A new commit is held to the driver only while that is online, so that a push gets past a retired machine.
    """
    jobs = {job.spec.cell: job for job in run.plan.jobs}
    siblings = {(cell.suite, cell.variant): job for cell, job in jobs.items() if job.spec.suite}
    rules = {job.spec.cell: job.rule for job in earlier.tests}
    online = [each for each in fleet.devices if each.is_online(earlier.now)]
    for verdict in earlier.judgement.cells:
        cell, failures = verdict.cell, failures_by_driver(verdict)
        rule, sibling = rules.get(cell), siblings.get((cell.suite, cell.variant))
        if not (rule and sibling) or verdict.verdict is Verdict.PASS or not (failures or _PIN in rule.match):
            continue
        free = as_required(
            jobs.get(cell) or _with_match(with_spec(sibling, cell=cell), rule, _unpinned(rule))
        )
        held = pinned(free, failures[0][0]) if failures else _with_match(free, free.device, rule.match)
        offered = any(each.can_take(held.device.match, held.spec.requires, trusted=True) for each in online)
        jobs[cell] = held if offered or run.head_sha == earlier.run.head_sha else free
    return run.plan.model_copy(update={"jobs": tuple(jobs.values())})


def _unpinned(rule: DeviceRule) -> str:
    return rule.match.rpartition(_PIN)[0][1:-1] or rule.match


def _with_match(job: PlannedJob, rule: DeviceRule, match: str) -> PlannedJob:
    return job.model_copy(update={"device": rule.model_copy(update={"match": match})})
