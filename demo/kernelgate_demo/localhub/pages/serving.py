"""What all pages share: finding the repository, rendering, and reading a form."""

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from kernelgate_demo.localhub.calls import WORLD
from kernelgate_demo.localhub.pages.markdown import to_html
from kernelgate_demo.localhub.state import Pull, Repo
from kernelgate_demo.localhub.webhooks import on_loopback

_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; "
    "img-src data:; frame-ancestors 'none'"
)

_templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
_templates.filters["markdown"] = to_html
_templates.tests["pull"] = lambda issue: isinstance(issue, Pull)


def render(name: str, status: int = 200, **values: object) -> web.Response:
    page = _templates.get_template(f"{name}.html").render(values)
    return web.Response(
        status=status,
        body=page.encode(errors="replace"),  # Files and commit messages need not be UTF-8.
        content_type="text/html",
        charset="utf-8",
        headers={"Content-Security-Policy": _POLICY},
    )


def public_repos(request: web.Request) -> list[Repo]:
    return [repo for repo in request.app[WORLD].state.repos.values() if not repo.private]


def repo_of(request: web.Request) -> Repo:
    repo = request.app[WORLD].state.names.get("{owner}/{name}".format_map(request.match_info).lower())
    if repo is None or repo.private:
        raise web.HTTPNotFound
    return repo


async def read_form(request: web.Request) -> dict[str, str]:
    """Return a posted form. Refuse one from another site, since a form needs no password."""
    own = str(request.url.origin())
    if not on_loopback(own) or request.headers.get("Origin", own) != own:
        raise web.HTTPForbidden(text="The local GitHub takes forms only from its own pages, on loopback.")
    return {name: str(value) for name, value in (await request.post()).items()}
