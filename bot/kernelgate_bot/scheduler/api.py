"""The routes of `kernelgate.model.protocol`."""

import json
import logging
from typing import TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError

from kernelgate import limits
from kernelgate.engine.fleet import FleetDevice
from kernelgate.engine.scopes import base_scope
from kernelgate.model import protocol
from kernelgate.model.jobs import BUILDS, MERGE, Device, JobState
from kernelgate.model.protocol import (
    CloneSource,
    CloneToken,
    Hello,
    Lease,
    LeaseRequest,
    SubmoduleToken,
    TokenRequest,
    Update,
    Welcome,
)
from kernelgate_bot import logs
from kernelgate_bot.errors import InstallationGone, Outage
from kernelgate_bot.scheduler import learning, leases
from kernelgate_bot.scheduler.building import Handout, hand_out
from kernelgate_bot.scheduler.matcher import Matcher, WaitingRunner
from kernelgate_bot.scheduler.private_submodules import readable_submodule
from kernelgate_bot.scheduler.scopes import scope_of
from kernelgate_bot.services import Services
from kernelgate_bot.store import branches, jobs, runners, runs, tasks, tracking
from kernelgate_bot.store.database import Database, Transaction
from kernelgate_bot.store.rows import Runner, StoredJob, Task, TaskKind

log = logging.getLogger(__name__)

M = TypeVar("M", bound=BaseModel)

GONE = "this job was cancelled, or its lease expired"
_PUT_OFF_SECONDS = 5
_PREEMPT_AFTER_SECONDS = 3
"""An idle device would have taken a job by then."""


class _UpgradeRequired(web.HTTPClientError):
    status_code = 426


def refusal(kind: type[web.HTTPClientError], message: str) -> web.HTTPClientError:
    return kind(text=json.dumps({"error": message}), content_type="application/json")


def bearer(request: web.Request) -> str:
    """The request's token, once its protocol version is known to be ours."""
    version = request.headers.get(protocol.VERSION_HEADER)
    if version != str(protocol.VERSION):
        raise refusal(
            _UpgradeRequired,
            f"this bot speaks runner protocol {protocol.VERSION} and the runner {version or 'names none'}; "
            "install the same kernelgate release on both",
        )
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


async def authenticated(database: Database, request: web.Request) -> Runner:
    token = bearer(request)
    async with database.read() as tx:
        runner = await runners.with_token(tx, token)
    if runner is None:
        raise refusal(web.HTTPUnauthorized, "this token is unknown or revoked; see `kernelgate runners add`")
    return runner


async def read_body(request: web.Request, model: type[M]) -> M:
    try:
        return model.model_validate_json(await request.clone(client_max_size=limits.UPDATE_BYTES).read())
    except web.HTTPRequestEntityTooLarge:
        message = json.dumps({"error": f"a request may have {limits.UPDATE_BYTES // limits.MIB} MiB"})
        raise web.HTTPRequestEntityTooLarge(
            limits.UPDATE_BYTES, text=message, content_type="application/json"
        ) from None
    except ValidationError as error:
        first = error.errors()[0]
        raise refusal(
            web.HTTPBadRequest, f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}"
        ) from None


def answer(model: BaseModel) -> web.Response:
    return web.Response(text=model.model_dump_json(), content_type="application/json")


def _offer(sent: Hello | LeaseRequest, device: Device, health_error: str | None = None) -> FleetDevice:
    return FleetDevice(
        device=device, sandboxed=sent.sandboxed, capabilities=sent.capabilities, health_error=health_error
    )


