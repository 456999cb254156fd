import gzip

import pytest

from kernelgate.errors import GitError
from kernelgate_demo.localhub import Refused
from kernelgate_demo.localhub.gitdir import git
from tests.demo.localhub.conftest import Client, as_installation
from tests.support.hub import create_project


def remote(project, token):
    return project.hub.clone_url(project.repo).replace("//", f"//x-access-token:{token}@")


async def test_a_private_repository_is_fetched_by_sha_with_a_token_that_cannot_push(hub, tmp_path):
    project = await create_project(hub, {"a.cl": "old"}, private=True)
    old = project.repo.git.branch("main")
    await project.maintainer.push("main", {"a.cl": "new"})
    await git(tmp_path, "init", "-q", "mirror")
    mirror, url = tmp_path / "mirror", remote(project, (await as_installation(project)).token)
    await git(mirror, "remote", "add", "origin", url)
    await git(mirror, "-c", "protocol.version=2", "fetch", "--depth=1", "--filter=blob:none", "origin", old)
    assert "?" in await git(mirror, "rev-list", "--objects", "--missing=print", old)
    assert await git(mirror, "show", f"{old}:a.cl") == "old"
    with pytest.raises(GitError, match="not our ref"):
        await git(mirror, "fetch", "origin", "1" * 40)
    with pytest.raises(GitError, match="403"):
        await git(mirror, "push", url, f"{old}:refs/heads/other")
    with pytest.raises(GitError, match="could not read Username"):
        await git(mirror, "ls-remote", hub.clone_url(project.repo))
    with pytest.raises(GitError, match="not found"):
        await git(mirror, "ls-remote", remote(project, project.outsider.token))


async def test_a_push_writes_and_deletes_files_of_any_name(project):
    name, bare = 'a "b"\n/é.bin', project.repo.git
    await project.maintainer.push("main", {name: b"x\0y", "README.md": None})
    assert await bare.run("ls-tree", "-rz", "--name-only", "main") == f"{name}\0"
    assert await bare.run("show", f"main:{name}") == "x\0y"


async def test_a_gzip_request_is_understood(hub, project):
    headers = {
        "Content-Encoding": "gzip",
        "Content-Type": "application/x-git-upload-pack-request",
        "Git-Protocol": "version=2",
    }
    body = gzip.compress(b"0014command=ls-refs\n0000")
    async with hub.session.post(
        f"{hub.clone_url(project.repo)}/git-upload-pack", data=body, headers=headers
    ) as reply:
        assert b"refs/heads/main" in await reply.read()


async def test_a_repository_is_a_copy_of_a_folder_or_of_a_git_repository(hub, repo, tmp_path):
    sha = repo.commit({"a.cl": "committed"})
    assert (await hub.create_repo("acme/history", source=repo.path)).git.branch("main") == sha
    repo.git("checkout", "-q", "--detach")
    detached = repo.commit({"b.cl": ""})
    assert (await hub.create_repo("acme/detached", source=repo.path)).git.branch("main") == detached
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/k.cl").write_text("kernel")
    copy = await hub.create_repo("acme/plain", source=tmp_path / "plain")
    assert await copy.git.run("show", "main:k.cl") == "kernel"


async def test_outsiders_push_only_where_the_repository_opts_in_and_never_to_the_default_branch(project):
    with pytest.raises(GitError, match="403"):
        await project.outsider.push("idea", {"a": "1"})
    project.repo.open_pushes = True
    assert await project.outsider.push("idea", {"a": "1"}) == project.repo.git.branch("idea")
    with pytest.raises(GitError, match="hidden ref"):
        await project.outsider.push("main", {"a": "1"})


async def test_a_pull_request_follows_its_branch_until_it_merges(project, bot, inbox):
    maintainer = project.maintainer
    blocker = await maintainer.open_issue("Driver bug")
    first = await maintainer.push("fix/nan", {"a.cl": "1\n2\n"})
    number = await maintainer.open_pull("fix/nan", "Fix", f"Fixes #{blocker}", draft=True)
    assert await inbox.names() == ["issues.opened", "push", "check_suite.requested", "pull_request.opened"]
    with pytest.raises(Refused, match="already exists"):
        await maintainer.open_pull("fix/nan")
    with pytest.raises(Refused, match="405"):
        await maintainer.merge(number)

    second = await maintainer.push("fix/nan", {"a.cl": "3\n"}, force=True)
    events = dict(await inbox.take())
    assert events["push"]["forced"]
    assert [events["pull_request.synchronize"][key] for key in ("before", "after")] == [first, second]
    assert (await bot(f"GET ~/pulls/{number}")).json["commits"] == 1
    assert len((await bot("GET ~/pulls?head=acme:fix/nan")).json) == 1
    assert (await bot("GET ~/pulls?head=acme:other")).json == []

    for draft in (False, True, False):
        await maintainer.set_draft(number, draft)
    await maintainer.close(number)
    await maintainer.reopen(number)
    merged = await maintainer.merge(number)
    actions = ("ready_for_review", "converted_to_draft", "ready_for_review", "closed", "reopened")
    assert await inbox.names() == [
        *(f"pull_request.{action}" for action in actions),
        *("push", "check_suite.requested", "pull_request.closed", "issues.closed"),
    ]
    assert (await bot("GET ~/branches/main")).json["commit"]["sha"] == merged
    assert (await bot(f"GET ~/issues/{number}")).json["pull_request"]["merged_at"]
    assert (await bot(f"GET ~/issues/{blocker}")).json["state_reason"] == "completed"
    assert [len((await bot(f"GET ~/pulls?state={state}")).json) for state in ("open", "closed")] == [0, 1]
    with pytest.raises(Refused, match="422"):
        await maintainer.reopen(number)


