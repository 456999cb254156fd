import csv
import json
import re
from html import unescape

from junitparser import JUnitXml

from kernelgate.model.protocol import Ending
from kernelgate.model.results import AnyReport, ListedTest, Problem, Result, Status
from tests.bot.tracking.scenes import OFF, UNSCHEDULED, disabled, probe, push
from tests.bot.web.visiting import HOME, fill_run, guest, run_path
from tests.support.bench import CONFIG, FAILING, ONE, TWO, report_of


def listed(reply):
    return [unescape(each) for each in re.findall(r'<a class="id"[^>]*>([^<]*)', reply.body)]


def cases(reply):
    suites = JUnitXml.fromstring(reply.body.encode())
    return {case.name: [type(each).__name__ for each in case.result] for suite in suites for case in suite}


async def test_a_large_run_is_paged_with_its_failures_first_and_filters_over_all_pages(bench):
    run, visitor = await fill_run(bench, 250), await guest(bench)

    pages = [listed(await visitor.get(f"{run}?page={number}")) for number in ("x", "2", "9" * 5000)]

    assert [len(page) for page in pages] == [100, 100, 50]
    assert len({test for page in pages for test in page}) == 250
    assert [test.rpartition("-")[2] for test in pages[0][:3]] == ["99]", "199]", "0]"]
    assert listed(await visitor.get(f"{run}?show=failing")) == pages[0][:2]
    assert listed(await visitor.get(f"{run}?q=+KERNEL_4++-249]")) == pages[2][-1:]
    assert "No test matches the filter" in (await visitor.get(f"{run}?device=gpu")).text
    for wrong in (f"{run}/tests/0", f"{run}/other.xml", f"{run}9", f"{run}{'9' * 30}"):
        assert (await visitor.get(wrong)).status == 404


async def test_downloads_show_as_passed_only_what_passed(bench):
    wire, number, visitor = await bench.wire(), await bench.pull(), await guest(bench)
    run = await run_path(bench, number)
    assert cases(await visitor.get(f"{run}/junit.xml")) == {"verdict": ["Error"]}
    assert json.loads((await visitor.get(f"{run}/results.json")).body)["verdict"] == "incomplete"

    report = report_of({each.value: each for each in Status}, "\0\x1b[31m]]></failure>\uffff&")
    base = (ListedTest(id="passed"), ListedTest(id="tests/test_b.py::test_one", path="tests/test_b.py"))
    await wire.work(report.model_copy(update={"compared": True, "base_planned": base}))

    junit = await visitor.get(f"{run}/junit.xml")
    assert cases(junit) == {
        "passed": [],
        **{name: ["Failure"] for name in ("failed", "crashed", "timed_out", "unexpected_pass", base[1].id)},
        **{name: ["Skipped"] for name in ("skipped", "disabled", "expected_failure")},
        **{name: ["Error"] for name in ("not_run", "verdict")},
    }
    assert 'tests="11" failures="5" errors="2" skipped="3"' in junit.body
    data = json.loads((await visitor.get(f"{run}/results.json")).body)
    assert (data["verdict"], data["lost"]) == ("fail", [base[1].id])
    assert [each["status"] for each in data["results"]] == list(Status)
    lost = await visitor.get(f"{run}?show=lost")
    assert listed(lost) == [base[1].id]
    assert "no longer listed" in (await visitor.get(re.search(rf"{run}/tests/\w+", lost.body)[0])).text

    broken = await run_path(bench, await bench.pull({CONFIG: "suites: 3\n"}))
    assert "The config has a mistake" in (await visitor.get(broken)).text
    assert json.loads((await visitor.get(f"{broken}/results.json")).body)["verdict"] == "fail"


async def test_a_run_shows_its_override_its_successor_and_a_failed_build(bench):
    wire, visitor, number = await bench.wire(), await guest(bench), await bench.pull(branch="work")
    await wire.work(FAILING)
    old = await run_path(bench, number)
    assert "1 of 2 tests failed" in (await visitor.get(old)).text

    await bench.say(number, "/override 1 < 2 & known")
    assert "Override by maintainer: 1 < 2 & known" in (await visitor.get(old)).text

    await bench.maintainer.push("work", bench.edit())
    await bench.settle()
    await wire.work(AnyReport(problems=[Problem(summary="the build failed", log="a.c:1: <error>")]))
    new = await run_path(bench, number)
    assert f'<a href="{new}">See the latest run' in (await visitor.get(old)).body
    assert "unit on cpu: the build failed a.c:1: <error>" in (await visitor.get(new)).text
    assert cases(await visitor.get(f"{new}/junit.xml"))["the build failed"] == ["Error"]


async def test_disabled_tests_are_grouped_by_blocker_beside_the_flaky_ones_and_export_as_text(bench):
    wire, visitor = await bench.wire(), await guest(bench)
    issue = await bench.maintainer.open_issue("<b>Wrong</b> sum")
    source = disabled(test_a=f"#{issue}", test_b=None).replace("broken", "=1+1")
    await push(bench, {OFF: source})
    lease = await wire.lease()
    probing = re.search(
        rf"{HOME}/runs/\d+", (await (await guest(bench, "maintainer")).get(f"{HOME}/runners")).body
    )
    await wire.send(lease, ending=Ending.GAVE_BACK)
    await probe(bench, wire, test_a="fails")
    await push(bench, UNSCHEDULED)
    await bench.pull()
    await wire.work(FAILING.model_copy(update={"reruns": (Result(id=ONE, status="passed"),)}))

    page = await visitor.get(f"{HOME}/disabled")

    assert re.search(
        "Passing when probed .* test_b .*#1 <b>Wrong</b> sum open .* test_a .* waiting .* fails cpu with",
        page.text,
    )
    assert re.search(r'aria-label="Disabled tests over time: 0 on [\d-]+, 2 now"', page.body)
    assert f"cpu {ONE} flaky in 1 of its last 1 run" in page.text
    assert TWO not in page.text
    export = (await visitor.get(f"{HOME}/disabled.csv")).body.removeprefix("\ufeff")
    assert [
        (r["blocker"], r["test"], r["reason"], r["last_probe"]) for r in csv.DictReader(export.splitlines())
    ] == [
        ("acme/kernels#1", "test_a", "'=1+1", "fails"),
        ("", "test_b", "'=1+1", "passes"),
    ]
    probes = await visitor.get(probing[0])
    assert "test_a fails on cpu" in probes.text
    assert "success" not in probes.body
