"""Handle an API request: identify the caller, apply limits, authorise, route and log."""

import hashlib
import json
import re
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from aiohttp import web
from yarl import URL

from kernelgate_demo.localhub.access import Caller, identify
from kernelgate_demo.localhub.calls import Call, Route, World
from kernelgate_demo.localhub.refusals import ApiError, Fields, found
from kernelgate_demo.localhub.routes import (
    apps,
    checks,
    comments,
    graphql,
    issues,
    labels,
    pulls,
    repos,
)
from kernelgate_demo.localhub.state import Account, Token

ROUTES = [
    route
    for family in (pulls, comments, checks, labels, issues, repos, apps, graphql)
    for route in family.routes
]
_REPO = re.compile(r"/(?:repos/(?P<name>[^/]+/[^/]+)|repositories/(?P<id>\d{1,18}))(?P<below>/.*)?")


@dataclass(frozen=True)
class Exchange:
    """A logged request. `path` is as sent, less `/api/v3` and the query; GraphQL's is `/graphql`."""

    method: str
    path: str
    query: str
    who: str
    kind: str  # anonymous, person, app-user, app (a JWT) or installation
    body: Any = field(repr=False)
    status: int
    response: Any = field(repr=False)
    at: float

    @property
    def by_app(self) -> bool:
        return self.kind in ("app", "installation")


class Api:
    def __init__(self, world: World, routes: list[Route], log_limit: int | None) -> None:
        self.world = world
        self.routes = routes
        self.log: deque[Exchange] = deque(maxlen=log_limit)

    async def handle(self, request: web.Request) -> web.Response:
        path = re.sub(r"^/api(/v3(?!/graphql))?", "", request.rel_url.raw_path)
        call = Call(self.world, Caller(), request.method, request.rel_url, Fields({}))
        sent = await request.read()
        body = _parse(sent)
        try:
            call.caller = identify(self.world.state, request.headers.get("Authorization", ""))
            if sent and body is None:
                raise ApiError(400, "Problems parsing JSON")
            # Labels alone may be sent as a bare list.
            call.body = Fields(body if isinstance(body, dict) else {"labels": body})
            async with self.world.intercept(call.caller, call.method, path):
                status, reply = await self._serve(call, path)
        except ApiError as error:
            status, reply = error.status, error.body
            call.headers |= error.headers
        content = None if status == 204 else json.dumps(reply).encode()
        if content and call.method == "GET" and status == 200:
            call.headers["ETag"] = f'W/"{hashlib.sha256(content).hexdigest()}"'
            if request.headers.get("If-None-Match") == call.headers["ETag"]:
                status, reply, content = 304, None, None
                self.world.quota.refund(call.caller)
        who, query = call.caller, request.query_string
        self.log.append(
            Exchange(call.method, path, query, who.name, who.kind, body, status, reply, time.time())
        )
        usage = {**self.world.quota.usage(who), "resource": "core"}
        headers = {f"x-ratelimit-{key}": str(value) for key, value in usage.items()} | call.headers
        if content:
            headers["Content-Type"] = "application/json; charset=utf-8"
        return web.Response(status=status, body=content, headers=headers)

    async def act(self, user: Account, method: str, path: str, **fields: object) -> None:
        """Serve a request that a page makes for a user. Raise ApiError if it is refused."""
        await self._serve(
            Call(self.world, Caller(token=Token(user)), method, URL(path), Fields(fields)), path
        )

    async def _serve(self, call: Call, path: str) -> tuple[int, object]:
        in_repo = _REPO.fullmatch(path)
        creates = call.method == "POST" and in_repo is not None
        self.world.quota.charge(call.caller, write=call.method != "GET", creates=creates)
        if in_repo:
            path = "~" + (in_repo["below"] or "")
        route, call.params = _route(self.routes, call.method, path)
        if in_repo:
            self._enter(call, route, in_repo)
        reply = await route.handler(call)
        return call.status or route.status, reply

    def _enter(self, call: Call, route: Route, match: re.Match[str]) -> None:
        state, name = self.world.state, (match["name"] or "").lower()
        repo = call.target = found(state.names.get(name) if name else state.repos.get(int(match["id"])))
        if route.needs:
            if call.caller.app:
                raise ApiError(401, "Bad credentials")
            if not call.caller.sees(state, repo):
                raise ApiError(404, "Not Found")
        if name and name != repo.full_name.lower():
            raise call.redirect(repo, match["below"] or "")
        if route.needs:
            call.caller.require(repo, route.needs, route.role)


API = web.AppKey("api", Api)


def _parse(content: bytes) -> object:
    try:
        return json.loads(content)
    except ValueError:
        return None


def _route(routes: list[Route], method: str, path: str) -> tuple[Route, dict[str, str]]:
    for route in routes:
        if route.method == method and (match := route.pattern.fullmatch(path)):
            return route, {name: unquote(value) for name, value in match.groupdict().items()}
    raise ApiError(404, "Not Found")