async def test_a_forks_commits_are_served_by_the_base_repository(hub, project, bot, inbox, tmp_path):
    outsider = project.outsider
    await outsider.fork()
    await outsider.push("idea", {"a": "1"})
    number = await outsider.open_pull("idea")
    sha = await outsider.push("idea", {"a": "2"})
    assert await inbox.names() == ["pull_request.opened", "pull_request.synchronize"]
    assert f"{sha}\trefs/pull/{number}/head" in await git(tmp_path, "ls-remote", hub.clone_url(project.repo))
    run = (await bot("POST ~/check-runs", {"name": "kernelgate", "head_sha": sha})).json
    assert (run["pull_requests"], run["check_suite"]["head_branch"]) == ([], None)
    with pytest.raises(Refused, match="403"):
        await outsider.merge(number)


async def test_branches_are_compared_retargeted_and_deleted(hub, project, bot, inbox):
    maintainer, root = project.maintainer, project.repo.git.branch("main")
    head = await maintainer.push("topic", {"a": "topic"})
    await maintainer.push("release", {"a": "release"})
    number = await maintainer.open_pull("topic")
    with pytest.raises(Refused, match="No commits"):
        await maintainer.open_pull("main", base="topic")
    compared = (await bot(f"GET ~/compare/release...{head}")).json
    assert (compared["status"], compared["merge_base_commit"]["sha"]) == ("diverged", root)
    for span, status in ((f"main...{head}", "ahead"), (f"{head}...main", "behind")):
        compared = (await bot(f"GET ~/compare/{span}")).json
        assert (compared["status"], compared["merge_base_commit"]["sha"]) == (status, root)
    assert [it["name"] for it in await maintainer.request("GET", "/branches")] == ["main", "release", "topic"]
    await inbox.take()

    await maintainer.request("PATCH", f"/pulls/{number}", {"base": "release"})
    with pytest.raises(Refused, match="conflicts"):
        await maintainer.merge(number)
    await git(project.repo.git.path, "push", remote(project, maintainer.token), ":topic")
    await bot("GET ~/git/ref/heads/topic", status=404)
    events = dict(await inbox.take())
    assert list(events) == ["pull_request.edited", "push", "pull_request.closed"]
    assert events["pull_request.edited"]["changes"]["base"]["ref"] == {"from": "main"}


async def test_a_merge_group_is_a_real_merge_on_a_queue_branch(hub, project, inbox):
    await project.maintainer.push("topic", {"a": "1"})
    number = await project.maintainer.open_pull("topic")
    await project.maintainer.push("main", {"b": "2"})
    group = await hub.create_merge_group(project.repo, number)
    assert (await project.repo.git.run("ls-tree", "--name-only", group.head_ref)).split() == [
        "README.md",
        "a",
        "b",
    ]
    await hub.destroy_merge_group(group)
    events = dict(await inbox.take())
    for action in ("checks_requested", "destroyed"):
        assert events[f"merge_group.{action}"]["merge_group"]["head_sha"] == group.head.sha


async def test_a_renamed_repository_redirects(hub, project, bot, tmp_path):
    old = hub.clone_url(project.repo)
    hub.rename_repo(project.repo, "gpu")
    moved = await bot("GET ~/issues?state=all", status=301)
    assert moved.headers["Location"] == f"{hub.api}/repositories/{project.repo.id}/issues?state=all"
    await bot("POST ~/issues", {"title": "Moved"}, status=307)
    assert await project.maintainer.open_issue("Followed") == 1
    assert (await Client(hub)(f"GET /repositories/{project.repo.id}")).json["full_name"] == "acme/gpu"
    assert "refs/heads/main" in await git(tmp_path, "ls-remote", old)


async def test_roles_are_reported_as_github_does(hub, project, bot):
    for role, permission in (("admin", "admin"), ("maintain", "write"), ("triage", "read"), (None, "read")):
        login = project.person(f"a-{role}", role).login
        reply = (await bot(f"GET ~/collaborators/{login}/permission")).json
        assert (reply["permission"], reply["role_name"]) == (permission, role or "read")
    await bot("GET ~/collaborators/nobody/permission", status=404)
    await Client(hub)("GET ~/collaborators/maintainer/permission", status=401)
    project.repo.private = True
    assert (await bot("GET ~/collaborators/outsider/permission")).json["permission"] == "none"
