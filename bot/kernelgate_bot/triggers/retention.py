"""Forgetting logs and events after `KERNELGATE_RETENTION_DAYS`. Verdicts and statuses stay."""

import asyncio

from sqlalchemy import delete, select, update

from kernelgate.model.results import AnyReport
from kernelgate_bot.services import Services
from kernelgate_bot.store.inbox import State
from kernelgate_bot.store.rows import Task
from kernelgate_bot.store.schema import baselines, devices, inbox, jobs

_BATCH = 20


def without_logs(report: AnyReport) -> AnyReport:
    stripped = {
        name: tuple(each.model_copy(update={"log": ""}) for each in getattr(report, name))
        for name in ("results", "reruns", "base_results", "problems")
    }
    return report.model_copy(update=stripped)


async def expire(services: Services, task: Task) -> float:
    kept_seconds = services.settings.retention_days * 24 * 3600
    horizon = services.now() - kept_seconds
    async with services.database.write() as tx:
        await tx.execute(delete(inbox).where(inbox.c.received_at < horizon, inbox.c.state != State.WAITING))
        await tx.execute(delete(baselines).where(baselines.c.at < horizon))
        await tx.execute(delete(devices).where(devices.c.seen_at < horizon))
        old = select(jobs.c.id, jobs.c.report).where(jobs.c.has_logs, jobs.c.ended_at < horizon).limit(_BATCH)
        rows = (await tx.execute(old)).all()
        for job_id, report in rows:
            await tx.execute(
                update(jobs).where(jobs.c.id == job_id).values(report=without_logs(report), has_logs=False)
            )
    if len(rows) == _BATCH:
        return services.now()
    await asyncio.to_thread(services.mirrors.discard_old)
    return services.now() + min(3600, kept_seconds)
