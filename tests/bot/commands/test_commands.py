import asyncio

import pytest

from kernelgate.model.protocol import Ending
from kernelgate_bot.commands.registry import COMMANDS
from tests.support.bench import CONFIG, FAILING, FILES, GPU, ONE, PASSING, SUITE, TWO, open_bench, report_of


async def finished(bench, report):
    wire = await bench.wire()
    number = await bench.pull(branch="work")
    await wire.work(report)
    await bench.settle()
    return wire, number


async def test_retest_on_a_gpu_waits_for_one_and_never_takes_the_cpu(bench):
    cpu, number = await finished(bench, PASSING)

    assert (await bench.say(number, "/retest device=gpu")).reactions == ("+1",)

    assert (await bench.check(number)).status == "in_progress"
    assert "No runner with a healthy `gpu` device is online. The job waits until 20" in await bench.comment(
        number
    )
    assert await cpu.poll() is None
    await (await bench.wire(GPU)).work()
    assert (await bench.check(number)).title == "2 tests passed across 2 devices"
    assert "| `gpu` `Scripted GPU` | `acme 1.2` | ✅ 2 passed |" in await bench.comment(number)


async def test_a_general_retest_lets_go_of_a_device_that_never_came(bench):
    cpu, number = await finished(bench, PASSING)
    await bench.say(number, "/retest device=gpu")
    await bench.say(number, "/retest failed")
    assert (await bench.check(number)).title == "Waiting for a runner with device gpu"

    await bench.say(number, "/retest")
    await cpu.work()

    assert (await bench.check(number)).title == "2 tests passed"


@pytest.mark.parametrize("listed", ["[cpu]", "[cpu, gpu]"], ids=["asked for", "optional"])
async def test_retests_do_not_shed_a_device_on_which_the_commit_failed(hub, tmp_path, listed):
    config = SUITE.replace("[cpu]", listed) + "devices:\n  gpu: {match: gpu, required: false}\n"
    async with open_bench(hub, tmp_path, FILES | {CONFIG: config}) as bench:
        gpu = await bench.wire(GPU)
        cpu, number = await finished(bench, PASSING)
        if "gpu" not in listed:
            await bench.say(number, "/retest device=gpu")
        await gpu.work(FAILING)
        await gpu.hello(sickness="fell off the bus")

        await bench.say(number, "/retest")
        await bench.say(number, "/retest")
        await cpu.work()

        assert (await bench.check(number)).title == "Waiting for a runner with device gpu"
        await gpu.work()
        title = "2 tests passed across 2 devices, 1 failure cleared by a retest"
        assert (await bench.check(number)).title == title


async def test_a_general_retest_keeps_a_device_that_is_busy_or_was_cancelled(bench):
    cpu, number = await finished(bench, PASSING)
    gpu = await bench.wire(GPU)
    await bench.say(number, "/retest device=gpu")

    await bench.say(number, "/retest")
    await cpu.work()
    assert (await bench.check(number)).status == "in_progress"

    await gpu.lease()
    await bench.say(number, "/cancel")
    await bench.say(number, "/retest")
    await cpu.work()
    assert (await bench.check(number)).status == "in_progress"
    await gpu.work()
    assert (await bench.check(number)).title == "2 tests passed across 2 devices"


async def test_a_runners_feature_names_a_device(bench):
    _, number = await finished(bench, PASSING)
    gpu = await bench.wire(GPU)

    await bench.say(number, "/retest device=ACME repeat=5")

    spec = (await gpu.lease()).spec
    assert (spec.cell.device, spec.repeat) == ("acme", 5)


async def test_a_partial_retest_leaves_the_rest_of_a_red_check_red(bench):
    wire, number = await finished(bench, report_of({ONE: "failed", TWO: "failed"}))

    await bench.say(number, "/retest test=*_one")
    assert (await wire.work(report_of({ONE: "passed"}))).spec.only_globs == ("*_one",)
    assert (await bench.check(number)).title == "1 of 2 tests failed"

    await bench.say(number, "/retest failed")
    # It was never run alone, so it may need the test before it in order to fail.
    assert set((await wire.work(PASSING)).spec.only) == {ONE, TWO}
    assert (await bench.check(number)).conclusion == "success"


