"""Git over HTTP, served by `git http-backend`."""

import asyncio

from aiohttp import web

from kernelgate_demo.localhub.access import Caller, identify
from kernelgate_demo.localhub.calls import WORLD, World
from kernelgate_demo.localhub.changes import refs_moved
from kernelgate_demo.localhub.gitdir import environment, settings
from kernelgate_demo.localhub.refusals import ApiError, found
from kernelgate_demo.localhub.state import Repo

routes = web.RouteTableDef()
_SETTINGS = (
    ("uploadpack.allowFilter", "true"),
    ("uploadpack.allowAnySHA1InWant", "true"),
    ("http.receivepack", "true"),
    ("receive.autogc", "false"),
    ("receive.hideRefs", "refs/pull"),
)


@routes.get("/{owner}/{name}/{service:info/refs}")
@routes.post("/{owner}/{name}/{service:git-(?:upload|receive)-pack}")
async def serve(request: web.Request) -> web.Response:
    world, service = request.app[WORLD], request.match_info["service"]
    try:
        caller = identify(world.state, request.headers.get("Authorization", ""))
        async with world.faults.around(caller, request.method, request.path):
            repo = _visible(world, caller, request)
            pushing = "git-receive-pack" in (service, request.query.get("service"))
            caller.require(repo, "contents:read")
            closed = _closed_refs(caller, repo) if pushing else []
            body = await request.read()
            if service != "git-receive-pack":
                return await _backend(request, repo, body, closed)
            async with repo.git.lock:
                response = await _backend(request, repo, body, closed)
                await refs_moved(world, repo, found(caller.account))
            return response
    except ApiError as error:
        challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'} if error.status == 401 else {}
        return web.Response(status=error.status, text=f"{error}\n", headers=error.headers | challenge)


def _visible(world: World, caller: Caller, request: web.Request) -> Repo:
    name = "{owner}/{name}".format_map(request.match_info).removesuffix(".git")
    repo = world.state.names.get(name.lower())
    if repo is None or not caller.sees(world.state, repo):
        raise ApiError(404, "Repository not found.") if caller.token else ApiError(401, "Sign in.")
    return repo


def _closed_refs(caller: Caller, repo: Repo) -> list[str]:
    try:
        caller.require(repo, "contents:write", "write")
    except ApiError:
        if repo.open_pushes and caller.kind == "person":
            return [f"refs/heads/{repo.default_branch}", "refs/tags"]
        raise
    return []


async def _backend(request: web.Request, repo: Repo, body: bytes, closed: list[str]) -> web.Response:
    # aiohttp has already inflated a gzip body, so git is not told of the encoding.
    env = {
        **environment(),
        **settings(*_SETTINGS, *(("receive.hideRefs", ref) for ref in closed)),
        "GIT_PROJECT_ROOT": str(repo.git.path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "PATH_INFO": "/" + request.match_info["service"],
        "REQUEST_METHOD": request.method,
        "QUERY_STRING": request.query_string,
        "CONTENT_TYPE": request.content_type,
        "CONTENT_LENGTH": str(len(body)),
    }
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        "git", "http-backend", env=env, stdin=pipe, stdout=pipe, stderr=pipe
    )
    output, _ = await process.communicate(body)
    head, _, content = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return web.Response(status=int(headers.pop("Status", "200")[:3]), headers=headers, body=content)
