"""Apps: their settings, deliveries, installations and tokens."""

import secrets
import time

from kernelgate_demo.localhub.access import LEVELS, grants
from kernelgate_demo.localhub.calls import Call, Routes
from kernelgate_demo.localhub.refusals import ApiError, found
from kernelgate_demo.localhub.shapes import stamp
from kernelgate_demo.localhub.state import Installation, Json, Repo, Token
from kernelgate_demo.localhub.webhooks import Delivery

routes = Routes()


@routes("GET /app")
async def get_app(call: Call) -> Json:
    return {**call.shapes.app(call.app), "installations_count": len(_installations(call))}


@routes("POST /app-manifests/{code}/conversions", status=201)
async def convert_manifest(call: Call) -> Json:
    code = call.world.state.codes.pop(call.params["code"], None)
    app = found(code.app if code and code.user is None and code.expires > time.time() else None)
    credentials = {"pem": app.pem, "client_secret": app.client_secret, "webhook_secret": app.webhook_secret}
    return call.shapes.app(app) | credentials


@routes("GET /app/hook/config")
@routes("PATCH /app/hook/config")
async def hook_config(call: Call) -> Json:
    app = call.app
    app.webhook_url = call.body.get("url", str) or app.webhook_url
    app.webhook_secret = call.body.get("secret", str) or app.webhook_secret
    return {"url": found(app.webhook_url), "content_type": "json", "insecure_ssl": "0", "secret": "********"}


def _deliveries(call: Call) -> list[Delivery]:
    app = call.app
    return sorted((each for each in call.world.webhooks.log if each.app is app), key=lambda each: -each.id)


def _delivery_shape(delivery: Delivery) -> Json:
    plain = ("id", "guid", "redelivery", "duration", "status", "status_code", "event", "action")
    return {
        **{name: getattr(delivery, name) for name in plain},
        **{f"{name}_id": delivery.payload.get(name, {}).get("id") for name in ("installation", "repository")},
        "delivered_at": stamp(delivery.updated),
    }


@routes("GET /app/hook/deliveries")
async def list_deliveries(call: Call) -> list[Json]:
    size, cursor = min(call.number("per_page", 30), 100), call.number("cursor", 10**18)
    older = [each for each in _deliveries(call) if each.id < cursor]
    if len(older) > size:
        call.link({"next": {"cursor": str(older[size - 1].id)}})
    return [_delivery_shape(each) for each in older[:size]]


@routes("POST /app/hook/deliveries/{id}/attempts", status=202)
async def redeliver(call: Call) -> Json:
    wanted = (each for each in _deliveries(call) if each.id == int(call.params["id"]))
    call.world.webhooks.repeat(found(next(wanted, None)))
    return {}


def _installations(call: Call) -> dict[int, Installation]:
    app = call.app
    return {key: each for key, each in call.world.state.installations.items() if each.app is app}


@routes("GET /app/installations")
async def list_installations(call: Call) -> list[Json]:
    return [call.shapes.installation(each) for each in call.page(list(_installations(call).values()))]


@routes("GET /app/installations/{id}")
async def get_installation(call: Call) -> Json:
    return call.shapes.installation(found(_installations(call).get(int(call.params["id"]))))


def _chosen_repos(call: Call, installation: Installation) -> list[Repo] | None:
    wanted = call.body.get("repository_ids", list) or []
    chosen = [repo for repo in installation.repos if repo.id in wanted]
    if len(chosen) < len(wanted):
        raise ApiError(422, "At least one repository does not exist or is not accessible to the installation")
    return chosen or None


@routes("POST /app/installations/{id}/access_tokens", status=201)
async def create_token(call: Call) -> Json:
    installation, state = found(_installations(call).get(int(call.params["id"]))), call.world.state
    if installation.suspended:
        raise ApiError(403, "This installation has been suspended")
    held = installation.permissions
    wanted = call.body.get("permissions", dict) or held
    if not all(level in LEVELS[1:] and grants(held, name, level) for name, level in wanted.items()):
        raise ApiError(422, "The permissions requested are not granted to this installation.")
    token = Token(
        call.app.bot, time.time() + 3600, installation=installation,
        repos=_chosen_repos(call, installation), permissions={"metadata": "read", **wanted},
    )  # fmt: skip
    secret = f"ghs_{call.app.id}_" + ".".join(secrets.token_urlsafe(size) for size in (27, 288, 64))
    state.tokens[secret] = token
    narrowed = {"repositories": [call.shapes.repo(repo) for repo in token.repos]} if token.repos else {}
    return {"token": secret, "expires_at": stamp(token.expires), "permissions": token.permissions, **narrowed}


@routes("GET /installation/repositories")
async def list_repositories(call: Call) -> Json:
    if call.caller.installation is None:
        raise ApiError(403, "You must authenticate with an installation access token")
    repos = [repo for repo in call.caller.installation.repos if call.caller.covers(repo)]
    return {"total_count": len(repos), "repositories": [call.shapes.repo(repo) for repo in call.page(repos)]}


@routes("GET /user")
async def get_user(call: Call) -> Json:
    if call.caller.installation:
        raise ApiError(403, "Resource not accessible by integration")
    return call.shapes.user(call.actor)
