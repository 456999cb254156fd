"""The pages of a commit and of a file."""

from aiohttp import web

from kernelgate.errors import GitError
from kernelgate_demo.localhub.gitdir import Commit, git
from kernelgate_demo.localhub.pages.serving import render, repo_of
from kernelgate_demo.localhub.state import Repo

routes = web.RouteTableDef()


async def _commit(request: web.Request, repo: Repo) -> Commit:
    commit = await repo.git.commit(request.match_info["revision"])
    if commit is None:
        raise web.HTTPNotFound(text="The repository has no such commit.")
    return commit


@routes.get(r"/{owner}/{name}/commit/{revision:[\w.-]+}")
async def commit_page(request: web.Request) -> web.Response:
    repo = repo_of(request)
    commit = await _commit(request, repo)
    diff = await git(repo.git.path, "show", "--format=", "--first-parent", "--stat", "--patch", commit.sha)
    return render("commit", title=commit.message.partition("\n")[0], repo=repo, commit=commit, diff=diff)


@routes.get(r"/{owner}/{name}/blob/{revision:[\w.-]+}/{path:.+}")
async def file_page(request: web.Request) -> web.Response:
    repo, path = repo_of(request), request.match_info["path"]
    commit = await _commit(request, repo)
    try:
        text = await git(repo.git.path, "show", f"{commit.sha}:{path}", "--")
    except (GitError, ValueError):  # A path with a NUL cannot be passed to git.
        raise web.HTTPNotFound(text="The commit has no such file.") from None
    return render("file", title=path, repo=repo, commit=commit, text=text)
