"""The bot's end of the runner protocol, a git host and Actions' token service, on loopback."""

import asyncio
import base64
import os
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer

from kernelgate.config.models import Suite
from kernelgate.model import protocol
from kernelgate.model.files import CacheScope
from kernelgate.model.jobs import Cell, Selection, TestSpec
from kernelgate.model.protocol import CloneSource, Hello, Lease, LeaseRequest, Update
from kernelgate.model.results import TestReport
from tests.support.suites import BARE_PYTEST

RUNNER_TOKEN = "runner-token-for-tests"
MAIN = CacheScope.of_branch("main")
JOB_TOKEN = "job-token-for-tests"


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (value := condition()):
            await asyncio.sleep(0.02)
    return value


class LoopbackBot:
    def __init__(self, repositories):
        self.repositories = repositories
        self.url = None
        self.queue, self.hellos, self.polls, self.fetches, self.attempts = [], [], [], [], []
        self.updates = {}
        self.cancelled = set()
        self.refusal = None
        self.faults = []
        """What happens to the next updates, after they are stored: a status, or "drop"."""

    def source(self, head, base=None, name="acme/kernels"):
        return CloneSource(
            repository=name, clone_url=f"{self.url}/{name}", token=JOB_TOKEN, head=head, base=base
        )

    def offer(self, head, base=None, *, trusted=True, seconds=0.15, device=None, scope=MAIN):
        number = len(self.updates) + 1
        suite = Suite(type="pytest", root="tests", variants={"default": {"env": BARE_PYTEST}})
        spec = TestSpec(
            cell=Cell("unit", "any", "default"), suite=suite, selection=Selection(everything=True)
        )
        source = self.source(head, base)
        lease = Lease(id=f"l{number}", job=number, seconds=seconds, trusted=trusted, source=source, spec=spec)
        lease = lease.model_copy(update={"scopes": {"head": scope} if scope else {}})
        self.updates[lease.id] = {}
        self.queue.append((device, lease))
        return lease

    def report(self, lease):
        return TestReport.joined(update.report for update in self.updates[lease.id].values())

    async def ending(self, lease):
        return await until(
            lambda: next((u.ending for u in self.updates[lease.id].values() if u.ending), None)
        )

    @web.middleware
    async def _admit(self, request, handler):
        if request.path.startswith(protocol.PREFIX):
            token = f"oidc-for-{self.url}" if "actions" in request.path else RUNNER_TOKEN
            if self.refusal:
                return web.json_response({"error": self.refusal[1]}, status=self.refusal[0])
            if request.headers[protocol.VERSION_HEADER] != str(protocol.VERSION):
                return web.json_response({"error": "another version"}, status=426)
            if request.headers["Authorization"] != f"Bearer {token}":
                return web.json_response({"error": "unknown token"}, status=401)
        return await handler(request)

    async def _hello(self, request):
        self.hellos.append(Hello.model_validate_json(await request.read()))
        return web.json_response({"runner": "lab", "repositories": ["acme/kernels"]})

    async def _lease(self, request):
        asked = LeaseRequest.model_validate_json(await request.read())
        self.polls.append(asked)
        for _ in range(int(asked.wait_seconds / 0.02) + 1):
            if offer := next((o for o in self.queue if o[0] in (None, asked.device.id)), None):
                self.queue.remove(offer)
                return web.Response(text=offer[1].model_dump_json())
            await asyncio.sleep(0.02)
        return web.Response(status=204)

    async def _update(self, request):
        body, lease = await request.read(), request.match_info["id"]
        if lease in self.cancelled:
            return web.json_response({"error": "cancelled"}, status=410)
        update = Update.model_validate_json(body)
        self.attempts.append((update.sequence, body))
        self.updates[lease].setdefault(update.sequence, update)
        fault = self.faults.pop(0) if self.faults else 204
        if fault == "drop":
            request.transport.close()
        return web.Response(status=204 if fault == "drop" else fault)

    async def _oidc(self, request):
        if (request.headers["Authorization"], request.query["api-version"]) != (
            "Bearer request-token",
            "2.0",
        ):
            return web.Response(status=401)
        return web.json_response({"value": f"oidc-for-{request.query['audience']}"})

    async def _grant(self, request):
        known = await request.json() == {"job": self.queue[0][1].job}
        return web.json_response({"token": RUNNER_TOKEN}, status=200 if known else 401)

    async def _git(self, request):
        login = base64.b64encode(f"x-access-token:{JOB_TOKEN}".encode()).decode()
        if request.headers.get("Authorization") != f"Basic {login}":
            return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        self.fetches.append(request.path)
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.repositories),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query_string,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.content_type,
        }
        pipe = asyncio.subprocess.PIPE
        backend = await asyncio.create_subprocess_exec(
            "git", "http-backend", env=env, stdin=pipe, stdout=pipe
        )
        head, _, body = (await backend.communicate(await request.read()))[0].partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return web.Response(status=int(headers.pop("Status", "200")[:3]), headers=headers, body=body)


@asynccontextmanager
async def loopback_bot(repositories):
    bot = LoopbackBot(repositories)
    app = web.Application(middlewares=[bot._admit])  # Refuses a body over 1 MiB, as proxies do.
    app.router.add_post("/api/v1/hello", bot._hello)
    app.router.add_post("/api/v1/leases", bot._lease)
    app.router.add_post("/api/v1/leases/{id}/updates", bot._update)
    app.router.add_post("/api/v1/actions/token", bot._grant)
    app.router.add_get("/oidc", bot._oidc)
    app.router.add_route("*", "/{path:.+}", bot._git)
    async with TestServer(app, host="127.0.0.1") as server:
        bot.url = f"http://127.0.0.1:{server.port}"
        yield bot
