# ruff: noqa: F811
"""Tests that the default branch's runs see off, in the tracking issue and on the dashboard."""

import pytest
from playwright.async_api import expect

from kernelgate.model import protocol
from kernelgate.model.protocol import Ending
from kernelgate.model.results import AnyReport, ListedTest, Result
from tests.bot.tracking.scenes import (
    OFF,
    OFFERING,
    disabled,
    names,
    own,
    probe,
    probed,
    push,
    queued_probes,
    section,
)
from tests.bot.tracking.test_offers import writer  # noqa: F401
from tests.bot.web.visiting import HOME, chromium, guest
from tests.support.bench import CONFIG, GPU, ONE, TWO, WATCHED_SUITE
from tests.support.hub import eventually

WATCHED = WATCHED_SUITE.replace("[cpu]", "[cpu, gpu]") + "branches: {}\ndisabled: {probe_budget_minutes: 0}\n"
NOWHERE = "Running on no device"
WIDE, MARKED = "tests/test_b.py::test_one", f"{OFF}::test_marked"
GUARDED = 'import pytest\n@pytest.mark.skipif(not has_fp64(), reason="needs fp64")\ndef test_one(): pass\n'


def report(skipped, passed=()):
    results = [Result(id=test, status="skipped", message=reason) for test, reason in skipped.items()]
    results += [Result(id=test, status="passed") for test in passed]
    planned = [ListedTest(id=each.id, path=each.id.partition("::")[0], line=1) for each in results]
    return AnyReport(planned=planned, results=results)


async def test_a_test_that_a_hook_skips_is_tracked_flagged_and_probed_until_it_runs_again(bench):
    older = tuple(set(protocol.CAPABILITIES) - {"overrides"})
    cpu, gpu = await bench.wire(capabilities=protocol.CAPABILITIES), await bench.wire(GPU, capabilities=older)
    number = await bench.maintainer.open_issue("Hangs")
    await push(bench, {CONFIG: WATCHED, OFF: disabled(test_marked=None), "tests/test_b.py": GUARDED})
    assert "rests on markers alone" in (await own(bench))[0].body
    everywhere = {WIDE: "needs fp64", MARKED: "broken"}

    await cpu.work(report({**everywhere, ONE: f"hangs, see #{number}"}, [TWO]))
    assert await section(bench, NOWHERE) == "", "the GPU has not reported"
    await gpu.work(report(everywhere, [ONE, TWO]))

    (issue,) = await own(bench)
    assert issue.body.startswith("**2 tests run on no device.**\n2 tests are disabled on `main`.\n\n")
    assert issue.body.count("test_marked") == 1
    assert "skipped on cpu, gpu (`needs fp64`)" in await section(bench, NOWHERE)
    assert f"`{ONE}` at `tests/test_a.py:1`, with no marker, skipped on cpu (" in await section(
        bench, "Waiting"
    )

    await bench.maintainer.close(number)

    assert ONE in (await bench.bot_comments(number))[0].body
    assert "not probed" in await section(bench, "Blocker cleared")
    assert await gpu.poll() is None, "that runner cannot override a skip"
    gpu.capabilities = protocol.CAPABILITIES
    await gpu.hello()
    assert [names(await probe(bench, wire)) for wire in (cpu, gpu)] == [[ONE], [ONE]]
    ready = await section(bench, "Ready to re-enable")
    assert ONE in ready
    assert "Patch" not in ready

    await push(bench, {OFF: "def test_marked(): pass\n"})
    assert "test_marked" not in (await own(bench))[0].body, "a removed marker leaves no unmarked test behind"
    for wire in (cpu, gpu):
        await wire.work(report({}, [ONE, MARKED]))
    await bench.settle()
    page = await (await guest(bench)).get(f"{HOME}/disabled")
    assert "1 test runs on no device. 0 tests are disabled" in page.text
    assert ONE not in page.text + (await own(bench))[0].body


HOOKS = """\
import pytest

KNOWN = dict(zip(["test_one"], ["hangs, see #1"]))

def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name == "test_a.py" and (why := KNOWN.get(item.name)):
            item.add_marker(getattr(pytest.mark, "sk" + "ip")(reason=why))

def pytest_runtest_setup(item):
    if item.name == "test_two":
        pytest.skip("crashes, see #2")
"""
HOOKED = {
    CONFIG: WATCHED_SUITE + "branches: {}\ndisabled: {probe_budget_minutes: 0, probe_runs: 1}\n",
    "tests/conftest.py": HOOKS,
    "tests/test_a.py": "def test_one(): assert 1 < 2\ndef test_two(): assert 1 == 2\n",
}


