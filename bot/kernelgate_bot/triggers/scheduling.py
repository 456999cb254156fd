"""Keeping a run's jobs in step with its subject and with the runners that are online."""

from collections.abc import Sequence

from kernelgate.engine.plan.model import PlannedJob
from kernelgate.engine.state import Subject
from kernelgate.model.jobs import JobState
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.scheduler.fitness import ONLINE_SECONDS, RECONNECT_SECONDS, offers
from kernelgate_bot.scheduler.order import new_jobs
from kernelgate_bot.scheduler.sharding import split
from kernelgate_bot.services import Services
from kernelgate_bot.store import history, jobs, runners, runs, tasks
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import Run, Urgency
from kernelgate_bot.triggers.reuse import reusable_jobs

_LOOK_AGAIN_SECONDS = 3 * ONLINE_SECONDS


async def staff(
    services: Services, github: RepositoryApi, subject: Subject, run: Run, urgency: Urgency
) -> Run:
    """Start, pause or resume the run."""
    if run.paused == subject.active:
        async with services.database.write() as tx:
            run = await runs.amend(tx, run, paused=not subject.active)
            if run.paused:
                await jobs.cancel(tx, run.id)
                await tasks.wake(tx, [each.task for each in await runs.sharing(tx, run)])
            elif subject.trusted or run.approved_by:
                await resume(tx, subject, run, urgency)
    if run.started or run.paused or not run.plan.jobs or not (subject.trusted or run.approved_by):
        return run
    reused = await reusable_jobs(services, github, run)
    covered = {job.spec.cell for job in reused}
    async with services.database.write() as tx:
        await jobs.add(tx, reused)
        await enqueue(
            tx, subject, run, [job for job in run.plan.jobs if job.spec.cell not in covered], urgency
        )
        return await runs.amend(tx, run, started=True)


async def resume(tx: Transaction, subject: Subject, run: Run, urgency: Urgency) -> None:
    """Queue the cancelled jobs again."""
    cancelled = [job for job in await jobs.of_run(tx, run.id) if job.state is JobState.CANCELLED]
    await jobs.replace(tx, run.id, [job.id for job in cancelled])
    for idle in (False, True):
        again = [
            PlannedJob(spec=job.spec, device=job.rule, fingerprint=job.fingerprint)
            for job in cancelled
            if job.idle == idle
        ]
        await jobs.add(
            tx, new_jobs(run, again, trusted=subject.trusted, urgency=urgency, now=tx.now(), idle=idle)
        )


async def enqueue(
    tx: Transaction, subject: Subject, run: Run, planned: Sequence[PlannedJob], urgency: Urgency
) -> None:
    """Queue jobs, splitting long ones over the devices that no other job is about to take."""
    now = tx.now()
    devices = await runners.devices_for(tx, run.repository_id)
    busy = await jobs.busy_devices(tx) if len(devices) > len(planned) else None
    idle = [each for each in devices if busy is not None and (each.runner_id, each.device_id) not in busy]
    spare = len(idle) - len(planned)
    shares = []
    for job in planned:
        specs = [job.spec]
        matching = (
            sum(offers(each, job.device.match, subject.trusted, now) for each in idle) if spare > 0 else 0
        )
        if matching > 1 and not job.device.workflow:
            known = await history.of_cell(tx, run.repository_id, job.spec.cell)
            specs = split(job.spec, known, min(matching, spare + 1))
            spare -= len(specs) - 1
        shares += [job.model_copy(update={"spec": spec}) for spec in specs]
    waiting = [job for job in await jobs.of_run(tx, run.id) if job.unfinished] if run.started else []
    await jobs.add(
        tx, new_jobs(run, shares, trusted=subject.trusted, urgency=urgency, now=tx.now(), waiting=waiting)
    )


async def mind_deadlines(services: Services, run: Run) -> float | None:
    """A job waits for ever behind other jobs, but only so long for a device that nobody offers.

    Returns when to look again.
    """
    now = services.now()
    heard_by = max(services.database.opened_at, services.database.failed_at) + RECONNECT_SECONDS
    moments = []
    async with services.database.write() as tx:
        queued = await jobs.queued_in(tx, run.id)
        devices = await runners.devices_for(tx, run.repository_id) if queued else []
        for job in queued:
            deadline = None
            if not any(offers(device, job.rule.match, job.trusted, now) for device in devices):
                awaited = job.rule.required or job.rule.workflow
                deadline = job.deadline or now + (60 * job.rule.wait_minutes if awaited else 0)
                # A device may only look offline because the bot or its database was.
                if any(offers(each, job.rule.match, job.trusted, each.seen_at) for each in devices):
                    deadline = max(deadline, heard_by)
            if deadline and deadline <= now:
                await jobs.end(tx, job, JobState.NO_DEVICE)
                continue
            if deadline != job.deadline:
                await jobs.change(tx, job.id, JobState.QUEUED, deadline=deadline)
            moments.append(min(deadline or float("inf"), now + _LOOK_AGAIN_SECONDS))
    return min(moments, default=None)
