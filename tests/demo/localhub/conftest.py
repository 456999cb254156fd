import time
from dataclasses import dataclass

import jwt
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from gidgethub.sansio import Event

from tests.support.hub import app_key, create_project, hub

__all__ = ["hub"]


@dataclass
class Reply:
    status: int
    json: object
    headers: object
    links: object


class Client:
    """Plain HTTP to the API, following no redirect. `~` stands for the project's repository."""

    def __init__(self, hub, token=None):
        self.hub, self.token = hub, token

    async def __call__(self, line, body=None, status=None, **headers):
        method, path = line.split(" ", 1)
        url = (
            path if path.startswith(self.hub.url) else self.hub.api + path.replace("~", "/repos/acme/kernels")
        )
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        async with self.hub.session.request(
            method, url, json=body, headers=headers, allow_redirects=False
        ) as it:
            reply = Reply(it.status, await it.json(content_type=None), it.headers, it.links)
        assert reply.status == status if status else reply.status < 300, reply
        return reply


def as_app(project, **claims):
    now = int(time.time())
    claims = {"iss": str(project.app.id), "iat": now - 60, "exp": now + 540, **claims}
    return Client(project.hub, jwt.encode(claims, app_key(), "RS256"))


async def as_installation(project, **narrowing):
    reply = await as_app(project)(
        f"POST /app/installations/{project.installation.id}/access_tokens", narrowing
    )
    return Client(project.hub, reply.json["token"])


class Inbox:
    """Receives webhooks, and has gidgethub verify their signatures."""

    def __init__(self, hub):
        self.hub, self.events, self.status = hub, [], 202

    async def receive(self, request):
        secret = self.hub.state.apps[0].webhook_secret
        self.events.append(Event.from_http(request.headers, await request.read(), secret=secret))
        return web.Response(status=self.status)

    async def take(self):
        await self.hub.webhooks.delivered()
        taken, self.events = self.events, []
        return [(".".join(filter(None, (it.event, it.data.get("action")))), it.data) for it in taken]

    async def names(self):
        return [name for name, _ in await self.take()]


@pytest.fixture
async def inbox(hub):
    inbox, app = Inbox(hub), web.Application()
    app.router.add_post("/", inbox.receive)
    async with TestServer(app) as server:
        inbox.url = str(server.make_url("/"))
        yield inbox


@pytest.fixture
async def project(hub, inbox):
    project = await create_project(hub, webhook_url=inbox.url)
    assert await inbox.names() == ["installation.created"]
    return project


@pytest.fixture
async def bot(project):
    return await as_installation(project)
