"""Spread a running job that proves long over the devices that are idle."""

from kernelgate.model.jobs import SHARDS, TestJob, TestSpec
from kernelgate_bot.scheduler.sharding import can_split, split_running
from kernelgate_bot.store import history, jobs, runners
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredJob

_EARLY_PIECES = 8


async def shards_for(tx: Transaction, job_id: int) -> tuple[StoredJob, list[TestSpec]] | None:
    """Return a running job with the shards that should replace it, or None if it should go on."""
    pieces = await jobs.piece_count(tx, job_id)
    if pieces > _EARLY_PIECES and pieces.bit_count() > 1:  # Each look reads the whole report.
        return None
    job = await jobs.get(tx, job_id)
    spec = job.spec
    # After another attempt, the verdict looks for one job that takes all that the first has left.
    if not (isinstance(spec, TestSpec) and can_split(spec)) or job.attempts or job.rule.workflow:
        return None
    busy = await jobs.busy_devices(tx)
    # The job's own device counts too, unless its runner is too old for a shard.
    able = sum(
        ((place := (each.runner_id, each.device_id)) not in busy or place == (job.runner_id, job.device_id))
        and each.is_online(tx.now())
        and each.can_take(job.rule.match, spec.requires | {SHARDS}, trusted=job.trusted)
        for each in await runners.devices_for(tx, job.repository_id)
    )
    if (devices := able // spec.device_count) < 2:
        return None
    known = await history.of_cell(tx, job.repository_id, spec.cell)
    elapsed = tx.now() - (job.started_at or 0)
    shards = split_running(spec, TestJob.among([job])[0].report, known, elapsed, devices)
    return (job, shards) if shards[1:] else None
