"""The routes by which a leased job leaves files with the bot and fetches them."""

import asyncio
import hashlib
import json
import logging
import tempfile
from pathlib import Path

from aiohttp import web

from kernelgate import limits
from kernelgate.model import protocol
from kernelgate.model.files import CacheScope, FileKind
from kernelgate.model.jobs import BuildSpec, JobState, TestSpec
from kernelgate_bot.scheduler.api import GONE, authenticated, refusal
from kernelgate_bot.scheduler.scopes import scope_of
from kernelgate_bot.services import Services
from kernelgate_bot.store import files, jobs, runs
from kernelgate_bot.store.rows import StoredFile, StoredJob

log = logging.getLogger(__name__)

_CHUNK_BYTES = limits.MIB
_NAME_CHARACTERS = 1000
_NO_FILE = "this job may read no such file, or it has expired"


def _too_large(most: int, what: str) -> web.HTTPClientError:
    message = json.dumps({"error": f"{what} may have {most // limits.MIB:,} MiB"})
    return web.HTTPRequestEntityTooLarge(most, text=message, content_type="application/json")


class Transfers:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._database = services.database

    def routes(self) -> list[web.RouteDef]:
        path = f"{protocol.PREFIX}/leases/{{id:[0-9a-f]+}}/files/{{digest:[0-9a-f]{{64}}}}"
        return [web.put(path, self._upload), web.get(path, self._download, allow_head=False)]

    async def _job(self, request: web.Request) -> tuple[StoredJob, CacheScope]:
        runner = await authenticated(self._database, request)
        async with self._database.write() as tx:
            held = await jobs.holding(tx, request.match_info["id"], runner.id)
            if not held or held.state != JobState.RUNNING:
                raise refusal(web.HTTPGone, GONE)
            job = await jobs.get(tx, held.id)
            return job, scope_of(job, await runs.brief(tx, job.run_id))

    async def _upload(self, request: web.Request) -> web.Response:
        """Keep a file in the job's own scope, whatever the runner says."""
        job, scope = await self._job(request)
        kind, name, version = _described(request, job)
        if request.content_length is None:
            raise refusal(web.HTTPLengthRequired, "a file needs a Content-Length")
        if request.content_length > kind.most_bytes:
            raise _too_large(kind.most_bytes, f"a file of the kind {kind}")
        if kind is FileKind.ARTIFACT:
            await self._check_artifacts(job, request.content_length)
        digest = request.match_info["digest"]
        await self._receive(request, job.repository_id, digest)
        await self._job(request)  # The lease may have ended meanwhile.
        async with self._database.write() as tx:
            where = {"repository_id": job.repository_id, "job_id": job.id, "scope": scope.own}
            what = {"kind": kind, "name": name, "version": version, "digest": digest}
            await files.add(tx, StoredFile(**where, **what, size=request.content_length, used_at=tx.now()))
        return web.Response(status=204)

    async def _check_artifacts(self, job: StoredJob, size: int) -> None:
        async with self._database.read() as tx:
            kept = await files.of_jobs(tx, [job.id], FileKind.ARTIFACT)
        if len(kept) >= limits.ARTIFACTS_PER_JOB:
            raise refusal(web.HTTPBadRequest, f"a job may keep {limits.ARTIFACTS_PER_JOB} artifacts")
        if size + sum(file.size for file in kept) > limits.ARTIFACT_BYTES:
            raise _too_large(limits.ARTIFACT_BYTES, "a job's artifacts together")

    async def _receive(self, request: web.Request, repository_id: int, digest: str) -> None:
        """Store the body once it is known to have this digest, so that none can replace another's file."""
        found, folder = hashlib.sha256(), self._services.settings.cache_dir
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, prefix="upload-") as spool:
            async for chunk in request.content.iter_chunked(_CHUNK_BYTES):
                found.update(chunk)
                await asyncio.to_thread(spool.write, chunk)
            if found.hexdigest() != digest:
                raise refusal(web.HTTPBadRequest, "the file does not have the digest in its address")
            spool.flush()
            await self._services.blobs.put(repository_id, digest, Path(spool.name))

    async def _download(self, request: web.Request) -> web.StreamResponse:
        """Send a file of the job's scopes. One that is lost or damaged is forgotten, to be made again."""
        job, scope = await self._job(request)
        digest = request.match_info["digest"]
        async with self._database.write() as tx:
            if not await files.newest(tx, job.repository_id, scope.readable, digest=digest):
                raise refusal(web.HTTPNotFound, _NO_FILE)
        response, found = web.StreamResponse(), hashlib.sha256()
        try:
            async for chunk in self._services.blobs.read(job.repository_id, digest):
                found.update(chunk)
                await response.prepare(request)
                await response.write(chunk)
        except FileNotFoundError:
            found.update(b"missing")
        if found.hexdigest() != digest:
            log.warning("file %s of repository %d is lost or damaged", digest, job.repository_id)
            async with self._database.write() as tx:
                await files.forget(tx, job.repository_id, digest)
            await self._services.blobs.delete(job.repository_id, digest)
            if not response.prepared:
                raise refusal(web.HTTPNotFound, _NO_FILE)
        return response


def _described(request: web.Request, job: StoredJob) -> tuple[FileKind, str, str]:
    """Return an upload's kind, name and version.

    Only a build job leaves a build, and only its own. Only a job that was asked for a record leaves one.
    """
    kind, name = request.query.get("kind", ""), request.query.get("name", "")
    if kind == FileKind.BUILD and isinstance(job.spec, BuildSpec):
        return FileKind.BUILD, job.spec.recipe, job.spec.version
    if kind == FileKind.RECORD and isinstance(job.spec, TestSpec) and job.spec.record and job.trusted:
        return FileKind.RECORD, "", job.commit
    if kind != FileKind.ARTIFACT:
        raise refusal(web.HTTPBadRequest, "this job may not leave a file of that kind")
    if not 0 < len(name) <= _NAME_CHARACTERS:
        raise refusal(web.HTTPBadRequest, f"a file's name has 1 to {_NAME_CHARACTERS:,} characters")
    return FileKind.ARTIFACT, name, job.commit
