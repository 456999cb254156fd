"""Repositories, forks, branches, refs, comparisons and collaborators."""

from kernelgate.errors import GitError
from kernelgate_demo.localhub.calls import Call, Routes
from kernelgate_demo.localhub.refusals import ApiError, found
from kernelgate_demo.localhub.state import ROLES, Json, Role

routes = Routes()


@routes("GET ~", "metadata:read")
async def get_repo(call: Call) -> Json:
    shape = call.shapes.repo(call.repo)
    if call.caller.account and not call.caller.installation:
        rank = ROLES.index(call.repo.role(call.actor))
        names = ("pull", "triage", "push", "maintain", "admin")
        shape["permissions"] = {name: rank > index for index, name in enumerate(names)}
    return shape


@routes("POST ~/forks", "administration:write", status=202)
async def fork(call: Call) -> Json:
    state, parent = call.world.state, call.repo
    repo = state.names.get(f"{call.actor.login}/{parent.name}".lower())
    if repo is None:
        repo = await state.add_repo(call.actor, parent.name, parent.git.path, private=parent.private)
        repo.parent = parent
    elif repo.parent is not parent:
        raise ApiError(403, "Name already exists on this account")
    return call.shapes.repo(repo)


@routes("GET ~/branches", "contents:read")
async def list_branches(call: Call) -> list[Json]:
    url = call.shapes.api(call.repo)
    heads = [(ref, sha) for ref, sha in call.repo.git.refs.items() if ref.startswith("refs/heads/")]
    return [
        {
            "name": ref.removeprefix("refs/heads/"),
            "commit": {"sha": sha, "url": f"{url}/commits/{sha}"},
            "protected": False,
        }
        for ref, sha in call.page(heads)
    ]


@routes("GET ~/branches/{ref}", "contents:read")
async def get_branch(call: Call) -> Json:
    repo, name = call.repo, call.params["ref"]
    commit = found(await repo.git.commit(found(repo.git.branch(name))))
    url = f"{call.shapes.api(repo)}/branches/{name}"
    return {
        "name": name,
        "commit": call.shapes.commit(repo, commit),
        "_links": {"self": url, "html": f"{call.shapes.web(repo)}/tree/{name}"},
        "protected": False,
        "protection": {"enabled": False},
        "protection_url": f"{url}/protection",
    }


@routes("GET ~/git/ref/{ref}", "contents:read")
async def get_ref(call: Call) -> Json:
    ref, url = f"refs/{call.params['ref']}", call.shapes.api(call.repo)
    sha = found(call.repo.git.refs.get(ref))
    target = {"type": "commit", "sha": sha, "url": f"{url}/git/commits/{sha}"}
    return {"ref": ref, "node_id": f"Ref_{ref}", "url": f"{url}/git/{ref}", "object": target}


@routes("GET ~/compare/{ref}", "contents:read")
async def compare(call: Call) -> Json:
    repo, git, span = call.repo, call.repo.git, call.params["ref"]
    left, _, right = span.partition("...")
    base, head = found(await git.commit(left)), found(await git.commit(right))
    commits, behind = await git.between(base.sha, head.sha), len(await git.between(head.sha, base.sha))
    merge_base = head if behind else base
    if commits and behind:
        try:
            merge_base = found(await git.commit(await git.run("merge-base", base.sha, head.sha)))
        except GitError:
            raise ApiError(404, f"No common ancestor between {left} and {right}.") from None
    page = f"{call.shapes.web(repo)}/compare/{span}"
    return {
        "url": f"{call.shapes.api(repo)}/compare/{span}",
        **dict.fromkeys(("html_url", "permalink_url", "diff_url", "patch_url"), page),
        "base_commit": call.shapes.commit(repo, base),
        "merge_base_commit": call.shapes.commit(repo, merge_base),
        "status": ("diverged" if behind else "ahead") if commits else ("behind" if behind else "identical"),
        "ahead_by": len(commits),
        "behind_by": behind,
        "total_commits": len(commits),
        "commits": [call.shapes.commit(repo, commit) for commit in commits[-250:]],
    }


@routes("GET ~/collaborators/{login}/permission", "metadata:read", role="write")
async def get_permission(call: Call) -> Json:
    user = found(call.world.state.accounts.get(call.params["login"].lower()))
    role: Role = "none" if user.app else call.repo.role(user)
    name = "" if role == "none" else role
    permission = {"maintain": "write", "triage": "read"}.get(role, role)
    return {
        "permission": permission,
        "role_name": name,
        "user": {**call.shapes.user(user), "role_name": name},
    }
