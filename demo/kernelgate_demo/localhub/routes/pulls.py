"""Pull requests."""

import re

from kernelgate.errors import GitError
from kernelgate_demo.localhub.calls import Call, Routes
from kernelgate_demo.localhub.changes import follow_head, refs_moved, set_state
from kernelgate_demo.localhub.refusals import ApiError, found, invalid
from kernelgate_demo.localhub.routes.issues import BODY_LIMIT, TITLE_LIMIT, edit, in_order
from kernelgate_demo.localhub.state import Json, Pull, Repo

routes = Routes()
_CLOSES = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+([\w.-]+/[\w.-]+)?#(\d{1,18})\b", re.I)


@routes("GET ~/pulls", "pull_requests:read")
async def list_pulls(call: Call) -> list[Json]:
    # GitHub ignores a head that names no owner.
    owner, _, branch = call.query.get("head", "").partition(":")
    pulls = [
        pull
        for pull in in_order(call, call.repo.pulls())
        if not branch or (pull.head_repo.owner.login.lower(), pull.head_ref) == (owner.lower(), branch)
        if call.query.get("base", pull.base_ref) == pull.base_ref
    ]
    return [call.shapes.listed_pull(pull) for pull in call.page(pulls)]


@routes("GET ~/commits/{sha}/pulls", "pull_requests:read")
async def list_pulls_of_commit(call: Call) -> list[Json]:
    git, sha = call.repo.git, call.params["sha"]
    pulls = [
        pull
        for pull in call.repo.pulls()
        if pull.merged_by or pull.state == "open"
        if sha in (pull.merge_sha, *(each.sha for each in await git.between(pull.base_sha, pull.head_sha)))
    ]
    return [call.shapes.listed_pull(pull) for pull in call.page(pulls)]


def _head(call: Call) -> tuple[Repo, str, str]:
    owner, _, branch = call.body.need("head", str).rpartition(":")
    forks = (repo for repo in call.world.state.repos.values() if repo.parent is call.repo)
    for repo in (call.repo, *forks):
        sha = repo.git.branch(branch)
        if sha and repo.owner.login.lower() == (owner or call.repo.owner.login).lower():
            return repo, branch, sha
    raise invalid("head", "head is not a branch", "invalid")


def _base(call: Call) -> str:
    base = call.body.need("base", str)
    if call.repo.git.branch(base) is None:
        raise invalid("base", "base is not a branch", "invalid")
    return base


@routes("POST ~/pulls", "pull_requests:write", status=201)
async def create_pull(call: Call) -> Json:
    repo = call.repo
    title, body = call.body.need_text("title", TITLE_LIMIT), call.body.text("body", BODY_LIMIT)
    async with repo.git.lock:
        (head_repo, branch, sha), base = _head(call), _base(call)
        taken = [(it.head_repo, it.head_ref, it.base_ref) for it in repo.pulls() if it.state == "open"]
        if (head_repo, branch, base) in taken:
            raise invalid("head", f"A pull request already exists for {head_repo.owner.login}:{branch}.")
        pull = Pull(
            repo, len(repo.issues) + 1, call.actor, title, body,
            head_repo=head_repo, head_ref=branch, base_ref=base, draft=bool(call.body.get("draft", bool)),
        )  # fmt: skip
        await follow_head(pull, sha)
        if pull.commits == 0:
            await repo.git.run("update-ref", "-d", f"refs/pull/{pull.number}/head")
            raise invalid("head", f"No commits between {base} and {branch}")
        repo.issues[pull.number] = pull
    call.world.webhooks.emit_about(pull, "opened", call.actor)
    return call.shapes.pull(pull)


@routes("GET ~/pulls/{number}", "pull_requests|contents:read")
async def get_pull(call: Call) -> Json:
    return call.shapes.pull(call.pull())


@routes("PATCH ~/pulls/{number}", "pull_requests:write")
async def update_pull(call: Call) -> Json:
    pull, changes = call.pull(), {}
    call.may_change(pull, "triage", author=pull.user)
    async with call.repo.git.lock:
        if "base" in call.body and _base(call) != pull.base_ref:
            changes["base"] = {"ref": {"from": pull.base_ref}, "sha": {"from": pull.base_sha}}
            pull.base_ref = _base(call)
            await follow_head(pull, pull.head_sha)
        await edit(call, pull, changes)
    return call.shapes.pull(pull)


@routes("PUT ~/pulls/{number}/merge", "contents:write", role="write")
async def merge_pull(call: Call) -> Json:
    pull, git = call.pull(), call.repo.git
    squash = call.body.choice("merge_method", ("merge", "squash")) == "squash"
    async with git.lock:
        if pull.state != "open" or pull.draft:
            raise ApiError(405, "Pull Request is not mergeable")
        if call.body.get("sha", str) not in (None, pull.head_sha):
            raise ApiError(409, "Head branch was modified. Review and try the merge again.")
        if pull.unmet_requirement and call.repo.role(call.actor) != "admin":
            raise ApiError(405, pull.unmet_requirement)
        base, message = found(git.branch(pull.base_ref)), f"{pull.title} (#{pull.number})"
        try:
            sha = await git.merge(base, pull.head_sha, message, call.actor.login, squash=squash)
        except GitError:
            raise ApiError(405, "Pull Request has merge conflicts") from None
        await git.run("update-ref", f"refs/heads/{pull.base_ref}", sha)
        await refs_moved(call.world, call.repo, call.actor)
        pull.merged_by, pull.merge_sha = call.actor, sha
        set_state(call.world, pull, "closed", call.actor)
    if pull.base_ref == call.repo.default_branch:
        _close_fixed(call, pull)
    return {"sha": sha, "merged": True, "message": "Pull Request successfully merged"}


def _close_fixed(call: Call, pull: Pull) -> None:
    for name, number in _CLOSES.findall(pull.body or ""):
        repo = call.world.state.names.get(name.lower()) if name else call.repo
        if repo and (repo is call.repo or repo.role(call.actor) not in ("none", "read")):
            for issue in repo.listed():
                if issue.number == int(number) and not isinstance(issue, Pull):
                    set_state(call.world, issue, "closed", call.actor)
