"""Repositories, forks, branches, refs, comparisons and collaborators."""

from kernelgate_demo.localhub.calls import Call, Routes
from kernelgate_demo.localhub.changes import refs_moved
from kernelgate_demo.localhub.gitdir import GitFailed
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


@routes("GET ~/commits/{ref}", "contents:read")
async def get_commit(call: Call) -> Json:
    commit = await call.repo.git.commit(call.params["ref"])
    if commit is None:
        raise ApiError(422, f"No commit found for SHA: {call.params['ref']}")
    return call.shapes.commit(call.repo, commit)


@routes("GET ~/git/ref/{ref}", "contents:read")
async def get_ref(call: Call) -> Json:
    ref, url = f"refs/{call.params['ref']}", call.shapes.api(call.repo)
    heads = (
        {f"refs/pull/{pull.number}/head": pull.head_sha for pull in call.repo.pulls()}
        if "/pull/" in ref
        else {}
    )
    sha = found(call.repo.git.refs.get(ref) or heads.get(ref))
    target = {"type": "commit", "sha": sha, "url": f"{url}/git/commits/{sha}"}
    return {"ref": ref, "node_id": f"Ref_{ref}", "url": f"{url}/git/{ref}", "object": target}


@routes("DELETE ~/git/refs/{ref}", "contents:write", role="write", status=204)
async def delete_ref(call: Call) -> None:
    repo, ref = call.repo, f"refs/{call.params['ref']}"
    async with repo.git.lock:
        if ref not in repo.git.refs:
            raise ApiError(422, "Reference does not exist")
        if ref == f"refs/heads/{repo.default_branch}":
            raise ApiError(422, "Cannot delete the default branch")
        await repo.git.run("update-ref", "-d", ref)
        await refs_moved(call.world, repo, call.actor)


@routes("GET ~/compare/{ref}", "contents:read")
async def compare(call: Call) -> Json:
    repo, git, span = call.repo, call.repo.git, call.params["ref"]
    left, _, right = span.partition("...")
    base, head = found(await git.commit(left)), found(await git.commit(right))
    try:
        merge_base = found(await git.commit(await git.run("merge-base", base.sha, head.sha)))
    except GitFailed:
        raise ApiError(404, f"No common ancestor between {left} and {right}.") from None
    commits, behind = await git.log(f"{base.sha}..{head.sha}"), await git.count(head.sha, base.sha)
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