async def test_a_wrong_command_changes_nothing_and_gets_one_reply_with_the_valid_values(bench):
    _, number = await finished(bench, PASSING)
    before = await bench.check(number)
    wrong = {
        "/retest device=@tpu": "`@tpu` is not a valid device. Valid: `any`, `cpu`, `gpu`, `pocl`.",
        "/retest suite=nope": "Valid: `unit`.",
        "/retest repeat=0": "from 1 to 100",
        "/retest failed": "Nothing has failed.",
        "/retest test=zzz": "No test matches `zzz`.",
        "/urgency asap": "Valid: `low`, `normal`, `high`, `blocker`.",
        "/cancel": "Nothing is queued or running.",
        "/override fine": "The check passes already.",
    }

    assert (await bench.say(number, "\n".join(wrong))).reactions == ()

    (reply,) = await bench.replies(number)
    assert [text for text in wrong.values() if text not in reply] == []
    assert await bench.check(number) == before


async def test_edits_and_people_without_access_trigger_nothing(bench):
    _, number = await finished(bench, FAILING)
    before = await bench.check(number)
    note = await bench.say(number, "Hm")

    await bench.maintainer.request("PATCH", f"/issues/comments/{note.id}", {"body": "/retest"})
    await bench.say(number, "/retest", by=bench.project.person("triager", "triage"))
    await bench.say(number, "/override why not", by=bench.project.person("writer", "write"))

    assert await bench.check(number) == before
    first, second = await bench.replies(number)
    assert "needs write access" in first
    assert "needs maintain or admin role" in second


async def test_cancel_stops_the_job_and_the_check_is_not_green(bench):
    wire = await bench.wire()
    number = await bench.pull()
    lease = await wire.lease()

    await bench.say(number, "/cancel")

    assert await wire.send(lease, PASSING, Ending.DONE) == 410
    assert (await bench.check(number)).conclusion == "cancelled"
    await bench.say(number, "/override skip them")
    assert "cannot stand in for tests that have not run" in (await bench.replies(number))[0]


async def test_an_override_records_who_and_why_and_covers_only_what_was_seen(bench):
    wire, number = await finished(bench, FAILING)

    await bench.say(number, "/override driver bug, @vendor knows")

    check = await bench.check(number)
    assert (check.conclusion, check.title) == ("success", "Overridden by maintainer: 1 of 2 tests failed")
    assert "`driver bug, @vendor knows`" in check.summary
    await bench.say(number, "/retest")
    await wire.work(report_of({ONE: "failed", TWO: "failed"}))
    assert (await bench.check(number)).conclusion == "failure"
    assert "It does not cover these results." in await bench.comment(number)
    await bench.maintainer.push("work", bench.edit())
    await wire.work(FAILING)
    assert (await bench.check(number)).conclusion == "failure"


async def test_an_override_that_arrives_late_does_not_cover_a_newer_commit(bench):
    wire, number = await finished(bench, FAILING)
    bench.hub.webhooks.drop("issue_comment.created")
    await bench.maintainer.comment(number, "/override known failure")
    await asyncio.sleep(1)  # GitHub's clock has whole seconds.
    await bench.maintainer.push("work", bench.edit())
    await wire.work(FAILING)
    await bench.settle()

    bench.hub.webhooks.repeat(
        next(
            each
            for each in bench.hub.webhooks.log
            if each.event == "issue_comment" and "/override" in each.payload["comment"]["body"]
        )
    )

    assert (await bench.check(number)).conclusion == "failure"
    assert "came after this comment" in (await bench.replies(number))[0]


async def test_the_checks_buttons_retest(bench):
    wire, number = await finished(bench, FAILING)
    repo, user = bench.project.repo, bench.project.account("maintainer")

    bench.hub.click_action(repo, (await bench.check(number)).id, user, "Retest failed")
    assert (await wire.work(report_of({ONE: "failed"}))).spec.only == (ONE,)
    for whole_suite in (False, True):
        bench.hub.click_rerun(repo, (await bench.check(number)).id, user, whole_suite=whole_suite)
        assert (await wire.work()).spec.only is None
    assert (await bench.check(number)).conclusion == "success"


async def test_help_lists_every_command_and_a_flood_of_commands_is_cut_off(hub, tmp_path):
    async with open_bench(
        hub, tmp_path, FILES | {CONFIG: f"{SUITE}trust: {{commands_per_hour: 1}}\n"}
    ) as bench:
        number = await bench.pull()
        for _ in range(3):
            await bench.say(number, "/help", by=bench.project.outsider)

        listing, warning = await bench.replies(number)
        assert all(f"`/{name}" in listing for name in COMMANDS)
        assert "further ones are ignored" in warning
        assert (await bench.say(number, "/retest")).reactions == ("+1",)
