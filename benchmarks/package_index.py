"""A package index on loopback, which counts its requests."""

import contextlib
import hashlib
import re
from collections.abc import AsyncIterator
from pathlib import Path

from aiohttp import web
from aiohttp.test_utils import TestServer


@contextlib.asynccontextmanager
async def package_index(wheels: Path, requests: list[str]) -> AsyncIterator[str]:
    """Serve a folder of wheels, and yield the address to give pip. Each path asked for joins `requests`."""

    async def project(request: web.Request) -> web.Response:
        requests.append(request.path)
        name = re.sub(r"[-_.]+", "_", request.match_info["name"]).lower()
        own = [each for each in wheels.iterdir() if each.name.lower().split("-")[0].replace(".", "_") == name]
        hashes = {each.name: hashlib.sha256(each.read_bytes()).hexdigest() for each in own}
        links = (f'<a href="/files/{file}#sha256={digest}">{file}</a>' for file, digest in hashes.items())
        return web.Response(text="".join(links), content_type="text/html")

    async def file(request: web.Request) -> web.FileResponse:
        requests.append(request.path)
        return web.FileResponse(wheels / request.match_info["name"])

    app = web.Application()
    app.add_routes([web.get("/simple/{name}/", project), web.get("/files/{name}", file)])
    async with TestServer(app, host="127.0.0.1") as server:
        yield f"http://127.0.0.1:{server.port}/simple"
