"""Delete old logs, events, sessions and files. Verdicts and statuses stay."""

import asyncio

from kernelgate import limits
from kernelgate.model.files import FileKind
from kernelgate_bot.services import Services
from kernelgate_bot.store import branches, files, sessions, upkeep
from kernelgate_bot.store.rows import Task

_BATCH = 20


async def expire(services: Services, task: Task) -> float:
    kept_seconds = services.settings.retention_days * 24 * 3600
    async with services.database.write() as tx:
        if await upkeep.expire(tx, tx.now() - kept_seconds, _BATCH):
            return tx.now()
        await branches.expire_savings(tx)
        await sessions.expire(tx)
    await asyncio.to_thread(services.mirrors.discard_old)
    await _expire_files(services)
    return services.now() + min(3600, kept_seconds)


async def _expire_files(services: Services) -> None:
    settings = services.settings
    days = dict.fromkeys(FileKind, settings.retention_days) | {FileKind.BUILD: settings.build_days}
    async with services.database.write() as tx:
        horizons = {kind: tx.now() - kept * 24 * 3600 for kind, kept in days.items()}
        unused = await files.expire(tx, horizons, int(settings.files_gib * 1024 * limits.MIB))
    for repository_id, digest in unused:
        await services.blobs.delete(repository_id, digest)