async def test_a_real_runner_overrides_a_hook_when_its_blocker_closes_and_on_command(bench):
    blocker = await bench.maintainer.open_issue("Hangs")
    await push(bench, HOOKED)
    await bench.runner()

    async def listed_under(title):
        return await own(bench) and ONE in await section(bench, title)

    await eventually(lambda: listed_under(NOWHERE), timeout=120)
    await bench.maintainer.close(blocker)
    await eventually(lambda: listed_under("Ready to re-enable"), timeout=120)
    number = await bench.pull({"README.md": "Words\n"})
    await bench.say(number, "/probe")

    async def answered():
        comment = await bench.comment(number)
        return "waiting for an idle device" not in comment and comment

    comment = await eventually(answered, timeout=120)
    assert f"`{ONE}` at `tests/test_a.py:1`: passes on" in comment
    assert "`pytest_runtest_setup` at `tests/conftest.py:12`: fails on" in comment


async def test_a_pull_request_reaches_the_tests_of_a_hook_by_name_or_by_blocker(bench):
    wire = await bench.wire(capabilities=protocol.CAPABILITIES)
    assert [await bench.maintainer.open_issue("Hangs") for _ in range(2)] == [1, 2]
    await push(bench, HOOKED)
    await wire.work(report({ONE: "hangs, see #1", TWO: "crashes, see #2"}, [WIDE]))
    await bench.settle()
    number = await bench.pull({"README.md": "Words\n"})
    for name in ("test_one", "test_two"):
        await bench.say(number, f"/probe test={name}")
    await bench.pull({"README.md": "Other words\n"}, body="Fixes #2")

    jobs = await queued_probes(bench)
    assert all("overrides" in job.spec.requires for job in jobs), "a released runner cannot read them"
    asked = [[(each.test, each.seen) for each in job.spec.probes] for job in jobs]
    assert sorted(asked) == [[("pytest_runtest_setup", (TWO,))]] * 2 + [[(ONE, ())]]


async def test_a_long_list_is_folded_and_a_device_that_is_absent_leaves_no_test_dark(bench):
    wire = await bench.wire(capabilities=protocol.CAPABILITIES)
    await push(bench, {CONFIG: WATCHED + "devices: {gpu: {match: gpu, required: false, wait_minutes: 1}}\n"})

    await wire.work(report({f"{ONE}[{n}]": "crashes" for n in range(400)}, [TWO]))
    await bench.settle()
    bench.skip(90)

    (issue,) = await own(bench)
    assert "cannot show which tests run on no device: unit on gpu did not report" in issue.body
    assert (
        "### No blocker (400)\n\n- 400 tests in `tests/test_a.py`, with no marker: `crashes`\n" in issue.body
    )
    visitor = await guest(bench)
    pages = [await visitor.get(f"{HOME}/disabled{query}") for query in ("", "?all", "?all=&page=2")]
    assert [page.text.count(f"{ONE}[") for page in pages] == [10, 300, 100]
    assert all("No blocker 400 tests" in page.text for page in pages)


@pytest.mark.slow
async def test_the_open_dashboard_and_the_issue_follow_a_probe_its_blocker_and_its_pull_request(writer):
    bench = writer
    wire, number = await bench.wire(), await bench.maintainer.open_issue("Wrong sum")
    other = "tests/test_other.py"
    await push(bench, {**OFFERING, OFF: disabled(test_basic=f"#{number}"), other: disabled(test_basic=None)})

    async with chromium() as browser:
        page = await browser.new_page()
        await page.clock.install()
        await page.goto(f"{bench.url}{HOME}/disabled")

        async def shows(title, *texts):
            """The issue has the test under this title, and so does the page at its next refresh."""
            assert f"{OFF}:4" in await section(bench, title)
            await page.clock.run_for(3000)
            part = page.locator("section", has=page.get_by_role("heading", name=f"{title} 1 test"))
            for text in (f"{OFF}:4", *texts):
                await expect(part).to_contain_text(text, timeout=60_000)

        await shows("Waiting", "Wrong sum open")
        await expect(page.locator("#untracked")).to_contain_text(f"{other}:4")
        await bench.maintainer.close(number)
        await shows("Blocker cleared", "A probe is queued")
        lease = await wire.lease()
        await shows("Blocker cleared", "probing now")
        await bench.maintainer.reopen(number)
        await shows("Waiting", "Wrong sum open", "probing now")

        await wire.send(lease, probed(lease), Ending.DONE)
        (pull,) = await own(bench, pulls=True)
        await shows("Passing when probed", f"#{pull.number} is open")
        await bench.maintainer.close(pull.number)
        await shows("Passing when probed", f"#{pull.number} was declined")
        assert f"declined in #{pull.number}" in await section(bench, "Passing when probed")
