"""Feed the engine from a loop on this machine, and run its jobs one after another."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from kernelgate.engine.advance import Request, Step, advance
from kernelgate.engine.fleet import Fleet, FleetDevice, matches
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.git.trees import Tree
from kernelgate.model.jobs import Hints, Job, JobState, TestSpec
from kernelgate.model.protocol import Ending
from kernelgate.model.results import AnyReport, Problem, Report
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.devices.groups import choose_members, combine
from kernelgate_runner.environments.local import local_environment, needs_own_build
from kernelgate_runner.jobs.execute import execute

Watcher = Callable[[Job], AbstractContextManager[Callable[[Report], None]]]
"""Shows a job's progress, given each piece of its report."""


def local_fleet(devices: Sequence[LocalDevice]) -> Fleet:
    host = [FleetDevice(device=local.device) for local in devices]
    return Fleet([each.among(host) for each in host], local=True)


def run_locally(
    run: Run,
    devices: Sequence[LocalDevice],
    head: Path | Tree,
    base: Tree | None,
    watch: Watcher,
    request: Request | None = None,
) -> Step[Run]:
    """Advance the run to its end, and return the last step."""
    fleet, jobs = local_fleet(devices), dict[int, Job]()
    while True:
        now = time.time()
        step = advance(RunState(run, list(jobs.values()), now, fleet), request)
        run, request = run.model_copy(update=step.run_changes), None
        jobs |= {job.id: job for job in step.update}
        for number, new in enumerate(step.queue, len(jobs) + 1):
            jobs[number] = Job.queued(new, run.head_sha, now, id=number)
        if step.settled:
            job = next((job for job in jobs.values() if job.unfinished and not job.needs), None)
            if job is None:
                return step
            device = _device_for(job, devices, fleet)
            jobs[job.id] = _execute(
                job.model_copy(update={"device": device.device}), device, head, base, watch
            )


def _device_for(job: Job, devices: Sequence[LocalDevice], fleet: Fleet) -> LocalDevice:
    """Return the first device that can take the job, combined with as many others as it holds."""
    first = next(
        local
        for local, offer in zip(devices, fleet.devices, strict=True)
        if offer.can_take(job.rule.match, job.spec.requires, trusted=True)
    )
    matching = (local for local in devices if matches(local.device, job.rule.match))
    return combine(choose_members(first, matching, job.spec.device_count))


def _execute(job: Job, device: LocalDevice, head: Path | Tree, base: Tree | None, watch: Watcher) -> Job:
    pieces: list[Report] = []
    own_build = isinstance(job.spec, TestSpec) and needs_own_build(job.spec.suite)
    with (
        local_environment(device, head, base, own_build=own_build, spec=job.spec) as environment,
        watch(job) as show,
    ):

        def emit(piece: Report) -> None:
            pieces.append(piece)
            show(piece)

        async def run() -> Ending:
            async with environment.held:
                return await execute(job.spec, Hints(), environment, emit)

        if asyncio.run(run()) is Ending.DEVICE_SICK:
            sick = Problem(summary=f"the device fell sick: {environment.last_health_error}", in_code=False)
            pieces.append(Report(problems=(sick,)))
    return job.model_copy(update={"state": JobState.DONE, "report": AnyReport.joined(pieces)})
