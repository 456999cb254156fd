"""The webhook baseline: aiohttp and gidgethub verify and parse each event, and store nothing."""

import os

from aiohttp import web
from gidgethub import sansio


async def _receive(request: web.Request) -> web.Response:
    sansio.Event.from_http(request.headers, await request.read(), secret=os.environ["SECRET"])
    return web.Response(status=202)


async def _health(_: web.Request) -> web.Response:
    return web.Response()


if __name__ == "__main__":
    application = web.Application()
    application.add_routes([web.post("/webhook", _receive), web.get("/healthz", _health)])
    web.run_app(application, host="127.0.0.1", port=int(os.environ["PORT"]), access_log=None)
