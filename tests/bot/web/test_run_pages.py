"""A run's pages and downloads, as a visitor's browser shows them."""

import json
from xml.etree import ElementTree

import pytest
from playwright.async_api import expect

from kernelgate.model.protocol import Ending
from kernelgate.model.results import AnyReport, ListedTest
from kernelgate_bot.publish import links
from kernelgate_bot.store import repositories, runs, tasks
from kernelgate_bot.store.rows import Task, TaskKind
from kernelgate_bot.triggers import merge_groups, pulls, worker
from kernelgate_bot.triggers.branches import flow as branch_flow
from tests.bot.branches.scenes import FATE, open_scene
from tests.bot.web.visiting import HOME, chromium, run_path
from tests.support.bench import CONFIG, CPU, FAILING, GPU, ONE, PASSING, SUITE, TWO, report_of

THREE, LOST = "tests/test_a.py::test_three", "tests/test_b.py::test_one"
GREEN, RED = "rgb(23, 117, 58)", "rgb(192, 35, 46)"
expect.set_options(timeout=60_000)


@pytest.fixture
async def page():
    """A tab whose clock a test can move on, so as not to wait for the next update."""
    async with chromium() as browser:
        tab, errors = await browser.new_page(), []
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda error: errors.append(error))
        await tab.clock.install()
        yield tab
        assert errors == []


async def update(bench, page):
    await bench.settle()
    await page.clock.fast_forward(30_000)


async def downloads(bench, run):
    async with bench.hub.session.get(f"{bench.url}{run}/results.json") as reply:
        data = json.loads(await reply.read())
    async with bench.hub.session.get(f"{bench.url}{run}/junit.xml") as reply:
        return data, ElementTree.fromstring(await reply.read())


async def green(bench, run):
    """Return whether a run's downloads read as a pass. All the ways of reading them must agree."""
    data, junit = await downloads(bench, run)
    clean = junit.get("failures") == junit.get("errors") == "0"
    (agreed,) = {data["verdict"] == "pass", data["conclusion"] == "success", clean}
    return agreed


async def says_first(page, text, after=""):
    await expect(page.locator("h1")).to_have_text(text)
    assert (await page.locator("main").inner_text()).startswith(text)
    assert (await page.title()).startswith(f"{after}{text} · ")


async def wake_groups(bench):
    async with bench.database.write() as tx:
        current = await runs.current_in(tx, bench.project.repo.id)
        await tasks.wake(
            tx, [run.task for run in current if run.kind is TaskKind.MERGE_GROUP and not run.paused]
        )
    await bench.settle()


async def current_run(bench, kind):
    await bench.settle()
    async with bench.database.read() as tx:
        repo = await repositories.get(tx, bench.project.repo.id)
        (run,) = (
            each for each in await runs.current_in(tx, repo.id) if each.kind is kind and not each.paused
        )
    return links.run_path(repo, run.id)


