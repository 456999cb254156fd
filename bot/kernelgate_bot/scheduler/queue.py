"""Put jobs in the queue.

The queue is ordered by `rank`, a moment in time. Urgency is a head start, so a job that has waited longer
than the difference passes a more urgent newcomer, and nothing starves.
"""

from collections import Counter
from collections.abc import Sequence

from kernelgate.engine.advance import Step
from kernelgate.engine.run import Purpose
from kernelgate.model.jobs import SHARDS, BuildSpec, JobState, NewJob, TestSpec
from kernelgate_bot.scheduler.building import archive_of
from kernelgate_bot.scheduler.sharding import split
from kernelgate_bot.store import history, jobs, runners, runs, tasks
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredJob, StoredRun, Urgency
from kernelgate_bot.subject import State

_HOUR = 3600.0
HEAD_START = {
    Urgency.LOW: 0.0,
    Urgency.NORMAL: 2 * _HOUR,
    Urgency.HIGH: 8 * _HOUR,
    Urgency.BLOCKER: 24 * _HOUR,
}
_BRANCH_HEAD_START = -4 * _HOUR
"""A watched branch's jobs let even the least urgent pull requests go first, for this long."""
_FAIR_SHARE_SECONDS = 300.0
"""Each further job of a commit for the same device takes its turn this much later, letting others in."""
_IDLE_SECONDS = 1e10


async def save_step(tx: Transaction, step: Step[StoredRun], urgency: Urgency = Urgency.NORMAL) -> None:
    """Carry out what the engine has decided."""
    run = step.state.run
    home = {"run_id": run.id, "repository_id": run.repository_id}
    if step.run_changes:
        await runs.change(tx, run.id, **step.run_changes)
    if step.run_changes.get("paused"):
        await tasks.wake(tx, [each.task for each in await runs.sharing(tx, run)])
    if step.cancel:
        await jobs.cancel(tx, run.id)
    if step.replace:
        await jobs.replace(tx, run.id, step.replace)
    for job in step.update:
        await jobs.update_queued(tx, StoredJob(**dict(job) | home))
    await jobs.add(tx, [StoredJob(**dict(job) | home) for job in step.reuse])
    if step.queue:
        shards = await _sharded(tx, step.state, step.queue)
        queued = ranked(step.state, shards, urgency, step.replace)
        await jobs.add(tx, [await _done_if_built(tx, job) for job in queued])


async def _done_if_built(tx: Transaction, job: StoredJob) -> StoredJob:
    """Finish a build job at once if another run has made its archive."""
    if isinstance(job.spec, BuildSpec) and await archive_of(tx, job, await runs.brief(tx, job.run_id)):
        return job.model_copy(update={"state": JobState.DONE, "ended_at": tx.now()})
    return job


def ranked(
    state: State, new: Sequence[NewJob], urgency: Urgency, leaving: Sequence[int] = ()
) -> list[StoredJob]:
    """Give each new job its rank, behind the run's unfinished jobs other than those that are `leaving`."""
    run, now = state.run, state.now
    ahead = Counter(job.rule.match for job in state.jobs if job.unfinished and job.id not in leaving)
    head_start = _BRANCH_HEAD_START if run.purpose is Purpose.BRANCH else HEAD_START[urgency]
    queued = []
    for job in new:
        turn = now + _FAIR_SHARE_SECONDS * ahead[job.device.match]
        ahead[job.device.match] += 1
        rank = turn + (_IDLE_SECONDS if job.spec.idle else -head_start)
        fields = {"run_id": run.id, "repository_id": run.repository_id, "trusted": state.trusted}
        queued.append(StoredJob.queued(job, run.head_sha, now, **fields, turn=turn, rank=rank))
    return queued


async def _sharded(tx: Transaction, state: State, new: Sequence[NewJob]) -> list[NewJob]:
    """Split long jobs over the devices that no other job is about to take."""
    repository_id = state.run.repository_id
    if len(state.fleet.devices) <= len(new):
        return list(new)
    busy = await jobs.busy_devices(tx)
    idle = [
        each
        for each in await runners.devices_for(tx, repository_id)
        if (each.runner_id, each.device_id) not in busy
    ]
    spare = len(idle) - len(new)
    shards = []
    for job in new:
        spec, rule = job.spec, job.device
        requires = spec.requires | {SHARDS}
        able = [each for each in idle if each.can_take(rule.match, requires, trusted=state.trusted)]
        matching = sum(each.is_online(state.now) for each in able) // spec.device_count
        if isinstance(spec, TestSpec) and spare > 0 and matching > 1 and not (rule.workflow or spec.exclude):
            specs = split(spec, await history.of_cell(tx, repository_id, spec.cell), min(matching, spare + 1))
            spare -= len(specs) - 1
            shards += [job.model_copy(update={"spec": each}) for each in specs]
        else:
            shards.append(job)
    return shards
