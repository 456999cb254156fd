from tests.demo.localhub.conftest import as_app


async def titles(inbox):
    return [payload["issue"]["title"] for _, payload in await inbox.take()]


async def test_deliveries_are_held_reordered_repeated_and_lost(hub, project, inbox):
    hub.webhooks.hold()
    for title in "ab":
        await project.maintainer.open_issue(title)
    assert await titles(inbox) == []
    hub.webhooks.release(list.reverse)
    assert await titles(inbox) == ["b", "a"]
    hub.webhooks.repeat(hub.webhooks.log[-1])
    hub.webhooks.drop("issues.opened", logged=False)
    for title in "cd":
        await project.maintainer.open_issue(title)
    assert await titles(inbox) == ["a", "d"]
    assert {it.status for it in hub.webhooks.log} == {"OK"}


async def test_failed_deliveries_are_listed_and_redelivered_under_the_same_guid(hub, project, inbox):
    app, inbox.status = as_app(project), 503
    await project.maintainer.open_issue("refused")
    await inbox.take()
    inbox.status = 202
    hub.webhooks.drop()
    await project.maintainer.open_issue("dropped")

    first = await app("GET /app/hook/deliveries?per_page=2")
    last = await app(f"GET {first.links['next']['url']}")
    assert [it["status_code"] for it in first.json + last.json] == [502, 503, 202]
    assert "next" not in last.links
    dropped = first.json[0]
    await app(f"POST /app/hook/deliveries/{dropped['id']}/attempts", status=202)
    assert await titles(inbox) == ["dropped"]
    newest = (await app("GET /app/hook/deliveries")).json[0]
    assert (newest["guid"], newest["redelivery"], newest["status"]) == (dropped["guid"], True, "OK")


async def test_only_subscribed_and_permitted_events_are_sent(project, inbox):
    project.app.events.remove("issues")
    number = await project.maintainer.open_issue("Unheard")
    await project.maintainer.comment(number, "Heard")
    del project.installation.permissions["issues"]
    await project.maintainer.comment(number, "Unheard")
    assert await inbox.names() == ["issue_comment.created"]
