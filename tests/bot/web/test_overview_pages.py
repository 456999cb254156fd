"""Triage, Runners, error pages and sessions, as a browser shows them."""

import re

import pytest
import pytest_asyncio
from playwright.async_api import expect

from kernelgate.engine.fleet import ONLINE_SECONDS
from kernelgate.model.protocol import CAPABILITIES, DeviceStatus, Ending, Hello
from kernelgate.model.results import AnyReport, ListedTest, Problem
from kernelgate_bot.scheduler.roster import read_roster
from kernelgate_bot.web import access
from kernelgate_bot.web.cookies import Visitor
from tests.bot.web.visiting import HOME, chromium, open_site, run_path
from tests.support.bench import (
    CONFIG,
    FAILING,
    FILES,
    GPU,
    ONE,
    PASSING,
    SUITE,
    TWO,
    open_bench,
    report_of,
)
from tests.support.hub import checked_hub

ODD_LABEL = "<b>a & b</b> #1?"
expect.set_options(timeout=60_000)


# One event loop, so that the tests can share a browser.
pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as started:
        yield started


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    async with await browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield await context.new_page()


@pytest_asyncio.fixture(loop_scope="module")
async def hub(tmp_path):
    async with checked_hub(tmp_path / "hub") as running:
        yield running


@pytest_asyncio.fixture(loop_scope="module")
async def bench(hub, tmp_path):
    async with open_site(hub, tmp_path) as running:
        yield running


async def row(bench, page, number):
    """Return a pull request's verdict, what it waits for and its place, as triage shows them now."""
    await bench.settle()
    await page.goto(bench.url + HOME)
    cells = await page.locator(f"#pull-{number} td").all_inner_texts()
    return [" ".join(cell.split()) for cell in cells[1:]]


async def perform(bench, page, number):
    """Comment the command that triage shows, which must not be refused."""
    command = await page.locator(f"#pull-{number} code").inner_text()
    await bench.say(number, command)
    assert await bench.replies(number) == []


async def sign_in(page, login="maintainer"):
    await page.locator("header").get_by_role("link", name="Sign in").click()
    await page.get_by_role("button", name=login).click()
    await expect(page.locator("#account")).to_contain_text(login)


async def test_triage_shows_failures_so_far_and_filters_by_label(hub, tmp_path, page):
    async with open_site(hub, tmp_path, FILES | {CONFIG: SUITE.replace("cpu", "cpu, gpu")}) as bench:
        cpu, first, second = await bench.wire(), await bench.pull(), await bench.pull()
        assert await row(bench, page, second) == [
            "Queued",
            "A runner with device gpu",
            "2 for cpu, 2 for gpu",
        ]

        lease = await cpu.lease()
        await cpu.send(lease, FAILING)
        assert (await row(bench, page, first))[0].startswith("So far, 1 ")
        await cpu.send(lease, AnyReport(compared=True, base_planned=FAILING.planned), Ending.DONE)
        assert await row(bench, page, first) == [
            "So far, 1 test failed on cpu",
            "A fix. Its other tests wait for a runner with device gpu",
            "1 for gpu",
        ]
        await expect(page.locator(f"#pull-{first} .mark")).to_have_css("color", "rgb(192, 35, 46)")

        await bench.maintainer.label(first, "bug", ODD_LABEL)
        await bench.maintainer.label(second, "bug", "urgency_blocker")
        await bench.wire(GPU)
        await bench.settle()
        assert (await row(bench, page, second))[2] == "1 for cpu, 1 for gpu"
        titles, labels = page.locator("tbody th > a"), page.get_by_role("navigation", name="Filter by label")
        await expect(titles).to_have_text(["#2 Change", "#1 Change"])
        await expect(page.locator(f"#pull-{first} .labels a")).to_have_text(sorted(await bench.labels(first)))
        await labels.get_by_text("bug").click()
        await labels.get_by_text(ODD_LABEL).click()
        await expect(titles).to_have_text(["#1 Change"])
        await expect(page.locator(f"#pull-{first}")).to_contain_text("2 for gpu")
        await labels.get_by_text(ODD_LABEL).click()
        await expect(titles).to_have_count(2)
        await page.goto(f"{bench.url}{HOME}?label=BUG&label=nothing")
        await expect(page.locator("main")).to_contain_text("No open pull request has all of these labels")
        await labels.get_by_text("nothing").click()
        await expect(titles).to_have_count(2)


