"""Narrow planned jobs to the tests or the device that a person asks for."""

from collections.abc import Sequence

from kernelgate.config.models import Config, DeviceRule
from kernelgate.engine.fleet import Fleet, id_feature, matches
from kernelgate.engine.plan.model import PlannedJob
from kernelgate.model.jobs import Cell


def with_spec(job: PlannedJob, **changes: object) -> PlannedJob:
    return job.model_copy(update={"spec": job.spec.model_copy(update=changes)})


def as_required(job: PlannedJob) -> PlannedJob:
    return job.model_copy(update={"device": job.device.model_copy(update={"required": True})})


def device_choices(config: Config, fleet: Fleet) -> dict[str, DeviceRule]:
    """Return what may be asked for by name: the config's devices, then ids on this machine, then features."""
    devices = [each.device for each in fleet.devices]
    named = {
        id: id_feature(device) for device in devices if fleet.local for id in (*device.aliases, device.id)
    }
    features = sorted({feature for device in devices for feature in device.features} - named.keys())
    rules = config.device_rules
    for name, match in (named | dict(zip(features, features, strict=True))).items():
        rules.setdefault(name, DeviceRule.model_construct(match=match))
    return rules


def on_device(jobs: Sequence[PlannedJob], name: str, rule: DeviceRule, fleet: Fleet) -> list[PlannedJob]:
    """Move the jobs that are meant for a device to it, or all of them if none is. It becomes required."""
    here = [each.device for each in fleet.devices if fleet.local and matches(each.device, rule.match)][:1]
    meant = [
        job
        for job in jobs
        if job.spec.cell.device == name or any(matches(device, job.device.match) for device in here)
    ]
    chosen: dict[Cell, PlannedJob] = {}
    for job in sorted(meant or jobs, key=lambda job: (job.spec.suite is None, job.spec.cell.device != name)):
        chosen.setdefault(job.spec.cell._replace(device=name), job)
    return [
        as_required(PlannedJob(spec=with_spec(job, cell=cell).spec, device=rule))
        for cell, job in chosen.items()
    ]
