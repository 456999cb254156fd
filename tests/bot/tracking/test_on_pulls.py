from kernelgate.model.results import ListedTest
from tests.bot.tracking.scenes import OFF, UNSCHEDULED, disabled, names, probe, push, queued_probes
from tests.bot.web.visiting import HOME, guest
from tests.support.bench import CONFIG, SUITE, report_of


async def test_a_pull_request_that_fixes_an_issue_has_its_tests_probed_outside_the_verdict(bench):
    wire, issue = await bench.wire(), await bench.maintainer.open_issue("Wrong")
    await push(bench, {**UNSCHEDULED, OFF: disabled(test_nan=f"#{issue}", test_other=None)})

    number = await bench.pull(body=f"Fixes #{issue}")

    assert "**Still disabled by an issue that this fixes**\n- `test_nan`" in await bench.comment(number)
    await wire.work()
    assert (await bench.verdict(number)).conclusion == "success"
    assert "waiting for an idle device" in await bench.comment(number)
    lease = await probe(bench, wire, "fails")
    assert (lease.source.head, names(lease)) == (await bench.maintainer.head_sha(number), ["test_nan"])
    assert (
        "`tests/test_off.py:4`: fails on `cpu with pocl 3.0` (0 of 10 runs passed)\n"
        in await bench.comment(number)
    )
    assert (await bench.verdict(number)).conclusion == "success"
    assert await queued_probes(bench) == []


async def test_an_outsiders_commit_is_probed_only_once_approved_and_only_in_a_sandbox(bench):
    issue, outsider = await bench.maintainer.open_issue("Wrong"), bench.project.outsider
    await push(bench, {**UNSCHEDULED, OFF: disabled(test_nan=f"#{issue}")})
    await outsider.fork()
    number = await bench.pull(body=f"Fixes #{issue}", by=outsider)
    await bench.say(number, "/probe", by=outsider)
    await bench.say(number, "/probe")
    assert "test_nan" in await bench.comment(number)
    assert await queued_probes(bench) == []
    first, second = await bench.replies(number)
    assert "needs write access" in first
    assert "needs approval first" in second

    await bench.say(number, f"/ok-to-test {await outsider.head_sha(number)}")

    assert [(names(job), job.trusted) for job in await queued_probes(bench)] == [(["test_nan"], False)]


async def test_probe_runs_the_disabled_tests_that_a_glob_names(bench):
    wire = await bench.wire()
    await push(bench, {**UNSCHEDULED, OFF: disabled(test_nan=None, test_inf=None)})
    number = await bench.pull({"README.md": "Words\n"})

    await bench.say(number, "/probe test=*nothing*")
    assert "No disabled test matches `*nothing*`" in (await bench.replies(number))[0]
    for _ in range(2):
        await bench.say(number, "/probe test=*nan")
    assert names(await probe(bench, wire)) == ["test_nan"]
    assert "passes on `cpu with pocl 3.0` (10 of 10 runs passed)" in await bench.comment(number)

    await bench.say(number, "/probe")
    assert names(await probe(bench, wire, "flaky")) == ["test_nan", "test_inf"]
    assert "passes on" not in await bench.comment(number)
    assert (await bench.verdict(number)).conclusion == "success"


async def test_a_cleared_blocker_is_flagged_in_touched_files_until_it_is_reopened(bench):
    issue = await bench.maintainer.open_issue("Wrong")
    source = disabled(test_nan=f"#{issue}", test_later="2999-01-01")
    await push(bench, {OFF: source, "tests/test_far.py": disabled(test_far=f"#{issue}")})
    number = await bench.pull({OFF: source + "# Touched\n"})
    assert "has cleared" not in await bench.comment(number)

    await bench.maintainer.close(issue)

    flagged = (await bench.comment(number)).partition("blocker has cleared**\n")[2].partition("\n\n")[0]
    assert (
        flagged == "- `test_nan` at `tests/test_off.py:4`, blocked by `acme/kernels#1`: closed as completed"
    )
    await bench.maintainer.reopen(issue)
    assert "has cleared" not in await bench.comment(number)


async def test_require_blocker_judges_only_new_disables(bench):
    wire = await bench.wire()
    for policy, conclusion, levels in (
        ("off", "success", []),
        ("warn", "success", ["warning"]),
        ("fail", "failure", ["failure"]),
    ):
        config = SUITE + f"disabled: {{probe_budget_minutes: 0, require_blocker: '{policy}'}}\n"
        await push(
            bench, {CONFIG: config, OFF: disabled(test_old=None, test_back=None) + "def test_new(): pass\n"}
        )
        number = await bench.pull({OFF: disabled(test_old=None, test_new=None) + "def test_back(): pass\n"})
        statuses = {"test_old": "disabled", "test_new": "disabled", "test_back": "passed"}
        before = [
            ListedTest(id=f"{OFF}::{name}", path=OFF, off=None if name == "test_new" else "disabled")
            for name in statuses
        ]
        head = {f"{OFF}::{name}": status for name, status in statuses.items()}
        await wire.work(report_of(head, compared=True, base_planned=before))

        check, comment = await bench.verdict(number), await bench.comment(number)
        annotations = await bench.maintainer.request("GET", f"/check-runs/{check.id}/annotations")
        assert check.conclusion == conclusion, comment
        assert [(it["annotation_level"], it["start_line"]) for it in annotations] == [
            (each, 9) for each in levels
        ]
        assert all("until=" in it["message"] for it in annotations)
        triage = await (await guest(bench)).get(HOME)
        assert ("A blocker for each test that it disables" in triage.text) == (policy == "fail")
        assert "**Disables**\n- `test_new`" in comment
        assert "**Re-enables**\n- `test_back`" in comment


async def test_fixing_an_issue_also_concerns_the_tests_that_name_its_duplicate(bench):
    original, duplicate = [await bench.maintainer.open_issue("Wrong") for _ in range(2)]
    bench.hub.mark_duplicate(bench.project.repo, duplicate, bench.project.repo, original)
    await push(bench, {**UNSCHEDULED, OFF: disabled(test_nan=f"#{duplicate}")})

    number = await bench.pull(body=f"Fixes #{original}")

    assert "**Still disabled by an issue that this fixes**\n- `test_nan`" in await bench.comment(number)