class RunnerApi:
    def __init__(self, services: Services, matcher: Matcher) -> None:
        self._services = services
        self._database = services.database
        self._matcher = matcher

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post(f"{protocol.PREFIX}/hello", self._hello),
            web.post(f"{protocol.PREFIX}/leases", self._lease),
            web.post(f"{protocol.PREFIX}/leases/{{id:[0-9a-f]+}}/updates", self._update),
            web.post(f"{protocol.PREFIX}/leases/{{id:[0-9a-f]+}}/token", self._token),
        ]

    async def _hello(self, request: web.Request) -> web.Response:
        runner = await authenticated(self._database, request)
        hello = await read_body(request, Hello)
        async with self._database.write() as tx:
            for status in hello.devices:
                await self._note_device(tx, runner, _offer(hello, status.device, status.sickness))
            if hello.builder:
                await self._note_device(tx, runner, _offer(hello.builder, hello.builder.device))
            names = await runners.granted_names(tx, runner.id)
        return answer(Welcome(runner=runner.name, repositories=tuple(names), gives_builds=True))

    async def _note_device(self, tx: Transaction, runner: Runner, told: FleetDevice) -> FleetDevice:
        stored, changed = await runners.report_device(tx, runner.id, told)
        if changed and not told.is_builder:
            device = told.device
            log.info("%s offers %s, driver %s", runner.name, device.name, device.driver_version)
            served = [each for _, each in await runners.granted(tx, [runner.id]) if each]
            await tracking.wake(tx, served)
            await branches.wake(tx, served)
            if MERGE not in told.capabilities:  # Merged runs that wait for this device need another plan.
                await tasks.wake(tx, [Task(kind=TaskKind.OPEN_PULLS, repository_id=each) for each in served])
        return stored

    async def _lease(self, request: web.Request) -> web.Response:
        runner = await authenticated(self._database, request)
        asked = await read_body(request, LeaseRequest)
        async with self._database.write() as tx:
            offer = await self._note_device(tx, runner, _offer(asked, asked.device))
            for forgotten in await jobs.held_by(tx, runner.id, asked.device.id):
                await leases.give_back(tx, forgotten, "its device asked for other work")
        waiter = WaitingRunner(runner, offer, lambda: request.transport is not None)
        job = await self._matcher.wait(waiter, asked.wait_seconds)
        handout = await self._archives(job) if job else None
        if job is None or handout is None:
            if self._matcher.closed:
                return web.json_response({"error": "The bot is stopping; try again."}, status=503)
            return web.Response(status=204)
        try:
            lease = await self._describe(job, handout)
        except (Outage, InstallationGone) as error:
            async with self._database.write() as tx:
                await jobs.requeue(tx, job.id, job.attempts, tx.now() + _PUT_OFF_SECONDS)
                if isinstance(error, InstallationGone):
                    await tasks.wake(tx, [Task(kind=TaskKind.INSTALLATIONS)])
            raise Outage(str(error)) from error
        with logs.about(job=job.id, repository=job.repository_id, runner=runner.name):
            log.info("job leased")
        return answer(lease)

    async def _archives(self, job: StoredJob) -> Handout | None:
        if BUILDS not in job.spec.requires:
            return Handout()
        async with self._database.write() as tx:
            return await hand_out(tx, job)

    async def _describe(self, job: StoredJob, handout: Handout) -> Lease:
        repo = (await self._services.github(job.repository_id)).repo
        async with self._database.read() as tx:
            run = await runs.brief(tx, job.run_id)
            hints = await learning.hints_for(tx, job, run)
            merge = await runs.merge_of(tx, run.id) if MERGE in job.spec.requires else None
        if job.deadline:  # The comment still says that no runner is online.
            async with self._database.write() as tx:
                await tasks.wake(tx, [run.task])
        source = CloneSource(
            repository=repo.full_name,
            clone_url=repo.clone_url,
            token=await self._services.app.read_token(repo, renew=job.attempts > 0),
            head=job.commit,
            base=run.base_sha,
            merge=merge,
        )
        assert job.lease
        seconds = self._services.settings.lease_seconds
        scope = scope_of(job, run)
        return Lease(
            id=job.lease,
            job=job.id,
            seconds=seconds,
            trusted=job.trusted,
            source=source,
            spec=job.spec,
            hints=hints,
            match=job.rule.match,
            scopes={"head": scope, "base": base_scope(scope, beside_outsider=not job.trusted)},
            builds=handout.builds,
            earlier_build=handout.earlier_build,
        )

    async def _token(self, request: web.Request) -> web.Response:
        runner = await authenticated(self._database, request)
        asked = await read_body(request, TokenRequest) if request.body_exists else TokenRequest()
        async with self._database.write() as tx:
            held = await jobs.holding(tx, request.match_info["id"], runner.id)
            if not held or held.state != JobState.RUNNING:
                raise refusal(web.HTTPGone, GONE)
            job = await jobs.get(tx, held.id)
        try:
            if asked.submodule and (other := await readable_submodule(self._services, job, asked.submodule)):
                return answer(SubmoduleToken(token=await self._services.app.read_token(other), granted=True))
            repo = (await self._services.github(job.repository_id)).repo
            return answer(CloneToken(token=await self._services.app.read_token(repo)))
        except InstallationGone:
            raise refusal(web.HTTPGone, GONE) from None

    async def _update(self, request: web.Request) -> web.Response:
        runner = await authenticated(self._database, request)
        update = await read_body(request, Update)
        async with self._database.write() as tx:
            held = await jobs.holding(tx, request.match_info["id"], runner.id)
            go_on = held and await leases.accept(
                tx, held, runner.id, update, self._services.settings.lease_seconds
            )
            if (
                held
                and go_on
                and held.idle
                and not update.ending
                and await _is_wanted(tx, runner, held.device_id)
            ):
                await leases.hand_on(tx, await jobs.get(tx, held.id), attempts=0)
                go_on = False
        if not go_on:
            raise refusal(web.HTTPGone, GONE)
        return web.Response(status=204)


async def _is_wanted(tx: Transaction, runner: Runner, device_id: str) -> bool:
    """Whether a pull request is waiting for a device that is only probing."""
    pressing = [each for each in await jobs.demands(tx, waited=_PREEMPT_AFTER_SECONDS) if not each.idle]
    granted = await runners.granted(tx, [runner.id])
    return any(
        WaitingRunner(runner, known).can_take(pressing, granted)
        for known in await runners.devices_of(tx, runner.id)
        if known.device_id == device_id
    )
