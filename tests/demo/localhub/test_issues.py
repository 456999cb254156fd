import pytest

from kernelgate_demo.localhub import Refused
from tests.demo.localhub.conftest import Client, as_installation

DUPLICATE = """query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) { duplicateOf { number repository { nameWithOwner } } }
  }
}"""


async def test_issues_are_edited_closed_and_filtered(project, bot, inbox):
    await project.outsider.open_issue("Theirs")
    number = (await bot("POST ~/issues", {"title": "Tracking", "labels": ["tests"]})).json["number"]
    await bot(f"PATCH ~/issues/{number}", {"body": "Edited"})
    await bot(f"PATCH ~/issues/{number}", {"body": "x" * 65_537}, status=422)
    with pytest.raises(Refused, match="403"):
        await project.outsider.close(number)
    await project.maintainer.close(number, "not_planned")
    [issue] = (await bot("GET ~/issues?creator=kernelgate%5Bbot%5D&state=all")).json
    assert (issue["body"], issue["state_reason"]) == ("Edited", "not_planned")
    assert [it.title for it in await project.maintainer.issues()] == ["Theirs"]
    await project.maintainer.reopen(number)
    await project.maintainer.unlabel(number, "tests")
    actions = ("opened", "opened", "labeled", "edited", "closed", "reopened", "unlabeled")
    assert await inbox.names() == [f"issues.{action}" for action in actions]


async def test_moved_deleted_hidden_and_duplicate_issues_each_answer_differently(hub, project, bot, inbox):
    repo, public, private = (
        project.repo,
        await hub.create_repo("other/public"),
        await hub.create_repo("other/private", private=True),
    )
    moved, hidden, deleted, duplicate = [await project.maintainer.open_issue("Bug") for _ in range(4)]
    await project.maintainer.comment(moved, "Goes along")
    await inbox.take()
    new = hub.transfer_issue(repo, moved, public)
    hub.transfer_issue(repo, hidden, private)
    hub.delete_issue(repo, deleted)
    hub.mark_duplicate(repo, duplicate, public, new)
    assert await inbox.names() == [
        f"issues.{it}" for it in ("transferred", "transferred", "deleted", "closed")
    ]

    location = (await bot(f"GET ~/issues/{moved}", status=301)).headers["Location"]
    assert (await bot(f"GET {location}")).json["repository_url"].endswith("other/public")
    assert [it.body for it in await project.maintainer.comments(moved)] == ["Goes along"]
    await bot(f"POST {location}/comments", {"body": "Not installed there"}, status=403)
    await bot(f"GET ~/issues/{hidden}", status=404)
    await bot(f"GET ~/issues/{deleted}", status=410)
    assert (await Client(hub)(f"GET ~/issues/{duplicate}")).json["state_reason"] == "duplicate"

    async def ask(number, client=bot, status=200):
        body = {"query": DUPLICATE, "variables": {"owner": "acme", "name": "kernels", "number": number}}
        return (await client(f"POST {hub.url}/api/graphql", body, status)).json

    original = (await ask(duplicate))["data"]["repository"]["issue"]["duplicateOf"]
    assert original == {"number": new, "repository": {"nameWithOwner": "other/public"}}
    assert (await ask(deleted))["errors"][0]["type"] == "NOT_FOUND"
    await ask(duplicate, Client(hub), 401)


async def test_comments_carry_their_app_and_take_reactions(project, bot, inbox):
    number = await project.maintainer.open_issue("Bug")
    theirs = await project.outsider.comment(number, "<!-- marker -->")
    ours = (await bot(f"POST ~/issues/{number}/comments", {"body": "é" * 65_536})).json["id"]
    await bot(f"PATCH ~/issues/comments/{ours}", {"body": "x" * 65_537}, status=422)
    await bot(f"PATCH ~/issues/comments/{ours}", {"body": "Short"})
    reactions = f"~/issues/comments/{theirs}/reactions"
    await bot(f"POST {reactions}", {"content": "eyes"}, status=201)
    await bot(f"POST {reactions}", {"content": "eyes"}, status=200)
    seen = [(it.app_id, it.reactions) for it in await project.maintainer.comments(number)]
    assert seen == [(None, ("eyes",)), (project.app.id, ())]
    assert [it["content"] for it in (await bot(f"GET {reactions}")).json] == ["eyes"]

    with pytest.raises(Refused, match="403"):
        await project.outsider.delete_comment(ours)
    assert (await bot(f"GET ~/issues/comments/{ours}")).json["body"] == "Short"
    await project.maintainer.delete_comment(ours)
    await bot(f"PATCH ~/issues/comments/{ours}", {"body": "Gone"}, status=404)
    assert (await inbox.names())[1:] == [
        f"issue_comment.{it}" for it in ("created", "created", "edited", "deleted")
    ]


async def test_labels_ignore_case_and_record_who_moved_them(project, bot, inbox):
    await project.maintainer.push("topic", {"a": "1"})
    number, issue = await project.maintainer.open_pull("topic"), await project.maintainer.open_issue("Bug")
    await inbox.take()
    await bot("POST ~/labels", {"name": "area/GPU tests", "color": "00ff00", "description": "Kernels"})
    taken = await bot("POST ~/labels", {"name": "AREA/gpu tests"}, status=422)
    assert taken.json["errors"][0]["code"] == "already_exists"
    for wrong in (
        {"name": "x" * 51},
        {"name": "x", "color": "#00ff00"},
        {"name": "x", "description": "x" * 101},
    ):
        await bot("POST ~/labels", wrong, status=422)
    assert (await bot("GET ~/labels/area%2Fgpu%20tests")).json["description"] == "Kernels"
    assert [it["color"] for it in (await bot("GET ~/labels")).json] == ["00ff00"]

    pulls_only = await as_installation(project, permissions={"pull_requests": "write"})
    await pulls_only(f"POST ~/issues/{issue}/comments", {"body": "No"}, status=403)
    await pulls_only(f"POST ~/issues/{number}/labels", {"labels": ["area/gpu TESTS"]})
    assert await project.outsider.labels(number) == ["area/GPU tests"]
    with pytest.raises(Refused, match="403"):
        await project.outsider.label(number, "urgent")
    await project.person("triager", "triage").unlabel(number, "area/gpu tests")
    await bot(f"DELETE ~/issues/{number}/labels/area%2Fgpu%20tests", status=404)
    events = (await bot(f"GET ~/issues/{number}/events")).json
    assert [(it["event"], it["actor"]["login"]) for it in events] == [
        ("labeled", "kernelgate[bot]"),
        ("unlabeled", "triager"),
    ]
    assert await inbox.names() == ["pull_request.labeled", "pull_request.unlabeled"]
