"""Watched branches, from a push to the issue, the comment and the page."""

import pytest
from playwright.async_api import expect

from kernelgate.model.protocol import Ending
from kernelgate_bot.store import branches
from tests.bot.branches.scenes import FATE, OTHER, WATCHED, open_scene
from tests.bot.web.visiting import HOME, chromium, guest
from tests.support.bench import CONFIG, CPU, FAILING, ONE, SUITE, TWO, open_bench


@pytest.fixture
async def scene(hub, tmp_path):
    async with open_scene(hub, tmp_path) as running:
        yield running


async def test_a_miss_is_traced_to_its_pull_request_and_shown_until_the_test_passes_again(scene):
    bench = scene.bench
    await scene.merge(bench.edit())
    number, bad = await scene.merge({FATE: "broken", **bench.edit()}, "squash")
    assert await scene.conclusion(bad) == "success"
    writes = len(bench.project.app_writes())
    later = await scene.push({"docs/a.md": "More"})
    assert len(bench.project.app_writes()) == writes + 1
    assert await bench.maintainer.issues("all") == []

    full, good, *_ = await scene.a_day_later()

    assert await scene.conclusion(later) == "failure"
    assert (OTHER in good.spec.only, good.source.base) == (True, None)
    assert await scene.conclusion(good.source.head) == "success"
    issue = await scene.issue()
    assert (issue.title, issue.state) == ("Tests are failing on main", "open")
    assert f"**Broken by {bad}**, from #{number}." in issue.body
    async with bench.database.read() as tx:
        latest = await branches.latest_full_run(tx, bench.project.repo.id, "main")
    assert (latest.head_sha, full.spec.selection.everything) == (later, True)

    unrelated = await scene.push({"docs/a.md": "Still more"})
    assert len(await scene.work()) == 1
    assert await scene.conclusion(unrelated) == "failure"
    _, told = await bench.bot_comments(number)
    assert f"`{OTHER}`: not selected for this pull request" in told.body
    assert "counts as a miss" in told.body

    async with chromium() as browser:
        page = await browser.new_page(viewport={"width": 360, "height": 700})
        page.set_default_timeout(60_000)
        await page.goto(bench.url + HOME)
        await page.get_by_role("link", name="Branches").click()
        await expect(page.locator("#saved")).to_contain_text("33%: 2 runs", timeout=60_000)
        await expect(page.locator("#misses strong")).to_have_text("1")
        await expect(page.locator("#culprits tbody tr")).to_contain_text([f"{OTHER} #{number} miss"])
        assert await page.evaluate("document.documentElement.scrollWidth") == 360
        await page.locator("#branches .mark").click()
        await expect(page.locator("#summary")).to_contain_text("Branch main", timeout=60_000)

    mended = await scene.push({FATE: "fine"})
    await scene.work()
    assert await scene.conclusion(mended) == "success"
    assert (await scene.issue()).state == "closed"


@pytest.mark.slow
async def test_pushes_are_batched_behind_pull_requests_and_a_bisection_survives_a_restart(hub, tmp_path):
    async with open_scene(hub, tmp_path) as scene:
        bench = scene.bench
        first = await scene.push(bench.edit())
        await bench.pull({"docs/a.md": "Least urgent", **bench.edit()})
        fates = ("fine 1", "unbuildable", "fine 2", "broken 1", "broken 2")
        shas = [await bench.maintainer.push("main", {FATE: fate}) for fate in fates]
        tip = await scene.push({"tests/test_b.py": "def test_one(): assert 1\n"})
        assert [job.kind for job in await scene.queued()] == ["pull", "branch"]
        for _ in range(2):
            await scene.finish(await scene.wire.lease())
        batch = await scene.wire.lease()
        assert (batch.source.head, batch.source.base) == (tip, first)
        assert {result.id for result in batch.hints.base_results} == {ONE, TWO}
        await scene.finish(batch)
        assert "being traced" in (await scene.issue()).body

    async with open_bench(hub, tmp_path, project=bench.project) as scene.bench:
        scene.wire.url = scene.bench.url
        steps = await scene.work()

        assert f"**Broken by {shas[3]}**.\n" in (await scene.issue()).body
        assert shas[1] in [each.source.head for each in steps]
        assert [await scene.conclusion(sha) for sha in (first, *shas, tip)] == [
            "success",
            *[None] * 5,
            "failure",
        ]


