"""Git's smart HTTP protocol, served by `git upload-pack` and `git receive-pack`."""

import os

from aiohttp import web

from kernelgate.errors import GitError
from kernelgate_demo.localhub.access import Caller, identify
from kernelgate_demo.localhub.calls import WORLD, World
from kernelgate_demo.localhub.changes import refs_moved
from kernelgate_demo.localhub.gitdir import git
from kernelgate_demo.localhub.refusals import ApiError, found
from kernelgate_demo.localhub.state import Repo

routes = web.RouteTableDef()
_SETTINGS = ("uploadpack.allowFilter=true", "uploadpack.allowAnySHA1InWant=true", "receive.autogc=false")


@routes.get("/{owner}/{name}/info/refs")
@routes.post("/{owner}/{name}/{service:git-(?:upload|receive)-pack}")
async def serve(request: web.Request) -> web.Response:
    world, service = request.app[WORLD], request.match_info.get("service") or request.query.get("service")
    if service not in ("git-upload-pack", "git-receive-pack"):
        raise web.HTTPForbidden(text="Only git's smart protocol is served.")
    try:
        caller = identify(world.state, request.headers.get("Authorization", ""))
        async with world.intercept(caller, request.method, request.path):
            repo = visible_repo(world, caller, request)
            caller.require(repo, "contents:read")
            if service == "git-upload-pack":
                return await _run_service(request, repo, service, [])
            hidden = ["refs/pull", *protected_refs(caller, repo)]
            if request.method == "GET":
                return await _run_service(request, repo, service, hidden)
            await request.read()  # A slow upload must not hold the lock.
            async with repo.git.lock:
                response = await _run_service(request, repo, service, hidden)
                await refs_moved(world, repo, found(caller.account))
            return response
    except ApiError as error:
        challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'} if error.status == 401 else {}
        return web.Response(status=error.status, text=f"{error}\n", headers=error.headers | challenge)


def visible_repo(world: World, caller: Caller, request: web.Request) -> Repo:
    name = "{owner}/{name}".format_map(request.match_info).removesuffix(".git")
    repo = world.state.names.get(name.lower())
    if repo is None or not caller.sees(world.state, repo):
        raise ApiError(404, "Repository not found.") if caller.token else ApiError(401, "Sign in.")
    return repo


def protected_refs(caller: Caller, repo: Repo) -> list[str]:
    try:
        caller.require(repo, "contents:write", "write")
    except ApiError:
        if repo.open_pushes and caller.kind == "person":
            return [f"refs/heads/{repo.default_branch}", "refs/tags"]
        raise
    return []


def _packet(text: str) -> bytes:
    return b"%04x%b" % (len(os.fsencode(text)) + 4, os.fsencode(text))


async def _run_service(request: web.Request, repo: Repo, service: str, hidden: list[str]) -> web.Response:
    settings = [*_SETTINGS, *(f"receive.hideRefs={ref}" for ref in hidden)]
    args = [word for each in settings for word in ("-c", each)]
    args += [service.removeprefix("git-"), "--stateless-rpc", "."]
    kind, body = "result", b""
    if request.method == "GET":
        args.append("--advertise-refs")
        kind, body = "advertisement", _packet(f"# service={service}\n") + b"0000"
    sent, version = await request.read(), request.headers.get("Git-Protocol", "")
    try:
        body += os.fsencode(await git(repo.git.path, *args, stdin=sent, GIT_PROTOCOL=version))
    except GitError as error:
        body += _packet(f"ERR {error}")
    return web.Response(body=body, content_type=f"application/x-{service}-{kind}")
