"""The buttons of the local GitHub's pages, and the webhooks that they send."""

import pytest
from playwright.async_api import expect

from kernelgate_demo.localhub import Refused
from tests.bot.web.visiting import chromium

RETEST = {"label": "Retest failed", "identifier": "failed tests", "description": "Again"}
FOLDED = "<details><summary>Why</summary>\n\n{}\n\n</details>"
expect.set_options(timeout=60_000)


@pytest.fixture
async def head(project, inbox):
    """The head of #2, which fixes #1 and needs the check `kernelgate`."""
    project.repo.required_check = "kernelgate"
    await project.maintainer.open_issue("Driver bug")
    sha = await project.maintainer.push("topic", {"a": "1"})
    await project.maintainer.open_pull("topic", body="Fixes #1")
    await inbox.take()
    return sha


@pytest.fixture
def check(bot, head, inbox):
    async def create(**fields):
        run = (await bot("POST ~/check-runs", {"name": "kernelgate", "head_sha": head, **fields})).json
        await inbox.take()
        return run["id"]

    return create


@pytest.fixture
def post(hub):
    async def send(path, do, user="maintainer", headers=None, **fields):
        form = {"do": do, "user": user, **fields}
        async with hub.session.post(f"{hub.url}/acme/kernels/{path}", data=form, headers=headers) as reply:
            return reply.status, await reply.text()

    return send


async def test_a_pull_request_is_discussed_retested_and_merged_in_a_browser(hub, project, bot, inbox, check):
    async def press(label):
        """Double-click a button, and return the webhooks that it sent."""
        async with page.expect_response(lambda reply: reply.request.method == "POST"):
            await page.get_by_role("button", name=label, exact=True).dblclick(delay=100)
        await page.wait_for_function("() => !sending")
        return await inbox.take()

    async def names(label):
        return [name for name, _ in await press(label)]

    report = (await bot("POST ~/issues/2/comments", {"body": FOLDED.format("Testing")})).json
    async with chromium() as browser:
        page, errors = await browser.new_page(viewport={"width": 360, "height": 900}), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        await page.goto(report["html_url"])
        box, user, problem = (
            page.get_by_label("Comment"),
            page.get_by_label("Act as"),
            page.locator("#problem"),
        )

        await page.get_by_text("Why").click()
        await user.select_option("outsider")
        await box.press_sequentially("/retest dev")
        await bot(f"PATCH ~/issues/comments/{report['id']}", {"body": FOLDED.format("It crashed")})
        await check(conclusion="failure", actions=[RETEST])
        await expect(page.get_by_text("It crashed")).to_be_visible()
        await expect(page.locator("#merging")).to_contain_text('"kernelgate" is failing')
        await expect(page.get_by_role("button", name="Merge pull request")).to_be_disabled()
        assert await page.evaluate("document.documentElement.scrollWidth") == 360
        await page.keyboard.type("ice=gpu")

        for label in ("Retest failed", "Bypass the check and merge", "Close pull request"):
            assert await names(label) == []
            await expect(problem).to_contain_text("Must have")
        [(name, sent)] = await press("Comment")
        assert (name, sent["sender"]["login"]) == ("issue_comment.created", "outsider")
        assert (sent["comment"]["body"], "pull_request" in sent["issue"]) == ("/retest device=gpu", True)
        await expect(box).to_have_value("")
        await expect(problem).to_be_empty()
        await page.reload()
        await expect(user).to_have_value("outsider")

        await user.select_option("maintainer")
        await box.fill("half typ")
        [(name, sent)] = await press("Retest failed")
        assert (name, sent["requested_action"]) == (
            "check_run.requested_action",
            {"identifier": "failed tests"},
        )
        assert await names("Re-run") == ["check_run.rerequested"]
        assert await names("Re-run all checks") == ["check_suite.rerequested"]
        [(name, sent)] = await press("Close pull request")
        assert (name, sent["pull_request"]["merged"]) == ("pull_request.closed", False)
        assert await names("Reopen pull request") == ["pull_request.reopened"]
        await check(conclusion="success")
        sent = dict(await press("Merge pull request"))
        assert list(sent) == ["push", "check_suite.requested", "pull_request.closed", "issues.closed"]
        assert sent["pull_request.closed"]["pull_request"]["merge_commit_sha"] == sent["push"]["after"]
        await expect(page.locator("#merging")).to_contain_text("maintainer merged this")
        await expect(box).to_have_value("half typ")

        await page.get_by_role("link", name="#1").click()
        assert await names("Reopen issue") == ["issues.reopened"]
        [(name, sent)] = await press("Close as not planned")
        assert (name, sent["issue"]["state_reason"]) == ("issues.closed", "not_planned")
        assert errors == []


@pytest.mark.parametrize(
    ("fields", "obstacle"),
    [
        ({"name": "other", "conclusion": "success"}, "expected"),
        ({"status": "in_progress"}, "in progress"),
        ({"conclusion": "action_required"}, "failing"),
        ({"conclusion": "neutral"}, None),
    ],
)
async def test_a_merge_waits_for_the_required_check_unless_an_admin_bypasses_it(
    project, head, check, post, fields, obstacle
):
    await check(**fields)
    status, page = await post("pull/2", f"merge {head}")
    if obstacle:
        assert (status, f"is {obstacle}" in page) == (405, True)
        with pytest.raises(Refused, match=obstacle):
            await project.person("writer", "write").merge(2)
        assert (await post("pull/2", f"bypass {head}", "writer"))[0] == 405
        assert (await post("pull/2", f"bypass {head}"))[0] == 200
    assert project.repo.issues[2].merged_by.login == "maintainer"


async def test_a_refused_form_changes_nothing_and_keeps_the_draft(project, head, check, post, inbox):
    running = await check(status="in_progress")
    await project.maintainer.push("topic", {"a": "2"})
    await inbox.take()
    for do, user, reason in (
        (f"bypass {head}", "maintainer", "Head branch was modified"),
        (f"rerun {running}", "maintainer", "only once it completes"),
        ("rerun 0", "maintainer", "no such button"),
        ("comment", "nobody", "Choose a user"),
    ):
        status, page = await post("pull/2", do, user, body="</textarea>draft")
        assert (status >= 400, reason in page, "&lt;/textarea&gt;draft" in page) == (True, True, True)
    assert "Write a comment first" in (await post("pull/2", "comment", body=" \r\n"))[1]
    assert "too long" in (await post("pull/2", "comment", body="x" * 70_000))[1]
    assert (await post("pull/2", "comment", body="Hi", headers={"Origin": "null"}))[0] == 403
    assert await inbox.names() == []
