"""Plain pages for public repositories: their pull requests and issues, as the App left them."""

import re
from collections.abc import Sequence

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.token import Token

from kernelgate_demo.localhub.calls import WORLD
from kernelgate_demo.localhub.state import Issue, Pull, Repo

routes = web.RouteTableDef()
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_OTHER_TAG = re.compile(r"<(?!(?:/?(?:details|summary|code|pre|sub|sup|b|strong|em|br)|details open)>)")


def _safe_html(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return _OTHER_TAG.sub("&lt;", _COMMENT.sub("", tokens[index].content))


_markdown = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("image")
_markdown.add_render_rule("html_block", _safe_html)
_markdown.add_render_rule("html_inline", _safe_html)

_templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
_templates.filters["markdown"] = lambda text: _markdown.render(text or "")
_templates.tests["pull"] = lambda issue: isinstance(issue, Pull)


def render(name: str, **values: object) -> web.Response:
    page = _templates.get_template(f"{name}.html").render(values)
    return web.Response(text=page, content_type="text/html", headers={"Content-Security-Policy": _POLICY})


def _repo(request: web.Request) -> Repo:
    repo = request.app[WORLD].state.names.get("{owner}/{name}".format_map(request.match_info).lower())
    if repo is None or repo.private:
        raise web.HTTPNotFound
    return repo


@routes.get("/")
async def home(request: web.Request) -> web.Response:
    repos = [repo for repo in request.app[WORLD].state.repos.values() if not repo.private]
    return render("home", title="Repositories", repos=repos)


@routes.get("/{owner}/{name}")
@routes.get("/{owner}/{name}/{list:pulls|issues}")
async def repository(request: web.Request) -> web.Response:
    repo = _repo(request)
    return render("repo", title=repo.full_name, issues=list(repo.listed())[::-1])


@routes.get(r"/{owner}/{name}/{kind:pull|issues}/{number:\d{1,18}}")
async def thread(request: web.Request) -> web.Response:
    issue: Issue | None = _repo(request).issues.get(int(request.match_info["number"]))
    if issue is None or issue.deleted or issue.moved_to:
        raise web.HTTPNotFound
    return render("issue", title=f"{issue.title} #{issue.number}", issue=issue)


@routes.get(r"/{owner}/{name}/runs/{id:\d{1,18}}")
async def check_run(request: web.Request) -> web.Response:
    run = _repo(request).check_runs.get(int(request.match_info["id"]))
    if run is None:
        raise web.HTTPNotFound
    return render("check", title=f"{run.name} on {run.suite.commit.sha[:7]}", run=run)