@pytest.mark.slow
async def test_the_command_that_triage_names_moves_the_pull_request_on(bench, page):
    wire, outsider = await bench.wire(), bench.project.outsider
    await outsider.fork()
    number = await bench.pull(by=outsider)
    approval = f"/ok-to-test {await outsider.head_sha(number)}"

    async def follow(waits_for):
        assert (await row(bench, page, number))[1] == waits_for
        advice, unapproved = await bench.comment(number), approval in waits_for
        assert (approval in advice, "needs-ok-to-test" in await bench.labels(number)) == (unapproved,) * 2
        if unapproved:
            check = bench.project.repo.check_runs[(await bench.check(number)).id]
            assert ("/retest" in advice, check.actions) == (False, ())
        run = await page.request.get(bench.url + await run_path(bench, number))
        assert (approval in await run.text()) == unapproved
        await perform(bench, page, number)

    await follow(f"Approval: {approval}")
    await bench.say(number, "/cancel", by=outsider)
    await follow("Another run: /retest")
    await wire.send(await wire.lease(), FAILING)
    await page.goto(bench.url + await run_path(bench, number))
    await bench.say(number, "/cancel")
    await page.get_by_role("link", name=ONE).click()
    await expect(page.locator("dd").last).to_have_text(approval)
    await follow(f"Approval again: {approval}")
    assert await row(bench, page, number) == ["Queued", "A free runner", "1 for cpu"]
    lease = await wire.lease()
    assert await row(bench, page, number) == ["Testing", "Its tests to finish", ""]
    await wire.send(lease, FAILING, Ending.DONE)
    await follow("A fix, or /retest failed")
    await wire.work(report_of({ONE: "passed"}))
    assert (await row(bench, page, number))[1] == "Nothing"
    assert (await bench.verdict(number)).conclusion == "success"

    number = await bench.pull()
    await wire.work(AnyReport(problems=[Problem(summary="the build failed")]))
    await follow("A fix, or /retest failed")
    unable = report_of({ONE: "failed", TWO: "passed"}, "ModuleNotFoundError: numpy")
    await wire.work(unable.model_copy(update={"base_results": unable.results[:1]}))
    await follow("A fix to the runner's environment, then /retest")
    base = (*PASSING.planned, ListedTest(id="tests/test_b.py::test_one", path="tests/test_b.py"))
    await wire.work(PASSING.model_copy(update={"compared": True, "base_planned": base}))
    await follow("Its lost tests back, or /override REASON")
    assert (await bench.verdict(number)).conclusion == "success"

    number = await bench.pull({CONFIG: SUITE.replace("cpu", "cpu, gpu")})
    await wire.work()
    bench.skip(7 * 24 * 3600)
    await bench.verdict(number)
    gpu = await bench.wire(GPU)
    await wire.hello()
    await follow("A runner that can take its jobs, then /retest")
    await wire.work()
    await gpu.work()
    assert (await bench.verdict(number)).conclusion == "success"

    mistaken, draft = await bench.pull({CONFIG: "suites: 3\n"}), await bench.pull(draft=True)
    assert (await row(bench, page, mistaken))[:2] == ["The config has a mistake", "A fix"]
    assert (await row(bench, page, draft))[1] == "Being marked ready for review"

    await bench.maintainer.push("main", {CONFIG: "suites: 3\n"})
    number, built = await bench.pull(), SUITE.replace("[cpu]", "[cpu], build: make, build_on: linux")
    assert (await row(bench, page, number))[1] == "A fix to the base branch's config, then /retest"
    await bench.maintainer.push("main", {CONFIG: built})
    await perform(bench, page, number)
    assert (await row(bench, page, number))[:2] == ["Queued", "A runner that matches build_on: linux"]
    await page.set_viewport_size({"width": 360, "height": 900})
    assert await page.evaluate("document.documentElement.scrollWidth") == 360


