"""The pages of repositories, issues, pull requests and checks."""

from importlib import resources

from aiohttp import web

from kernelgate_demo.localhub.calls import WORLD
from kernelgate_demo.localhub.pages import controls
from kernelgate_demo.localhub.pages.serving import public_repos, read_form, render, repo_of
from kernelgate_demo.localhub.refusals import ApiError
from kernelgate_demo.localhub.state import Issue, Pull, Repo

routes = web.RouteTableDef()
_USER_COOKIE = "localhub_user"


@routes.get("/")
async def home(request: web.Request) -> web.Response:
    return render("home", title="Repositories", repos=public_repos(request))


@routes.get("/live.js")
async def script(request: web.Request) -> web.Response:
    text = resources.files(__package__).joinpath("live.js").read_text()
    return web.Response(text=text, content_type="text/javascript")


@routes.get("/{owner}/{name}")
@routes.get("/{owner}/{name}/{list:pulls|issues}")
async def repository(request: web.Request) -> web.Response:
    repo = repo_of(request)
    return render("repo", title=repo.full_name, repo=repo, issues=list(repo.listed())[::-1])


async def _with_controls(
    request: web.Request, template: str, repo: Repo, issue: Issue | None, **values: object
) -> web.Response:
    """Show a page, or carry out its form. After a refusal, show the page with the reason and the draft."""
    users = request.app[WORLD].state.users()
    form, problem, status = {"user": request.cookies.get(_USER_COOKIE, "")}, "", 200
    if request.method == "POST":
        form = await read_form(request)
        try:
            await controls.press(request, repo, issue, form)
        except ApiError as error:
            problem, status = error.reason, error.status
        else:
            done = web.HTTPSeeOther(request.rel_url)
            done.set_cookie(_USER_COOKIE, form["user"], samesite="Strict")
            raise done
    return render(template, status, repo=repo, issue=issue, users=users, form=form, problem=problem, **values)


_THREAD = r"/{owner}/{name}/{kind:pull|issues}/{number:\d{1,18}}"
_CHECK_RUN = r"/{owner}/{name}/runs/{id:\d{1,18}}"


@routes.get(_THREAD)
@routes.post(_THREAD)
async def thread(request: web.Request) -> web.Response:
    repo = repo_of(request)
    issue = repo.issues.get(int(request.match_info["number"]))
    if issue is None or issue.deleted or issue.moved_to:
        raise web.HTTPNotFound
    kind = "pull request" if isinstance(issue, Pull) else "issue"
    return await _with_controls(
        request, "issue", repo, issue, title=f"{issue.title} #{issue.number}", kind=kind
    )


@routes.get(_CHECK_RUN)
@routes.post(_CHECK_RUN)
async def check_run(request: web.Request) -> web.Response:
    repo = repo_of(request)
    run = repo.check_runs.get(int(request.match_info["id"]))
    if run is None:
        raise web.HTTPNotFound
    title = f"{run.name} on {run.suite.commit.sha[:7]}"
    return await _with_controls(request, "check", repo, None, title=title, run=run)