async def test_a_new_driver_gets_a_full_run_and_the_blame_and_only_it_can_clear_the_failure(scene):
    bench, old = scene.bench, scene.wire
    scene.wire = await bench.wire(CPU.model_copy(update={"driver_version": "bad"}))
    await scene.queued()
    assert await old.poll() is None

    full, _ = await scene.work()

    check = await bench.check(full.source.head)
    assert (check.conclusion, "/retest" in check.summary) == ("failure", False)
    assert "because the driver of" in check.summary
    assert "change of driver** from `pocl 3.0` (`Test CPU`) to `pocl bad`" in (await scene.issue()).body

    bench.skip(200)  # The machine with the new driver is switched off.
    scene.wire = old
    await old.hello()
    sha = await scene.push(bench.edit())
    await scene.work()
    assert "no pass on that device has followed" in (await bench.check(sha)).summary
    assert await scene.conclusion(sha) == "failure"


async def test_a_failing_test_that_is_skipped_keeps_the_branch_red_until_the_issue_is_closed(scene):
    bench = scene.bench
    await scene.push({FATE: "broken", "tests/test_b.py": "def test_one(): assert 0\n"})
    await scene.work()
    number = (await scene.issue()).number
    await bench.maintainer.close(number)
    await scene.push(bench.edit())
    await scene.work()
    assert (await scene.issue()).state == "closed"

    for files in ({FATE: "skipped"}, {"docs/a.md": "More"}):
        sha = await scene.push(files)
        await scene.work()
        assert await scene.conclusion(sha) in ("failure", "action_required")
    assert (await scene.issue()).state == "open"

    await bench.maintainer.close(number)
    await scene.work()
    assert await scene.conclusion(sha) == "success"


async def test_a_force_push_cancels_the_run_and_a_deleted_issue_comes_back(scene):
    bench = scene.bench
    await scene.push({"docs/a.md": "Kept"}, "kept")
    await scene.push({FATE: "unbuildable", **bench.edit()})
    await scene.work()
    assert "The suite could not be built or run" in (await scene.issue()).body
    bench.hub.delete_issue(bench.project.repo, (await scene.issue()).number)
    dropped = await scene.push(bench.edit())
    lease = await scene.wire.lease()

    rewritten = await scene.push({FATE: "broken"}, force=True, base="kept")

    assert await scene.wire.send(lease, None, Ending.DONE) == 410
    assert await scene.conclusion(dropped) == "cancelled"
    await scene.work()
    issue = await scene.issue()
    assert (f"**Broken by {rewritten}**" in issue.body, "built" in issue.body) == (True, False)

    await scene.push({CONFIG: SUITE})
    assert ((await scene.issue()).state, await scene.queued()) == ("closed", [])


async def test_a_check_that_a_branch_shares_shows_the_worst_and_a_click_reruns_it(scene):
    bench, repo = scene.bench, scene.bench.project.repo
    number = await bench.pull({FATE: "broken"})
    group = await bench.hub.create_merge_group(repo, number)
    assert await scene.conclusion(group.head.sha) == "success"
    await scene.bench.hub.land_merge_group(group)
    await scene.a_day_later()
    assert await scene.conclusion(group.head.sha) == "failure"
    await scene.push({FATE: WATCHED[FATE]})
    await scene.work()
    bench.hub.webhooks.repeat(next(each for each in bench.hub.webhooks.log if each.action == "destroyed"))
    assert await scene.conclusion(group.head.sha) == "failure"

    head = await scene.push(bench.edit(), "dev")
    await scene.work()
    assert await scene.conclusion(head) == "success"
    await bench.maintainer.open_pull("dev")
    await scene.queued()
    assert await scene.conclusion(head) is None
    lease = await scene.wire.lease()
    await scene.wire.send(lease, FAILING, Ending.DONE)
    check = await bench.check(head)
    assert check.conclusion == "failure"
    page = await (await guest(bench)).get(f"{HOME}/branches")
    assert f"at the same commit: {check.title} Its own run" in page.text

    bench.hub.click_rerun(repo, check.id, bench.project.account("maintainer"))
    assert len(await scene.work()) == 2
    assert await scene.conclusion(head) == "success"
