"""Decide when a watched branch gets a run, and whether that is a full one."""

from collections.abc import Iterable
from typing import NamedTuple

from kernelgate.config.models import Config
from kernelgate.engine.branches.model import Branch, Driver
from kernelgate.engine.fleet import Fleet, matches
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.model.jobs import Device, JobState

_HOUR = 3600


class Due(NamedTuple):
    """A run that should start now."""

    full_because: str | None = None
    """Why it takes every test. None if it takes those that the new commits affect."""
    updated: Device | None = None
    """The device whose new driver it must use."""


def watched(config: Config, default_branch: str) -> tuple[str, ...]:
    watch = config.branches.watch
    return (default_branch,) if watch is None else watch


def next_full_at(branch: Branch, every_hours: float) -> float:
    return branch.full_at + every_hours * _HOUR


def due(branch: Branch, last: RunState[Run] | None, tip: str, every_hours: float) -> Due | None:
    """Return the run that should follow `last`, which has ended. Pushes made meanwhile share it."""
    if last is None:
        return Due("it is the first run of this branch")
    moved = tip != last.run.head_sha
    if last.run.plan_error and not moved:
        return None
    if device := _updated_device(branch, last):
        return Due(f"the driver of {device.name} changed to {device.driver_version}", device)
    if last.now >= next_full_at(branch, every_hours):
        return Due("a full run was due")
    if not (moved or _devices_came_back(last)):
        return None
    if branch.full_owed:
        return Due("the last full run did not finish")
    return Due("there is no tested commit to compare with" if branch.tested in (None, tip) else None)


def started(branch: Branch, run: Due, now: float) -> Branch:
    """Note that a run was planned."""
    if not run.full_because:
        return branch
    drivers = (*branch.drivers, *([Driver.of(run.updated)] if run.updated else ()))
    return branch.model_copy(update={"full_at": now, "full_owed": True, "drivers": drivers})


def with_drivers(branch: Branch, fleet: Fleet, used: Iterable[Device] = ()) -> Branch:
    """Note new models of device, and forget the versions that were replaced, so that going back counts."""
    present = [Driver.of(each.device) for each in fleet.devices]
    models = {driver.model for driver in branch.drivers}
    replaced = {
        Driver.of(each.device)._replace(version=each.previous_version)
        for each in fleet.devices
        if each.previous_version and Driver.of(each.device) in branch.drivers
    }.difference(present)
    new = [driver for driver in (*present, *map(Driver.of, used)) if driver.model not in models]
    drivers = dict.fromkeys(driver for driver in (*branch.drivers, *new) if driver not in replaced)
    return branch.model_copy(update={"drivers": tuple(drivers)})


def _updated_device(branch: Branch, last: RunState[Run]) -> Device | None:
    config = last.run.config
    rules = [config.device_rules[name] for suite in config.suites.values() for name in suite.devices]
    models = {driver.model for driver in branch.drivers}
    for each in last.fleet.devices:
        driver = Driver.of(each.device)
        usable = each.is_online(last.now) and not each.health_error
        is_new = driver.model in models and driver not in branch.drivers
        if usable and is_new and any(matches(each.device, rule.match) for rule in rules):
            return each.device
    return None


def _devices_came_back(last: RunState[Run]) -> bool:
    """Return whether jobs gave up for want of a device, and each could now be taken."""
    fleet = last.fleet
    unserved = [job for job in last.jobs if job.state is JobState.NO_DEVICE and job.rule.required]
    return bool(unserved) and all(
        any(
            each.is_online(last.now) and each.can_take(job.rule.match, job.spec.requires, trusted=True)
            for each in (fleet.devices if job.spec.needs_device else fleet.builders)
        )
        for job in unserved
    )