async def test_every_page_of_a_past_run_says_so_first_with_the_current_verdict(bench, page, monkeypatch):
    wire, number = await bench.wire(), await bench.pull(branch="work")
    await wire.work(PASSING)
    old = await run_path(bench, number)
    await page.goto(f"{bench.url}{old}?q=one")
    await expect(page.locator("h1")).to_have_css("color", GREEN)
    assert await green(bench, old)

    await page.route("**/runs/*", lambda route: route.abort())
    await page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
    await update(bench, page)
    await expect(page).to_have_title("Out of date? #1: 2 tests passed · acme/kernels")
    await page.unroute_all()

    await page.locator("h1").select_text()
    await bench.maintainer.push("work", bench.edit())
    await update(bench, page)
    await says_first(page, "Superseded. Now: Testing")
    assert not await green(bench, old)
    await page.locator("#summary bdi").select_text()
    await wire.work(FAILING)
    await bench.settle()
    bench.skip(120)  # The run's age changes, beside the selected title.
    await update(bench, page)
    await says_first(page, "Superseded. Now: 1 of 2 tests failed")
    await expect(page.locator("#summary time")).to_contain_text("minutes ago")
    assert await page.evaluate("String(getSelection())") == "Change"
    await expect(page.locator("h1 .mark")).to_have_css("color", RED)
    assert not await green(bench, old)
    assert (await downloads(bench, old))[0]["superseded"]

    await page.get_by_role("link", name=ONE).click()
    await says_first(page, "Superseded. Now: 1 of 2 tests failed")
    await expect(page.get_by_text("/retest")).to_have_count(0)
    await page.get_by_text("See the latest run").click()
    await expect(page).to_have_url(f"{bench.url}{await run_path(bench, number)}?q=one")
    await page.get_by_role("link", name=ONE).click()
    await expect(page.get_by_text("/retest")).to_have_count(1)
    await bench.maintainer.close(number)
    await update(bench, page)
    await says_first(page, "Closed. Last verdict: 1 of 2 tests failed")

    await bench.maintainer.reopen(number)
    await wire.hello()
    await bench.say(number, "/retest")
    await wire.work(PASSING)
    await update(bench, page)
    await expect(page.locator("h1")).to_have_text(ONE)
    assert await green(bench, old)

    group = await bench.hub.create_merge_group(bench.project.repo, number)
    await wire.work(FAILING)
    await page.goto(bench.url + await current_run(bench, TaskKind.MERGE_GROUP))
    await says_first(page, "1 of 2 tests failed", after="Merge queue: ")
    await bench.hub.destroy_merge_group(group)
    await update(bench, page)
    await says_first(page, "No longer in the merge queue. Last verdict: 1 of 2 tests failed")

    await bench.maintainer.push("main", {"NEWS": "old news\n"})
    group = await bench.hub.create_merge_group(bench.project.repo, number)
    await wire.work(PASSING)
    queued = await current_run(bench, TaskKind.MERGE_GROUP)
    assert await green(bench, queued)
    with monkeypatch.context() as broken:
        broken.setattr(worker, "_MOST_FAILURES", 1)
        broken.delattr(merge_groups, "render_report")
        await wake_groups(bench)
        assert not await green(bench, queued)
        await page.goto(bench.url + queued)
        await says_first(page, "Out of date. Its check: kernelgate could not process this commit")
    await wake_groups(bench)
    assert await green(bench, queued)
    await bench.hub.destroy_merge_group(group)

    # A second pull request of the same commit fails, which takes the green from their one check.
    await bench.maintainer.push("next", {"NEWS": "news\n"})
    twin = await bench.maintainer.open_pull("work", base="next")
    await wire.work(FAILING)
    current = await run_path(bench, number)
    assert (await bench.check(number)).conclusion == "failure"
    assert not await green(bench, current)
    await page.goto(bench.url + current)
    await says_first(page, "Shared commit. Its check: 1 of 2 tests failed")
    await expect(page.locator("#verdict .notice a")).to_have_text(f"#{twin}")
    assert not await green(bench, old)
    await page.goto(bench.url + HOME)
    await expect(page.locator(f"#pull-{number} .mark")).to_have_text(
        f"#{twin}, at the same commit: 1 of 2 tests failed"
    )
    await expect(page.locator(f"#pull-{number} .mark")).to_have_css("color", RED)
    await expect(page.locator(f"#pull-{number}")).to_contain_text("The other run of its commit to pass")
    await page.get_by_role("link", name="Its own run").click()

    await bench.maintainer.close(twin)
    assert (await bench.check(number)).conclusion == "success"
    assert await green(bench, current)
    task = Task(kind=TaskKind.PULL, repository_id=bench.project.repo.id, subject=str(number))
    await pulls.give_up(bench.bot.services, task)
    assert not await green(bench, current)
    await page.reload()
    await says_first(page, "Out of date. Its check: kernelgate could not process this commit")

    await bench.maintainer.merge(number)
    await update(bench, page)
    passed = "2 tests passed, 1 failure cleared by a retest"
    await says_first(page, f"Merged. Last verdict: {passed}")
    await page.goto(bench.url + old)
    await says_first(page, f"Superseded, merged. Last verdict: {passed}")


