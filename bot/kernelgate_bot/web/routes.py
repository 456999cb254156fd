"""The pages' addresses."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler

from kernelgate_bot.errors import Outage
from kernelgate_bot.services import Services
from kernelgate_bot.web import (
    artifacts,
    branches,
    disabled,
    missing,
    rendering,
    repositories,
    result,
    run,
    runners,
    sign_in,
    triage,
)
from kernelgate_bot.web.access import TokenRefused
from kernelgate_bot.web.visit import Hidden, Site, Visit

log = logging.getLogger(__name__)

View = Callable[[Visit], Awaitable[web.StreamResponse]]

_REPO = r"/repos/{owner:[A-Za-z0-9_-]+}/{name:(?!\.\.?(?:/|$))[A-Za-z0-9._-]+}"
_RUN = _REPO + "/runs/{run:[0-9]{1,18}}"
_VIEWS: dict[str, View] = {
    "/": repositories.show_repositories,
    _REPO: triage.show_triage,
    f"{_REPO}/branches": branches.show_branches,
    f"{_REPO}/runners": runners.show_runners,
    f"{_REPO}/disabled": disabled.show_disabled,
    f"{_REPO}/disabled.csv": disabled.download_disabled,
    _RUN: run.show_run,
    _RUN + "/tests/{test}": result.show_test,
    _RUN + "/artifacts/{artifact:[0-9]{1,18}}": artifacts.download_artifact,
    _RUN + "/{file}": run.download_run,
    _RUN + "/{rest:.*}": missing.show_unknown,
    _REPO + "/{rest:.*}": missing.show_unknown,
    "/auth/sign-in": sign_in.start,
    sign_in.CALLBACK: sign_in.finish,
}


async def _answer(view: View, visit: Visit) -> web.StreamResponse:
    try:
        return await view(visit)
    except Hidden:
        return await missing.show_missing(visit)


async def _serve(site: Site, view: View, request: web.Request) -> web.StreamResponse:
    visit = Visit(site, request, None)
    try:
        visit = await site.receive(request)
        try:
            return await _answer(view, visit)
        except TokenRefused:
            visit = await visit.end_session()
            return await _answer(view, visit)
    except Outage as outage:
        log.warning("a page is unavailable: %s", outage)
        return await visit.render("refusal", 503, cause="outage")


def add_pages(application: web.Application, services: Services) -> None:
    """Add the pages, and a page for each request that no route takes, unless a program sent it."""
    site = Site(services)

    @web.middleware
    async def unrouted(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path.split("/")[1:2] in (["api"], ["webhook"]):
            return await handler(request)
        try:
            return await handler(request)
        except web.HTTPNotFound:
            return await _serve(site, missing.show_unknown, request)
        except web.HTTPMethodNotAllowed as refusal:
            response = await _serve(site, missing.show_wrong_method, request)
            response.headers["Allow"] = refusal.headers["Allow"]
            return response

    application.middlewares.append(unrouted)
    application.add_routes(web.get(path, partial(_serve, site, view)) for path, view in _VIEWS.items())
    application.router.add_post("/auth/sign-out", partial(_serve, site, sign_in.sign_out))
    application.router.add_get("/static/{name}", rendering.static)
