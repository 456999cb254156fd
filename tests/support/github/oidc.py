"""The OpenID Connect issuer, whose tokens identify a workflow run."""

import functools
import time

import jwt
from aiohttp import web
from jwt.algorithms import RSAAlgorithm

from kernelgate_demo.localhub.access import new_key
from kernelgate_demo.localhub.calls import WORLD

routes = web.RouteTableDef()
PATH = "/_services/token"
_KEY_ID = "local"
_LIFETIME = 300
_signing_key = functools.cache(new_key)


@routes.get(PATH + "/.well-known/openid-configuration")
async def discovery(request: web.Request) -> web.Response:
    issuer = request.app[WORLD].state.url + PATH
    return web.json_response({"issuer": issuer, "jwks_uri": f"{issuer}/.well-known/jwks"})


@routes.get(PATH + "/.well-known/jwks")
async def keys(request: web.Request) -> web.Response:
    key = RSAAlgorithm.to_jwk(_signing_key().public_key(), as_dict=True)
    return web.json_response({"keys": [{**key, "kid": _KEY_ID, "alg": "RS256", "use": "sig"}]})


@routes.get(PATH + r"/{repo:\d{1,18}}/{run:\d{1,18}}")
async def issue_token(request: web.Request) -> web.Response:
    state, now = request.app[WORLD].state, int(time.time())
    repo = state.repos.get(int(request.match_info["repo"]))
    run = request.app[WORLD].workflow_runs[repo].get(int(request.match_info["run"])) if repo else None
    secret = request.headers.get("Authorization", "").partition(" ")[2]
    if run is None or run.status == "completed" or secret != run.env["ACTIONS_ID_TOKEN_REQUEST_TOKEN"]:
        return web.json_response({"message": "Bad credentials"}, status=401)
    claims = {
        "sub": f"repo:{run.repo.full_name}:ref:{run.ref}",
        "repository_id": str(run.repo.id),
        "workflow_ref": f"{run.repo.full_name}/{run.path}@{run.ref}",
        "ref": run.ref,
        "event_name": "workflow_dispatch",
        "run_id": str(run.id),
        "iss": state.url + PATH,
        "aud": request.query.get("audience", f"{state.url}/{run.repo.owner.login}"),
        "iat": now,
        "exp": now + _LIFETIME,
    }
    return web.json_response({"value": jwt.encode(claims, _signing_key(), "RS256", {"kid": _KEY_ID})})
