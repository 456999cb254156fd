"""Delete logs and events after `KERNELGATE_RETENTION_DAYS`. Verdicts and statuses stay."""

import asyncio

from kernelgate_bot.services import Services
from kernelgate_bot.store import upkeep
from kernelgate_bot.store.rows import Task

_BATCH = 20


async def expire(services: Services, task: Task) -> float:
    kept_seconds = services.settings.retention_days * 24 * 3600
    async with services.database.write() as tx:
        if await upkeep.expire(tx, tx.now() - kept_seconds, _BATCH):
            return tx.now()
    await asyncio.to_thread(services.mirrors.discard_old)
    return services.now() + min(3600, kept_seconds)