async def test_identical_cards_are_told_apart_and_a_sick_one_goes_offline_with_its_runner(bench, page):
    wire = await bench.wire(GPU.model_copy(update={"id": "gpu0"}))

    async def announce(capabilities):
        devices = [
            DeviceStatus(device=GPU.model_copy(update={"id": name}), sickness=sickness)
            for name, sickness in (("gpu0", None), ("gpu1", "the fan stopped"))
        ]
        await wire.post("/hello", Hello(devices=devices, sandboxed=True, capabilities=capabilities))

    async def assert_states(*states):
        await page.reload()
        await expect(page.locator("tbody .mark")).to_have_text(list(states))
        async with bench.database.read() as tx:
            (listed,) = await read_roster(tx)
        assert tuple(device.state for device in listed.devices) == states
        metrics = await (await page.request.get(f"{bench.url}/metrics")).text()
        assert float(re.search(r'state="sick"} (\S+)', metrics)[1]) == states.count("sick")

    await announce(CAPABILITIES)
    await page.goto(f"{bench.url}{HOME}/runners")
    await sign_in(page)
    await expect(page.locator("tbody .id")).to_have_text(["gpu0", "gpu1"])
    await assert_states("online", "sick")
    bench.skip(ONLINE_SECONDS)
    await assert_states("offline", "offline")
    await expect(page.locator("tbody tr").last).to_contain_text("was sick: the fan stopped")

    await announce(wire.capabilities)  # The first release's runner says only once that a device is sick.
    bench.skip(ONLINE_SECONDS)
    await wire.poll()
    await assert_states("online", "sick")
    bench.skip(ONLINE_SECONDS)
    await assert_states("offline", "offline")


async def test_a_wrong_address_says_what_is_missing_and_leads_on(bench, page):
    run = await run_path(bench, await bench.pull())
    await page.goto(bench.url)
    await sign_in(page)
    for path, words in {
        "/nothing": "There is no page at this address",
        "/static/nothing.js": "There is no page at this address",
        "/repos/acme": "There is no page at this address",
        "/repos/acme/nothing/runs/1": "no such repository, or it is private and maintainer cannot read it",
        f"{HOME}/nothing": "This repository has no page at this address",
        f"{run}/tests/0": "The run has no such test or file",
        f"{run}/a/b": "The run has no such test or file",
        f"{HOME}/runs/x": "no run with that number",
        f"{run}{'9' * 30}": "no run with that number",
        f"{run}9": "no run with that number",
    }.items():
        assert (await page.goto(bench.url + path)).status == 404
        shown = await page.locator("main").inner_text()
        assert (words in shown, "Sign in" in shown) == (True, False), path
    await page.get_by_role("link", name="Open pull requests").click()
    await expect(page.locator("tbody th > a")).to_have_text("#1 Change")

    await page.goto(f"{bench.url}{HOME}/?label=testing")
    assert page.url == f"{bench.url}{HOME}?label=testing"
    refused = await page.goto(f"{bench.url}/auth/sign-out")
    assert (refused.status, refused.headers["allow"], await page.title()) == (
        405,
        "POST",
        "Not a page · kernelgate",
    )
    for_programs = await page.request.get(f"{bench.url}/api/v1/nothing")
    assert (for_programs.status, "html" in for_programs.headers["content-type"]) == (404, False)


async def test_a_session_ends_on_every_replica_and_the_page_says_so(hub, tmp_path, page, monkeypatch):
    shared = f"sqlite:///{tmp_path}/bot.db"
    monkeypatch.setattr(access, "RECHECK_SECONDS", 0.01)
    async with (
        open_site(hub, tmp_path, private=True) as bench,
        open_bench(hub, tmp_path / "replica", project=bench.project, database_url=shared) as replica,
    ):

        async def assert_ended():
            await page.goto(bench.url + HOME)
            await expect(page.locator("main")).to_contain_text("Your session has ended")
            await sign_in(page)
            await expect(page.locator("h1")).to_have_text("Open pull requests")

        await page.goto(bench.url + HOME)
        await expect(page.locator("main")).to_contain_text("you are not signed in")
        await sign_in(page)
        copied = await page.context.cookies()
        assert (await page.goto(replica.url + HOME)).status == 200
        await page.get_by_role("button", name="Sign out").click()
        await expect(page.locator("#account")).not_to_contain_text("maintainer")
        await page.context.add_cookies(copied)
        assert (await page.goto(replica.url + HOME)).status == 404
        await assert_ended()

        hub.expire_tokens()
        await assert_ended()

        (cookie,) = await page.context.cookies()
        assert cookie["expires"] > bench.bot.services.now() + 2 * Visitor.seconds
        with monkeypatch.context() as patched:
            patched.setattr(Visitor, "seconds", -1)
            await page.goto(bench.url + HOME)
        await expect(page.locator("h1")).to_have_text("Sign in again")
