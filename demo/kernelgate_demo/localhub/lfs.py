"""Git LFS's batch API, with the basic transfer. As on GitHub, the files lie behind signed addresses."""

import hashlib
import hmac
import re
import secrets
from pathlib import Path

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from kernelgate_demo.localhub.access import identify
from kernelgate_demo.localhub.calls import WORLD
from kernelgate_demo.localhub.refusals import ApiError
from kernelgate_demo.localhub.smart_http import protected_refs, visible_repo
from kernelgate_demo.localhub.state import Repo

routes = web.RouteTableDef()
_MEDIA_TYPE = "application/vnd.git-lfs+json"
_STORAGE = "/storage/lfs/{id:[0-9]+}/objects/{oid:[0-9a-f]{64}}"
_KEY = secrets.token_bytes()


class _Object(BaseModel):
    oid: str
    size: int


class _Batch(BaseModel):
    operation: str = Field(pattern="^(download|upload)$")
    objects: list[_Object] = Field(max_length=100)


def _file(repo: Repo, oid: str) -> Path:
    """Return where an object is kept. Forks share their parent's, and the layout is git-lfs's own."""
    return (
        _file(repo.parent, oid) if repo.parent else repo.git.path / "lfs/objects" / oid[:2] / oid[2:4] / oid
    )


def _signature(operation: str, path: str) -> str:
    return "RemoteAuth " + hmac.new(_KEY, f"{operation} {path}".encode(), "sha256").hexdigest()


@routes.post("/{owner}/{name}/info/lfs/objects/batch")
async def batch(request: web.Request) -> web.Response:
    world = request.app[WORLD]
    try:
        if _MEDIA_TYPE not in request.headers.get("Accept", ""):
            raise ApiError(406, f"Accept {_MEDIA_TYPE}.")
        caller = identify(world.state, request.headers.get("Authorization", ""))
        async with world.intercept(caller, request.method, request.path):
            repo = visible_repo(world, caller, request)
            caller.require(repo, "contents:read")
            try:
                asked = _Batch.model_validate_json(await request.read())
            except ValidationError as error:
                raise ApiError(422, error.errors()[0]["msg"]) from None
            if asked.operation == "upload":
                protected_refs(caller, repo)  # Refuses whoever may push nothing.
            objects = [dict(each) | _answer(request, repo, asked.operation, each) for each in asked.objects]
            return web.json_response({"transfer": "basic", "objects": objects}, content_type=_MEDIA_TYPE)
    except ApiError as error:
        challenge = {"LFS-Authenticate": 'Basic realm="GitHub"'} if error.status == 401 else {}
        return web.json_response(
            {"message": str(error)}, status=error.status, headers=challenge, content_type=_MEDIA_TYPE
        )


def _answer(request: web.Request, repo: Repo, operation: str, wanted: _Object) -> dict[str, object]:
    if not re.fullmatch("[0-9a-f]{64}", wanted.oid) or wanted.size < 0:
        return {"error": {"code": 422, "message": "The object's id or size is invalid"}}
    exists = _file(repo, wanted.oid).exists()
    if operation == "download" and not exists:
        return {"error": {"code": 404, "message": "Object does not exist on the server"}}
    if operation == "upload" and exists:
        return {}
    path = f"/storage/lfs/{repo.id}/objects/{wanted.oid}"
    action = {
        "href": f"{request.url.origin()}{path}",
        "header": {"Authorization": _signature(operation, path)},
    }
    return {"authenticated": True, "actions": {operation: action}}


def _signed_file(request: web.Request, operation: str) -> Path:
    repos = {str(repo.id): repo for repo in request.app[WORLD].state.names.values()}
    if request.headers.getall("Authorization", []) != [_signature(operation, request.path)]:
        raise web.HTTPForbidden
    return _file(repos[request.match_info["id"]], request.match_info["oid"])


@routes.get(_STORAGE)
async def download(request: web.Request) -> web.FileResponse:
    return web.FileResponse(_signed_file(request, "download"))


@routes.put(_STORAGE)
async def upload(request: web.Request) -> web.Response:
    file, content = _signed_file(request, "upload"), await request.read()
    if hashlib.sha256(content).hexdigest() != file.name:
        raise web.HTTPUnprocessableEntity(text="The content does not match the object's id.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return web.Response()
