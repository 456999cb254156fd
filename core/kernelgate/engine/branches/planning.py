"""Plan a watched branch's run: a push's affected tests or all of them, and whatever failed before."""

from collections.abc import Mapping, Sequence

from kernelgate.config.models import Config, Suite
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.engine.branches.model import Regression
from kernelgate.engine.branches.schedule import Due
from kernelgate.engine.fleet import Fleet, driver_feature
from kernelgate.engine.known_failures import pinned
from kernelgate.engine.narrowing import with_spec
from kernelgate.engine.plan.model import MustPass, Pin, Plan, PlannedJob
from kernelgate.engine.plan.planning import plan_change, plan_everything
from kernelgate.engine.plan.recorded import failing_on_branch, keeping
from kernelgate.git.trees import Change
from kernelgate.model.jobs import Device, Selection


def plan_full(
    change: Change | None, config: Config, base_suites: Mapping[str, Suite], settings: ScanSettings
) -> Plan:
    """Plan a full run's jobs, which record. `change` leads from the last tested commit, if any."""
    plan = (
        plan_change(change, config, base_suites, settings, everything=True)
        if change
        else plan_everything(config)
    )
    jobs = (
        with_spec(job, record=True) if job.spec.suite and job.spec.suite.selection == "recorded" else job
        for job in plan.jobs
    )
    return plan.model_copy(update={"everything": True, "jobs": tuple(jobs)})


def for_branch(
    plan: Plan, config: Config, run: Due, regressions: Sequence[Regression], fleet: Fleet, now: float
) -> Plan:
    """Make a plan run the branch's open failures too, excuse none of them, and use a new driver."""
    plan = keeping(plan, failing_on_branch(regressions))
    possible = {job.spec.cell: job for job in plan_everything(config).jobs}
    unsettled = [each for each in regressions if each.failing and each.cell in possible]
    jobs = {job.spec.cell: job for job in plan.jobs}
    for each in unsettled:
        whole = possible[each.cell]
        job = jobs.get(each.cell) or with_spec(whole, selection=Selection(), base_suite=whole.spec.suite)
        jobs[each.cell] = with_spec(job, selection=_with_failures(job.spec.selection, each))
    for cell, job in jobs.items():
        wanted = [*filter(None, [run.updated]), *(each.device for each in unsettled if each.cell == cell)]
        held = next((device for device in wanted if is_offered(job, device, fleet, now)), None)
        job = pinned(job, [Pin(feature=driver_feature(held))]) if held else job
        jobs[cell] = job.model_copy(update={"fingerprint": ""})  # Nothing is reused from the last run.
    notes = [f"Every test is selected, because {run.full_because}."] if run.full_because else []
    return plan.model_copy(
        update={
            "jobs": tuple(jobs.values()),
            "must_pass": must_pass_of(unsettled, fleet),
            "excuse": tuple(kind for kind in config.verdict.excuse if kind != "already_failing"),
            "notes": (*notes, *plan.notes),
        }
    )


def must_pass_of(regressions: Sequence[Regression], fleet: Fleet) -> tuple[MustPass, ...]:
    """Return what a run owes: a pass on the driver that failed, for as long as a runner has that."""
    known = {driver_feature(each.device) for each in fleet.devices}
    return tuple(
        MustPass(
            cell=each.cell,
            tests=each.failing,
            since=each.bad,
            driver=driver_feature(each.device) if driver_feature(each.device) in known else None,
        )
        for each in regressions
        # A force push may have taken a test away with the commit that added it.
        if each.failing and not (each.rewritten and each.good and each.passed_on is None)
    )


def is_offered(job: PlannedJob, device: Device, fleet: Fleet, now: float) -> bool:
    """Return whether a job can be held to this model of device and driver. A workflow chooses for itself."""
    match = f"({job.device.match}) && {driver_feature(device)}"
    return not job.device.workflow and any(
        each.is_online(now) and each.can_take(match, job.spec.requires, trusted=True)
        for each in fleet.devices
    )


def _with_failures(selection: Selection, regression: Regression) -> Selection:
    if selection.everything or regression.unproven or not regression.paths:
        return Selection(everything=True)
    return selection.model_copy(update={"paths": tuple(dict.fromkeys(selection.paths + regression.paths))})