async def test_a_branchs_old_run_and_its_bisection_give_the_branchs_verdict(hub, tmp_path, page, monkeypatch):
    async with open_scene(hub, tmp_path) as scene:
        bench, first = scene.bench, await current_run(scene.bench, TaskKind.BRANCH)
        await scene.push({FATE: "broken\n"})
        await scene.push({"NEWS.md": "news\n"})
        bench.skip(24 * 3600)
        await scene.wire.hello()
        await scene.finish(await scene.wire.lease())
        step = await current_run(bench, TaskKind.BISECTION)
        await scene.work()

        await page.goto(bench.url + first)
        await says_first(page, "Superseded. Now: 1 of 3 tests failed")
        assert await green(bench, first), "its own commit's check is still green"
        await page.get_by_role("link", name=LOST).click()
        await expect(page.locator("#history a").first).to_contain_text("failed Branch main at")
        await page.goto(bench.url + step)
        await says_first(page, "Bisection step. Now on main: 1 of 3 tests failed")

        monkeypatch.setattr(worker, "_MOST_FAILURES", 1)
        await scene.push({"NEWS.md": "more news\n"})
        bench.skip(24 * 3600)
        await scene.wire.hello()
        lease = await scene.wire.lease()
        await bench.settle()
        monkeypatch.delattr(branch_flow, "run_pushes")
        await scene.finish(lease)
        await bench.settle()
        await page.goto(f"{bench.url}{HOME}/branches")
        await expect(page.locator("#branches .mark")).to_have_text("kernelgate could not process this commit")


