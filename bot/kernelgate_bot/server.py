"""Assemble the bot and run it."""

import asyncio
import gc
import logging
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from aiohttp import ClientTimeout, TCPConnector, web
from aiohttp.typedefs import Handler as WebHandler

from kernelgate.errors import KernelgateError
from kernelgate.model import protocol
from kernelgate.outbound import open_session
from kernelgate_bot.errors import Outage
from kernelgate_bot.github.app import App
from kernelgate_bot.github.mirrors import Mirrors
from kernelgate_bot.github.pacing import Pacer
from kernelgate_bot.scheduler.api import RunnerApi
from kernelgate_bot.scheduler.matcher import Matcher
from kernelgate_bot.scheduler.oidc import Exchange
from kernelgate_bot.scheduler.transfers import Transfers
from kernelgate_bot.services import SERVICES, Services
from kernelgate_bot.settings import Settings
from kernelgate_bot.store import jobs, tasks
from kernelgate_bot.store.blobs import Blobs
from kernelgate_bot.store.database import Clock, open_database
from kernelgate_bot.store.rows import Task
from kernelgate_bot.triggers.handlers import HANDLERS, SCHEDULES
from kernelgate_bot.triggers.worker import TaskWorker
from kernelgate_bot.web import monitoring
from kernelgate_bot.web.routes import add_pages
from kernelgate_bot.webhooks.inbox import dispatch_waiting
from kernelgate_bot.webhooks.intake import Intake

log = logging.getLogger(__name__)

Step = Callable[[], Awaitable[None]]

_DRAIN_SECONDS = 20
_GITHUB_CONNECTIONS = 20  # GitHub allows 100 requests at once, over all replicas.
_GC_THRESHOLD = 50_000  # At Python's default, collecting takes two fifths of the time to judge a large run.


@dataclass(frozen=True)
class Bot:
    services: Services
    port: int


@web.middleware
async def _unavailable(request: web.Request, handler: WebHandler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Outage as outage:
        log.warning("%s %s: %s", request.method, request.path, outage)
        return web.json_response({"error": "Temporarily unavailable; try again."}, status=503)


def _application(services: Services, matcher: Matcher) -> web.Application:
    application = web.Application(middlewares=[_unavailable])
    application[SERVICES] = services
    application.router.add_post(
        "/webhook", Intake(services.database, services.settings.webhook_secret).receive
    )
    application.add_routes(RunnerApi(services, matcher).routes())
    application.router.add_post(f"{protocol.PREFIX}/actions/token", Exchange(services).grant)
    application.add_routes(Transfers(services).routes())
    application.add_routes(monitoring.routes)
    add_pages(application, services)
    return application


@asynccontextmanager
async def _repeating(step: Step) -> AsyncIterator[None]:
    async def repeat() -> None:
        while True:
            try:
                await step()
            except Exception as error:
                log.warning("will try again: %s", error, exc_info=not isinstance(error, Outage))
                await asyncio.sleep(1)

    running = asyncio.create_task(repeat())
    try:
        yield
    finally:
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)


async def _resume(services: Services) -> None:
    async with services.database.write() as tx:
        if not services.database.postgres:
            await tasks.break_locks(tx)
        # Runners could not renew their leases while no bot was listening.
        await jobs.extend_leases(tx, services.settings.lease_seconds + 30)
        await tasks.wake(tx, [Task(kind=kind) for kind in SCHEDULES])


@asynccontextmanager
async def running_bot(settings: Settings, clock: Clock = time.time) -> AsyncIterator[Bot]:
    """Run the bot for the length of the block. On leaving, requests and tasks under way finish first."""
    async with AsyncExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_GC_THRESHOLD)
        database = await stack.enter_async_context(open_database(settings.database_url, clock))
        timeout = ClientTimeout(total=settings.github_timeout_seconds)
        connector = TCPConnector(limit=_GITHUB_CONNECTIONS)
        session = await stack.enter_async_context(open_session(connector=connector, timeout=timeout))
        app = App(session, settings, clock)
        pacer = Pacer(database, settings.writes_per_hour)
        blobs = Blobs(settings.files or str(settings.cache_dir / "files"))
        services = Services(settings, database, session, app, pacer, Mirrors(settings.cache_dir, app), blobs)
        worker, matcher = TaskWorker(services, HANDLERS), Matcher(database, settings.lease_seconds)
        stack.push_async_callback(worker.drain, _DRAIN_SECONDS)

        server = web.AppRunner(
            _application(services, matcher), access_log=None, shutdown_timeout=_DRAIN_SECONDS / 4
        )
        await server.setup()
        stack.push_async_callback(server.cleanup)
        stack.callback(matcher.close)
        try:
            await web.TCPSite(server, settings.host, settings.port).start()
        except OSError as error:
            raise KernelgateError(
                f"cannot listen on port {settings.port}: {error.strerror}. Set PORT."
            ) from None

        await _resume(services)
        steps: list[Step] = [partial(dispatch_waiting, database), worker.take_due, matcher.match_waiting]
        for step in [*steps, database.listen] if database.postgres else steps:
            await stack.enter_async_context(_repeating(step))
        yield Bot(services, server.addresses[0][1])


async def serve(settings: Settings) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with running_bot(settings) as bot:
        log.info("listening on port %d", bot.port)
        await stop.wait()
        log.info("draining")
