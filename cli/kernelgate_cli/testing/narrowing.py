"""The part of a plan that the command line asks for, each job with its device."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from kernelgate.config.models import Config, DeviceRule
from kernelgate.engine.plan.model import PlannedJob
from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import Cell
from kernelgate_runner.environments.base import LocalDevice
from kernelgate_runner.environments.local import pick_device

Placed = tuple[PlannedJob, LocalDevice | None]


@dataclass(frozen=True)
class Wanted:
    device: str | None = None
    suite: str | None = None
    variant: str | None = None
    tests: tuple[str, ...] = ()


def narrow(jobs: Sequence[PlannedJob], wanted: Wanted, config: Config) -> list[PlannedJob]:
    _check("suite", wanted.suite, dict.fromkeys([*config.suites, *(job.spec.cell.suite for job in jobs)]))
    suites = [suite for name, suite in config.suites.items() if wanted.suite in (None, name)]
    jobs = [job for job in jobs if wanted.suite in (None, job.spec.cell.suite)]
    variants = [
        *(name for suite in suites for name in suite.variants),
        *(job.spec.cell.variant for job in jobs),
    ]
    _check("variant", wanted.variant, dict.fromkeys(variants))
    return [
        job.model_copy(update={"spec": job.spec.model_copy(update={"only_globs": wanted.tests})})
        for job in jobs
        if wanted.variant in (None, job.spec.cell.variant)
    ]


def place(
    jobs: Sequence[PlannedJob], name: str | None, config: Config, devices: Sequence[LocalDevice]
) -> list[Placed]:
    if name is None:
        return [(job, pick_device(job.device, devices)) for job in jobs]
    rule, device = _find(name, config, devices)
    fitting = [
        job for job in jobs if job.spec.cell.device == name or (device and pick_device(job.device, [device]))
    ]
    # Asking for a device that no suite lists runs them all on it, as `/retest device=` does.
    chosen: dict[Cell, PlannedJob] = {}
    for job in sorted(
        fitting or jobs, key=lambda job: (job.spec.suite is None, job.spec.cell.device != name)
    ):
        chosen.setdefault(job.spec.cell._replace(device=name), job)
    return [
        (PlannedJob(spec=job.spec.model_copy(update={"cell": cell}), device=rule), device)
        for cell, job in chosen.items()
    ]


def _find(name: str, config: Config, devices: Sequence[LocalDevice]) -> tuple[DeviceRule, LocalDevice | None]:
    if configured := config.device_rules.get(name):
        return DeviceRule(match=configured.match), pick_device(configured, devices)
    found = [d for d in devices if d.device.id == name] or [d for d in devices if name in d.device.features]
    if not found and not re.fullmatch(r"[-+=.:\w]+", name):
        raise KernelgateError(
            f"--device takes one name, feature or id, not {name!r}; see `kernelgate devices`"
        )
    return DeviceRule(match=name), found[0] if found else None


def _check(kind: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and name not in known:
        raise KernelgateError(f"there is no {kind} {name!r}; use one of {', '.join(known)}")