async def test_counts_links_logs_and_history_keep_to_the_filter_and_the_device(bench, page):
    await bench.maintainer.push("main", {CONFIG: SUITE.replace("[cpu]", "[cpu, gpu]")})
    cpu, gpu, other = await bench.wire(), await bench.wire(GPU), await bench.pull()
    await cpu.work(PASSING)
    await gpu.work(PASSING)
    number = await bench.pull()
    on_cpu = report_of({ONE: "failed", TWO: "failed", THREE: "passed"}, "wrong on pocl 3")
    base = (*on_cpu.planned, ListedTest(id=LOST, path="tests/test_b.py"))
    await cpu.work(on_cpu.model_copy(update={"compared": True, "base_planned": base}))
    run, lease = await run_path(bench, number), await gpu.lease()
    on_gpu = report_of({ONE: "failed", TWO: "passed", THREE: "passed"}, "wrong on acme 1")
    await gpu.send(lease, on_gpu)
    await page.goto(f"{bench.url}{run}?device=gpu")
    await expect(page.locator("#grid td").first).to_have_text("failed not yet compared with the base")
    await page.get_by_role("link", name=ONE).click()
    await expect(page.locator(".sides section").last).to_contain_text("No result yet.")
    await gpu.send(lease, AnyReport(compared=True, base_planned=on_gpu.planned), Ending.DONE)
    await bench.settle()
    counts, tests = page.locator("#counts .mark"), page.locator("#grid .id")

    await page.goto(bench.url + run)
    await expect(counts).to_have_text(["2 failing", "1 lost", "1 passed"])
    await expect(page.locator("#summary .mark")).to_have_text(
        ["1 lost, 2 failed, 1 passed", "1 failed, 2 passed"]
    )
    assert "❌ 1 lost, 2 failed, 1 passed" in await bench.comment(number)
    await page.goto(f"{bench.url}{run}?device=+GPU&q=test_a")
    await expect(page.get_by_label("Device")).to_have_value("gpu")
    await expect(counts).to_have_text(["1 failing", "2 passed"])
    await counts.first.click()
    await expect(tests).to_have_text([ONE])
    filtered = page.url
    await tests.click()
    await expect(page.get_by_label("Head message")).to_have_text("wrong on acme 1")
    sha = await bench.maintainer.head_sha(other)
    history = ["failed this run", f"passed another pull request, #{other} at {sha[:7]}"]
    await expect(page.locator("#history a")).to_have_text(history)
    await page.get_by_role("link", name="cpu failed").click()
    await expect(page.get_by_label("Head message")).to_have_text("wrong on pocl 3")
    address = page.url.partition("?")[0]
    await page.get_by_text("filtered tests").click()
    await expect(page).to_have_url(filtered)

    await page.goto(f"{bench.url}{run}?device=<tpu>&show=red&variant=fast")
    for label, value in (("Device", "<tpu>"), ("Result", "red"), ("Variant", "fast")):
        await expect(page.get_by_label(label).locator(":checked")).to_have_text(f"{value} (unknown)")
        await expect(page.locator("#grid")).to_contain_text(f"no {label.lower()} named {value}.")
    for label in ("device", "result", "variant"):
        await page.get_by_text(f"Show any {label}").click()
    await expect(tests).to_have_count(4)
    await page.goto(f"{address}?device=tpu")
    await expect(page.locator(".notice:visible")).to_contain_text(
        "no result on tpu. This is its result on cpu."
    )

    gpu.device = GPU.model_copy(update={"driver_version": "2.0"})
    await gpu.hello()
    await bench.say(number, "/retest device=gpu test=*test_two")
    await gpu.work(report_of({TWO: "failed"}, "wrong on acme 2"))
    await bench.settle()
    await page.goto(f"{bench.url}{run}?device=gpu")
    await page.get_by_role("link", name=TWO).click()
    new, old = await page.locator("#logs > section").all()
    await expect(new).to_contain_text("On Scripted GPU, acme 2.0 the result that counts")
    await expect(new).to_contain_text("wrong on acme 2")
    await expect(old).to_contain_text("On Scripted GPU, acme 1.2 does not count")
    await expect(old.locator(".mark")).to_have_text("passed")

    data, junit = await downloads(bench, run)
    on_gpu = [each for each in data["results"] if each["device"] == "gpu"]
    assert {each["id"]: each["driver_version"] for each in on_gpu} == {ONE: "1.2", TWO: "2.0", THREE: "1.2"}
    assert {(each["device_name"], each["driver"]) for each in on_gpu} == {(GPU.name, "acme")}
    lost = [
        (each["suite"], each["device"], each["id"]) for each in data["changes"] if each["change"] == "lost"
    ]
    assert (data["lost"], lost) == ([LOST], [("unit", "cpu", LOST)])

    def values(path):
        return [each.get("value") for each in junit.findall(f"{path}/properties/property")]

    assert values("*[@name='unit.cpu.default']") == [CPU.name, "pocl", "3.0"]
    assert values(f"*[@name='unit.gpu.default']/*[@name='{TWO}']") == [GPU.name, "acme", "2.0"]


async def test_downloads_say_why_nothing_ran(bench):
    await bench.project.outsider.fork()
    held = await run_path(bench, await bench.pull(by=bench.project.outsider))
    data, junit = await downloads(bench, held)
    assert data["headline"] == junit.find(".//error").get("message") == "Waiting for a maintainer's approval"
    assert data["gaps"] == [junit.find(".//error").text] == ["unit on cpu has not started."]

    data, junit = await downloads(bench, await run_path(bench, await bench.pull({CONFIG: "\nsuites: 3\n"})))
    assert (data["error"]["path"], data["error"]["line"]) == (CONFIG, 2)
    assert "suites" in data["error"]["problem"]
    assert junit.find(".//error").text == f"{CONFIG}:2: {data['error']['problem']}"
