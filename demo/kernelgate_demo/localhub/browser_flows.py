"""The two flows that pass through a browser: registering an App from a manifest, and signing in to one."""

import asyncio
import json
import re
import secrets
import time
from urllib.parse import urlencode

from aiohttp import web
from yarl import URL

from kernelgate_demo.localhub.access import new_key, register_app
from kernelgate_demo.localhub.calls import WORLD
from kernelgate_demo.localhub.pages.serving import render
from kernelgate_demo.localhub.refusals import ApiError, Fields
from kernelgate_demo.localhub.state import App, Code, Json, State, Token
from kernelgate_demo.localhub.webhooks import on_loopback, unpermitted

routes = web.RouteTableDef()
USER_TOKEN_LIFETIME = 8 * 3600


def _send_back(request: web.Request, address: str, code: Code) -> web.HTTPFound:
    if not on_loopback(address):
        raise web.HTTPBadRequest(text="The local GitHub redirects to loopback addresses only.")
    query = {"code": secrets.token_hex(10)}
    request.app[WORLD].state.codes[query["code"]] = code
    if "state" in request.query:
        query["state"] = request.query["state"]
    return web.HTTPFound(URL(address).update_query(query))


@routes.post("/settings/apps/new")
@routes.post("/organizations/{org}/settings/apps/new")
async def register(request: web.Request) -> web.Response:
    """Show an App's manifest, and register the App when it is posted again with `confirm`."""
    state, form = request.app[WORLD].state, await request.post()
    text, form_id = str(form.get("manifest", "")), str(form.get("form_id") or secrets.token_hex(8))
    # Nothing is awaited after this, so that the two requests of a double click cannot both register.
    key = await asyncio.to_thread(new_key) if "confirm" in form else None
    if form_id in state.registrations:
        raise web.HTTPFound(state.registrations[form_id])
    try:
        manifest = Fields(dict(json.loads(text)))
        manifest.need("url", str)
        name = manifest.text("name", 34) or "app"
        permissions = manifest.get("default_permissions", dict) or {}
        events = manifest.get("default_events", list) or []
        hook = manifest.get("hook_attributes", dict)
        webhook_url = None if hook is None else Fields(hook).need("url", str)
        callback_urls = manifest.get("callback_urls", list) or []
        back = manifest.need("redirect_url", str)
        slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
        if refused := unpermitted({"metadata": "read", **permissions}, events):
            raise ValueError(f"default events are not supported by permissions: {', '.join(refused)}")
        if any(app.slug == slug for app in state.apps):
            raise ValueError("name is already taken")
    except (ValueError, TypeError, ApiError) as error:
        detail = error.reason if isinstance(error, ApiError) else error
        raise web.HTTPUnprocessableEntity(text=f"Invalid GitHub App configuration: {detail}") from None
    if key is None:
        shown = {"manifest": text, "permissions": permissions, "events": events, "form_id": form_id}
        return render("manifest", 200, title=f"Register {name}", **shown)
    owner = request.match_info.get("org", "app-owner")
    app = register_app(state, slug, owner, key, permissions, events, webhook_url)
    app.callback_urls = callback_urls
    redirect = _send_back(request, back, Code(app, time.time() + 3600))
    state.registrations[form_id] = str(redirect.location)
    raise redirect


def _client(state: State, client_id: object) -> App:
    app = next((app for app in state.apps if app.client_id == client_id), None)
    if app is None:
        raise web.HTTPNotFound(text="No App has this client_id.")
    return app


@routes.get("/login/oauth/authorize")
@routes.post("/login/oauth/authorize")
async def authorize(request: web.Request) -> web.Response:
    """List the users, and sign in the one whose `login` is posted. There are no passwords."""
    state = request.app[WORLD].state
    app = _client(state, request.query.get("client_id"))
    back = request.query.get("redirect_uri") or next(iter(app.callback_urls), "")
    if app.callback_urls and back not in app.callback_urls:
        raise web.HTTPBadRequest(text="The redirect_uri is not associated with this application.")
    users = state.users()
    user = users.get(str((await request.post()).get("login")))
    if user is None:
        return render("sign_in", title=f"Sign in to {app.slug}", logins=users)
    raise _send_back(request, back, Code(app, time.time() + 600, user))


def _exchange(state: State, given: Json) -> Json:
    app = _client(state, given.get("client_id"))
    if given.get("client_secret") != app.client_secret:
        return {"error": "incorrect_client_credentials"}
    code = state.codes.pop(str(given.get("code")), None)
    if code is None or code.user is None or code.app is not app or code.expires <= time.time():
        return {"error": "bad_verification_code"}
    secret = f"ghu_{secrets.token_hex(18)}"
    state.tokens[secret] = Token(code.user, time.time() + USER_TOKEN_LIFETIME, via=app)
    return {"access_token": secret, "expires_in": USER_TOKEN_LIFETIME, "scope": "", "token_type": "bearer"}


@routes.post("/login/oauth/access_token")
async def access_token(request: web.Request) -> web.Response:
    """Exchange a code for a token. As on GitHub, a refusal is a 200, and JSON must be asked for."""
    try:
        body = dict(await (request.json() if request.content_type == "application/json" else request.post()))
    except (ValueError, TypeError):
        raise web.HTTPBadRequest(text="Problems parsing JSON") from None
    reply = _exchange(request.app[WORLD].state, {**request.query, **body})
    if "json" in request.headers.get("Accept", ""):
        return web.json_response(reply)
    return web.Response(text=urlencode(reply), content_type="application/x-www-form-urlencoded")
