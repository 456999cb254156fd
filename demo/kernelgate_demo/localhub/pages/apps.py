"""The page on which an App is installed."""

from aiohttp import web

from kernelgate_demo.localhub.calls import WORLD
from kernelgate_demo.localhub.installing import install
from kernelgate_demo.localhub.pages.serving import public_repos, read_form, render

routes = web.RouteTableDef()


@routes.get("/apps/{slug}")
@routes.get("/apps/{slug}/installations/new")
@routes.post("/apps/{slug}/installations/new")
async def app_page(request: web.Request) -> web.Response:
    """List the repositories, and install the App on the one whose name is posted."""
    world = request.app[WORLD]
    app = next((app for app in world.state.apps if app.slug == request.match_info["slug"]), None)
    if app is None:
        raise web.HTTPNotFound
    repos = {repo.full_name: repo for repo in public_repos(request)}
    if request.method == "POST":
        repo = repos.get((await read_form(request)).get("repo", ""))
        if repo is None:
            raise web.HTTPNotFound(text="There is no such repository.")
        install(world, app, repo)
        raise web.HTTPSeeOther(request.rel_url)
    installed = [
        repo for each in world.state.installations.values() if each.app is app for repo in each.repos
    ]
    return render("app", title=f"Install {app.slug}", app=app, repos=repos.values(), installed=installed)


@routes.get(r"/settings/installations/{id:\d{1,18}}")
async def installation_page(request: web.Request) -> web.Response:
    installation = request.app[WORLD].state.installations.get(int(request.match_info["id"]))
    if installation is None:
        raise web.HTTPNotFound
    raise web.HTTPFound(f"/apps/{installation.app.slug}")
