"""What becomes of a leased job: updates, endings, and runners that fall silent."""

import logging
from collections.abc import Sequence

from kernelgate.engine.fleet import RECONNECT_SECONDS
from kernelgate.model.jobs import AnySpec, BuildSpec, JobState, ProbeSpec, TestSpec
from kernelgate.model.protocol import STOPPED_AT_LIMIT, Ending, Update
from kernelgate.model.results import AnyReport, Status
from kernelgate_bot import logs
from kernelgate_bot.scheduler import learning, spreading
from kernelgate_bot.services import Services
from kernelgate_bot.store import jobs, runners, runs, tasks
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.jobs import Holding
from kernelgate_bot.store.rows import StoredJob, Task

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 4
_RETRY_SECONDS = 3
_INHERITED = (
    "run_id",
    "repository_id",
    "rule",
    "trusted",
    "commit",
    "fingerprint",
    "queued_at",
    "turn",
    "rank",
)
_EARLY_FAILURE_SECONDS = 30
"""A job that fails and is still running after this long gets its failure into the comment."""


async def accept(tx: Transaction, held: Holding, runner_id: int, update: Update, seconds: float) -> bool:
    """False when the runner should stop."""
    repeated = update.sequence <= held.sequence
    if held.state != JobState.RUNNING:
        return repeated and update.ending is not None
    if update.sequence > held.sequence + 1:  # A piece is missing, so the report could never be whole.
        await give_back(tx, await jobs.get(tx, held.id), "a piece of its report was lost")
        return False
    sequence = max(update.sequence, held.sequence)
    await jobs.change(tx, held.id, JobState.RUNNING, lease_until=tx.now() + seconds, sequence=sequence)
    await runners.touch(tx, runner_id, held.device_id)
    if repeated:
        return True
    if update.report != AnyReport():
        await jobs.add_piece(tx, held.id, update.sequence, update.report)
    if update.ending:
        await _end(tx, await jobs.get(tx, held.id), update.ending)
    elif any(result.status.is_failure for result in update.report.reruns):
        run = await runs.brief(tx, held.run_id)
        await tasks.wake(tx, [run.task], tx.now() + _EARLY_FAILURE_SECONDS)
    elif update.report.results and (spread := await spreading.shards_for(tx, held.id)):
        await _replace(tx, *spread)
        return False
    return True


async def _replace(tx: Transaction, job: StoredJob, shards: Sequence[TestSpec]) -> None:
    await jobs.end(tx, job, JobState.CANCELLED)
    await jobs.change(tx, job.id, JobState.CANCELLED, live=False)
    kept = {name: value for name, value in job if name in _INHERITED}
    await jobs.add(tx, [StoredJob(spec=shard, **kept) for shard in shards])
    with logs.about(job=job.id):
        log.info("job split over %d devices", len(shards))


async def _end(tx: Transaction, job: StoredJob, ending: Ending) -> None:
    problems = job.report.problems
    would_recur = any(problem.in_code or problem.summary.startswith(STOPPED_AT_LIMIT) for problem in problems)
    machine_failed = problems and not (job.report.results or would_recur)
    last_attempt = job.attempts + 1 >= MOST_ATTEMPTS
    if ending is Ending.GAVE_BACK or (machine_failed and not last_attempt):
        await give_back(tx, job, problems[0].summary if problems else "its runner gave it back")
        return
    run = await runs.brief(tx, job.run_id)
    if ending is Ending.DONE:
        await jobs.end(tx, job, JobState.DONE)
        await learning.remember(tx, job, run.base_sha, tx.now() - (job.started_at or 0))
    elif last_attempt:
        await jobs.end(tx, job, JobState.ABANDONED)
    else:
        await hand_on(tx, job, job.attempts + 1)
    with logs.about(job=job.id, **{run.kind.value: run.subject}):
        log.info("job ended: %s", ending)
    await tasks.wake(tx, [run.task])


async def hand_on(tx: Transaction, job: StoredJob, attempts: int) -> None:
    """Keep what the job has found, and queue another for the rest."""
    await jobs.end(tx, job, JobState.HANDED_ON)
    spec = remainder(job.spec, job.report)
    if not isinstance(spec, ProbeSpec) or spec.probes:
        kept = {name: value for name, value in job if name in _INHERITED}
        await jobs.add(tx, [StoredJob(spec=spec, attempts=attempts, **kept)])


def remainder(spec: AnySpec, report: AnyReport) -> AnySpec:
    """What is left of an interrupted job. A test that crashed or hung gets no second device."""
    if isinstance(spec, BuildSpec):
        return spec
    if isinstance(spec, ProbeSpec):
        probed = {(probe.path, probe.line) for probe in report.probes}
        return spec.model_copy(
            update={"probes": tuple(m for m in spec.probes if (m.path, m.line) not in probed)}
        )
    fatal = (Status.CRASHED, Status.TIMED_OUT)
    done = [result.id for result in (*report.results, *report.reruns) if result.status in fatal]
    if spec.repeat == 1 and not spec.reenabled:
        # One that launched nothing has yet to be compared with the merge base.
        done += [r.id for r in report.results if r.status is Status.PASSED and not r.passed_without_launch]
    return spec.model_copy(update={"exclude": (*spec.exclude, *dict.fromkeys(done))})


async def give_back(tx: Transaction, job: StoredJob, why: str) -> None:
    with logs.about(job=job.id):
        log.warning("job taken back: %s", why)
    if job.attempts + 1 >= MOST_ATTEMPTS:
        await jobs.end(tx, job, JobState.ABANDONED)
    else:
        await jobs.requeue(tx, job.id, job.attempts + 1, tx.now() + _RETRY_SECONDS * job.attempts**2)
    await tasks.wake(tx, [(await runs.brief(tx, job.run_id)).task])


async def take_back_expired(services: Services, task: Task) -> float:
    seconds = services.settings.lease_seconds
    # No runner could renew its lease while the database was away.
    if services.now() > services.database.failed_at + min(seconds, RECONNECT_SECONDS):
        async with services.database.write() as tx:
            for job in await jobs.expired(tx):
                await give_back(tx, job, "its lease expired")
    return services.now() + seconds / 4
