"""Build jobs. None is planned: each follows from the jobs that wait for it."""

from collections.abc import Sequence

from kernelgate.config.models import DeviceRule
from kernelgate.engine.fleet import matches
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.model.jobs import MERGE, AnySpec, BuildSpec, Job, JobKey, JobState, NewJob, TestSpec


def builds_for(spec: AnySpec, commit: str, base_sha: str | None) -> dict[str, BuildSpec]:
    """Return the builds that a job at `commit` uses, by side.

    The base comes first: the head's build can start from it, but no change's build may serve the base.
    """
    builds: dict[str, BuildSpec] = {}
    cell = spec.cell._replace(device="")
    if isinstance(spec, TestSpec) and base_sha and spec.base_suite and spec.base_suite.build_on:
        builds["base"] = BuildSpec(cell=cell, suite=spec.base_suite, commits=(base_sha,), of_base=True)
    if spec.needs_device and spec.suite and spec.suite.build_on:
        commits = (commit, base_sha) if base_sha and MERGE in spec.requires else (commit,)
        builds["head"] = BuildSpec(cell=cell, suite=spec.suite, commits=commits, selection=spec.selection)
    return builds


def key_of(build: BuildSpec) -> JobKey:
    return JobKey(build.kind, build.cell, build.commits[0])


def needing_builds(state: RunState[Run], queue: Sequence[NewJob]) -> list[NewJob]:
    """Make new jobs wait for their builds. On one machine alone, each job builds for itself."""
    if state.fleet.local:
        return list(queue)
    run, waiting = state.run, []
    for job in queue:
        builds = builds_for(job.spec, job.commit or run.head_sha, run.base_sha).values()
        needs = tuple(dict.fromkeys((*job.needs, *map(key_of, builds))))
        waiting.append(job.model_copy(update={"needs": needs}) if builds else job)
    return waiting


def failed_builds(state: RunState[Run], queue: Sequence[NewJob]) -> list[int]:
    """Return the ids of the builds that new jobs need, and that have ended badly. They get another try."""
    needed = {key for job in queue for key in job.needs}
    return [
        job.id
        for job in state.jobs
        if job.key in needed
        and isinstance(job.spec, BuildSpec)
        and not job.unfinished
        and (job.state is not JobState.DONE or job.report.problems)
    ]


def missing_builds(state: RunState[Run]) -> list[NewJob]:
    """Return a job for each build that is waited for and has none."""
    known = {job.key for job in state.jobs}
    wanted: dict[JobKey, NewJob] = {}
    for job in sorted(_waiting(state), key=lambda job: not job.rule.required):
        for build in builds_for(job.spec, job.commit, state.run.base_sha).values():
            if (key := key_of(build)) in job.needs and key not in known and not builds_itself(job, state):
                rule = DeviceRule.model_construct(
                    match=str(build.suite.build_on),
                    required=job.rule.required,
                    wait_minutes=job.rule.wait_minutes,
                )
                fingerprint = f"{build.recipe} {build.version}"
                wanted.setdefault(
                    key, NewJob(spec=build, device=rule, commit=key.commit, fingerprint=fingerprint)
                )
    return list(wanted.values())


def unwanted_builds(state: RunState[Run]) -> list[int]:
    """Return the ids of the queued builds that no job waits for any more."""
    needed = {key for job in _waiting(state) for key in job.needs}
    queued = (job for job in state.jobs if job.state is JobState.QUEUED and isinstance(job.spec, BuildSpec))
    return [job.id for job in queued if job.key not in needed]


def builds_itself(job: Job, state: RunState[Run]) -> bool:
    """Return whether a job must build on its device's host, because no runner could build for it.

    That is so where the matching runners take no build jobs: those with no sandbox, and those that are
    started for one job.
    """
    builds = builds_for(job.spec, job.commit, state.run.base_sha)
    if not (build := builds.get("head") or builds.get("base")):
        return False
    match, fleet = str(build.suite.build_on), state.fleet
    if any(each.can_take(match, build.requires, trusted=job.trusted) for each in fleet.builders):
        return False
    hosts = (each for each in fleet.devices if matches(each.device, match))
    return bool(job.rule.workflow) or any(
        each.can_take(job.rule.match, job.spec.requires, trusted=job.trusted) for each in hosts
    )


def _waiting(state: RunState[Run]) -> list[Job]:
    return [job for job in state.jobs if job.state is JobState.QUEUED and job.needs]
