"""Keep the records that a branch's full run has made, and read them for later plans."""

import asyncio
import hashlib
import logging
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from kernelgate.errors import GitError
from kernelgate.model.files import FileKind
from kernelgate.model.jobs import JobState
from kernelgate.model.record_file import dump_record, load_record
from kernelgate.model.recording import Recording, merge_shards
from kernelgate_bot.errors import Outage
from kernelgate_bot.services import Services
from kernelgate_bot.store import files, records
from kernelgate_bot.store.rows import Repo, StoredFile
from kernelgate_bot.subject import State

log = logging.getLogger(__name__)


async def keep_records(services: Services, state: State) -> None:
    """Join what a branch's jobs have left into one record for each cell and model of device."""
    done = {
        job.id: job
        for job in state.tests
        if job.spec.record and job.state is JobState.DONE and not job.report.problems
    }
    async with services.database.read() as tx:
        parts = await files.of_jobs(tx, list(done), FileKind.RECORD)
    by_cell = defaultdict(list)
    for part in parts:
        by_cell[done[part.job_id].spec.cell].append(part)
    for cell, own in by_cell.items():
        by_device = defaultdict(list)
        for shard in await _load(services, own):
            by_device[shard.device].append(shard.model_copy(update={"cell": tuple(cell)}))
        for shards in by_device.values():
            try:
                await _keep(services, state, await asyncio.to_thread(_joined, shards))
            except (ValueError, Outage) as error:
                log.warning("the record of %s was not kept: %s", ", ".join(cell), error)


def _joined(shards: Sequence[Recording]) -> Recording:
    """Join shards, less those that repeat a test, as a retest does."""
    distinct, seen = [], set[str]()
    for shard in shards:
        if seen.isdisjoint(ids := [test.id for test in shard.tests]):
            distinct.append(shard)
            seen.update(ids)
    return merge_shards(distinct)


async def _keep(services: Services, state: State, record: Recording) -> None:
    run, record = state.run, record.model_copy(update={"commit": state.run.head_sha})
    content = await asyncio.to_thread(dump_record, record)
    address = hashlib.sha256(content).hexdigest()
    with tempfile.NamedTemporaryFile(dir=services.settings.cache_dir, prefix="upload-") as spool:
        spool.write(content)
        spool.flush()
        await services.blobs.put(run.repository_id, address, Path(spool.name))
    async with services.database.write() as tx:
        await records.add(tx, run.repository_id, run.subject, record, address, len(content))


async def records_of(services: Services, repo: Repo, branch: str) -> list[Recording]:
    """Return a branch's records, the newest first, once the mirror has those of their commits that exist."""
    async with services.database.read() as tx:
        kept = await records.of_branch(tx, repo.id, branch)
    for commit in {file.version for file in kept}:
        try:
            await services.mirrors.read(repo, (commit,), lambda _: None)
        except GitError as error:
            log.warning("the commit of a record of %s cannot be fetched: %s", branch, error)
    return await _load(services, kept)


async def _load(services: Services, wanted: Sequence[StoredFile]) -> list[Recording]:
    """Read records. One that cannot be read is as good as none, which only widens the selection."""
    found = []
    for file in wanted:
        try:
            content = b"".join(
                [chunk async for chunk in services.blobs.read(file.repository_id, file.digest)]
            )
            found.append(await asyncio.to_thread(load_record, content))
        except (FileNotFoundError, ValueError, Outage) as error:
            log.warning("record %s cannot be read: %s", file.digest, str(error).partition("\n")[0])
    return found
