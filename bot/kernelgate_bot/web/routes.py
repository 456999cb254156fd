"""The pages' addresses."""

import logging
from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from kernelgate_bot.errors import Outage
from kernelgate_bot.services import Services
from kernelgate_bot.web import artifacts, branches, disabled, rendering, run, runners, sign_in, triage
from kernelgate_bot.web.cookies import Visitor
from kernelgate_bot.web.visit import Hidden, Site, Visit

log = logging.getLogger(__name__)

View = Callable[[Visit], Awaitable[web.StreamResponse]]

_REPO = r"/repos/{owner:[A-Za-z0-9_-]+}/{name:(?!\.\.?(?:/|$))[A-Za-z0-9._-]+}"
_RUN = _REPO + "/runs/{run:[0-9]{1,18}}"
_VIEWS: dict[str, View] = {
    "/": triage.show_repositories,
    _REPO: triage.show_triage,
    f"{_REPO}/branches": branches.show_branches,
    f"{_REPO}/runners": runners.show_runners,
    f"{_REPO}/disabled": disabled.show_disabled,
    f"{_REPO}/disabled.csv": disabled.download_disabled,
    _RUN: run.show_run,
    _RUN + "/tests/{test}": run.show_test,
    _RUN + "/artifacts/{artifact:[0-9]{1,18}}": artifacts.download_artifact,
    _RUN + "/{file}": run.download_run,
    "/auth/sign-in": sign_in.start,
    sign_in.CALLBACK: sign_in.finish,
}


async def _no_such_page(visit: Visit) -> web.Response:
    path = visit.request.rel_url.raw_path
    if path.endswith("/"):
        return rendering.redirect(path.rstrip("/"))
    raise Hidden


def page_routes(services: Services) -> list[web.RouteDef]:
    site = Site(services)

    def serving(view: View) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            visit = Visit(site, request, site.jar.read(request, Visitor))
            try:
                return await view(visit)
            except Hidden:
                return await visit.render("refusal", 404, cause="hidden")
            except Outage as outage:
                log.warning("a page is unavailable: %s", outage)
                return await visit.render("refusal", 503, cause="outage")

        return handle

    return [
        *(web.get(path, serving(view)) for path, view in _VIEWS.items()),
        web.get("/repos/{rest:.*}", serving(_no_such_page)),
        web.post("/auth/sign-out", serving(sign_in.sign_out)),
        web.get("/static/{name}", rendering.static),
    ]
