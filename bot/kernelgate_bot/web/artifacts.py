"""The files that a run's jobs have kept."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

from aiohttp import web

from kernelgate.model.files import FileKind
from kernelgate.model.jobs import Cell, Job
from kernelgate_bot.store import files
from kernelgate_bot.store.rows import StoredFile
from kernelgate_bot.web.rendering import HEADERS
from kernelgate_bot.web.visit import Hidden, Visit


async def artifacts_of(visit: Visit, jobs: Sequence[Job]) -> dict[Cell, list[StoredFile]]:
    cells = {job.id: job.spec.cell for job in jobs if any(suite.artifacts for suite in job.spec.suites)}
    kept: dict[Cell, list[StoredFile]] = {}
    if cells:
        async with visit.site.database.read() as tx:
            for file in await files.of_jobs(tx, list(cells), FileKind.ARTIFACT):
                kept.setdefault(cells[file.job_id], []).append(file)
    return kept


async def download_artifact(visit: Visit) -> web.StreamResponse:
    """Send a file as a download, never as a page: a job's code wrote it."""
    repo, asked = await visit.repository(), visit.request.match_info
    snapshot = await visit.site.snapshots.get(repo.id, int(asked["run"]))
    kept = await artifacts_of(visit, snapshot.state.jobs if snapshot else ())
    file = next((each for some in kept.values() for each in some if each.id == int(asked["artifact"])), None)
    if file is None:
        raise Hidden
    disposition = f"attachment; filename*=UTF-8''{quote(PurePosixPath(file.name).name, safe='')}"
    response = web.StreamResponse(headers={**HEADERS, "Content-Disposition": disposition})
    response.content_type, response.content_length = "application/octet-stream", file.size
    try:
        async for chunk in visit.site.services.blobs.read(repo.id, file.digest):
            await response.prepare(visit.request)
            await response.write(chunk)
    except FileNotFoundError:
        raise Hidden from None
    return response
