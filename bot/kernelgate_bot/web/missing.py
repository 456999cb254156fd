"""Answer an address that leads nowhere, with the nearest pages that the visitor may see."""

from aiohttp import web

from kernelgate_bot.store import overview
from kernelgate_bot.web.rendering import redirect
from kernelgate_bot.web.visit import Hidden, Visit


async def show_unknown(visit: Visit) -> web.Response:
    """Answer an address that is no page's, whatever repositories and runs there are."""
    path = visit.request.rel_url.raw_path
    if path.startswith("/repos/") and path.endswith("/"):
        return redirect(str(visit.request.rel_url.with_path(path.rstrip("/"), encoded=True, keep_query=True)))
    if path == "/repos":
        return redirect("/")
    return await show_missing(visit)


async def show_missing(visit: Visit) -> web.Response:
    """Say what is missing. A private repository and an unknown one get the very same page."""
    asked = visit.request.match_info
    if "owner" not in asked:
        return await visit.render("refusal", 404, cause="unknown")
    try:
        repo = await visit.repository()
    except Hidden:
        return await visit.render("refusal", 404, cause="session_ended" if visit.session_ended else "hidden")
    if "run" in asked:
        async with visit.site.database.read() as tx:
            if await overview.run_version(tx, repo.id, int(asked["run"])):
                return await visit.render("refusal", 404, cause="not_in_run", repo=repo, run_id=asked["run"])
    names_run = "run" in asked or asked.get("rest", "").startswith("runs/")
    return await visit.render("refusal", 404, cause="no_run" if names_run else "not_in_repository", repo=repo)


async def show_wrong_method(visit: Visit) -> web.Response:
    return await visit.render("refusal", 405, cause="wrong_method")
