import math

import pytest

from kernelgate.model.protocol import Ending
from kernelgate.model.results import AnyReport, ListedTest, Result
from tests.bot.tracking.scenes import OFF, UNSCHEDULED, disabled, push, queued_probes
from tests.support.bench import (
    ALREADY_FAILING,
    CONFIG,
    CPU,
    FAILING,
    FILES,
    GPU,
    ONE,
    PASSING,
    SUITE,
    open_bench,
)
from tests.support.hub import create_project


async def test_a_real_runner_turns_a_broken_test_red_and_its_fix_green_in_the_same_comment(bench):
    await bench.runner()
    broken = FILES["tests/test_a.py"].replace("pass", "assert 1 + 1 == 3", 1)
    number = await bench.pull({"tests/test_a.py": broken}, branch="work")

    check = await bench.verdict(number)
    (comment,) = await bench.bot_comments(number)
    assert (check.conclusion, check.title) == ("failure", "1 of 2 tests failed")
    assert comment.body.startswith("### ❌ 1 of 2 tests failed\n")
    assert "assert (1 + 1) == 3" in comment.body
    assert "test_b.py" not in comment.body
    assert await bench.labels(number) == ["testing", "urgency_normal"]

    await bench.maintainer.push("work", bench.edit())

    assert (await bench.verdict(number)).conclusion == "success"
    (edited,) = await bench.bot_comments(number)
    assert edited.id == comment.id
    assert edited.body.startswith("### ✅ 2 tests passed\n")


async def test_a_change_that_affects_no_test_passes_with_no_comment(bench):
    number = await bench.pull({"docs/guide.md": "Hello\n"})

    check = await bench.check(number)
    assert (check.conclusion, check.title) == ("success", "No test is affected")
    assert await bench.bot_comments(number) == []
    assert await bench.labels(number) == ["documentation", "urgency_low"]


async def test_a_refused_comment_and_refused_labels_leave_the_check_true(bench):
    bench.hub.faults.fail("POST", r"/issues/\d+/(comments|labels)$", status=403, count=math.inf)
    wire, number = await bench.wire(), await bench.pull()
    await wire.work()

    assert (await bench.verdict(number)).title == "2 tests passed"
    assert await bench.bot_comments(number) == []


async def test_a_push_cancels_the_running_job_and_drops_its_late_result(bench):
    wire = await bench.wire()
    number = await bench.pull(branch="work")
    old = await wire.lease()

    await bench.maintainer.push("work", bench.edit())
    await bench.settle()

    assert await wire.send(old, PASSING, Ending.DONE) == 410
    assert (await bench.maintainer.check(old.source.head)).conclusion == "cancelled"
    assert (await bench.check(number)).status == "in_progress"
    assert (await wire.lease()).source.head == await bench.maintainer.head_sha(number)


@pytest.mark.parametrize("how", ["close", "draft"])
async def test_closing_or_drafting_cancels_and_coming_back_starts_again(bench, how):
    wire, person = await bench.wire(), bench.maintainer
    number = await bench.pull()
    lease = await wire.lease()

    await (person.close(number) if how == "close" else person.set_draft(number, True))
    assert (await bench.check(number)).conclusion == "cancelled"
    assert await wire.send(lease, PASSING, Ending.DONE) == 410

    await (person.reopen(number) if how == "close" else person.set_draft(number, False))
    assert (await bench.check(number)).status == "in_progress"
    await wire.work()
    assert (await bench.check(number)).conclusion == "success"
    assert (await bench.comment(number)).startswith("### ✅")


async def test_a_draft_gets_labels_and_nothing_else(bench):
    number = await bench.pull(draft=True)

    assert await bench.check(number) is None
    assert await bench.bot_comments(number) == []
    assert await bench.labels(number) == ["testing", "urgency_normal"]


async def test_a_config_mistake_fails_the_check_at_its_line(bench):
    number = await bench.pull(
        {CONFIG: "suites:\n  unit:\n    type: pytest\n    root: tests\n    timeuot: 5\n"}
    )

    check = await bench.check(number)
    assert check.conclusion == "failure"
    assert f"`{CONFIG}:5`" in check.summary
    assert "timeout" in check.summary
    (annotation,) = await bench.maintainer.request("GET", f"/check-runs/{check.id}/annotations")
    assert (annotation["path"], annotation["start_line"]) == (CONFIG, 5)


async def test_a_broken_base_config_blocks_everything_but_its_repair(hub, tmp_path):
    async with open_bench(hub, tmp_path, FILES | {CONFIG: "suits: {}\n"}) as bench:
        other, repair = await bench.pull(), await bench.pull({CONFIG: SUITE})

        assert (await bench.check(other)).title == "The base branch's config has a mistake"
        assert (await bench.check(repair)).status == "in_progress"


async def test_a_repository_without_a_config_is_never_green(hub, tmp_path):
    async with open_bench(hub, tmp_path, {"README.md": "Hello\n"}) as bench:
        check = await bench.check(await bench.pull({"kernel.cl": "kernel void k() {}\n"}))

    assert check.conclusion == "action_required"
    assert "kernelgate init" in check.summary


async def test_a_job_that_ends_without_running_its_tests_is_not_green(bench):
    wire = await bench.wire()
    number = await bench.pull()
    await wire.work(AnyReport())

    check = await bench.check(number)
    assert (check.conclusion, check.title) == ("failure", "Incomplete: tests that should have run did not")


async def test_lost_tests_lead_the_comment_and_require_action(bench):
    await bench.runner()
    number = await bench.pull({"tests/conftest.py": "collect_ignore = ['test_b.py']\n"})

    check = await bench.verdict(number)
    assert (check.conclusion, check.title) == ("action_required", "1 test stopped running")
    lines = (await bench.comment(number)).split("\n")
    assert lines[2].startswith("**Lost tests.**")
    assert lines[3].startswith("- `tests/test_b.py::test_one` on `cpu`")
    assert "disables-tests" in await bench.labels(number)


async def test_a_failure_that_the_base_has_too_does_not_block_and_its_fix_is_a_blocker(hub, tmp_path):
    broken = "def test_one(): assert False\ndef test_two(): pass\n"
    async with open_bench(hub, tmp_path, FILES | {"tests/test_a.py": broken}) as bench:
        await bench.runner()
        fix = await bench.pull(bench.edit(), "Fix the first test")
        await bench.verdict(fix)
        bystander = await bench.pull({"tests/test_a.py": f"{broken}# note\n"})

        assert (await bench.verdict(bystander)).title == "1 test passed, 1 already failing on base"
        assert await bench.labels(fix) == ["testing", "urgency_blocker"]
        assert f"**Fixed by this change**\n- `{ONE}`" in await bench.comment(fix)


async def test_a_missing_device_ends_the_wait_at_its_deadline(hub, tmp_path):
    config = SUITE.replace("[cpu]", "[cpu, gpu]") + "devices:\n  gpu: {match: gpu, wait_minutes: 2}\n"
    async with open_bench(hub, tmp_path, FILES | {CONFIG: config}) as bench:
        wire = await bench.wire()
        number = await bench.pull()
        await wire.work()
        assert (await bench.check(number)).status == "in_progress"

        bench.skip(120)

        check = await bench.verdict(number)
        assert (check.conclusion, check.title) == ("timed_out", "Incomplete: no runner with device gpu")


async def test_an_optional_device_is_awaited_while_a_runner_offers_it(hub, tmp_path):
    config = SUITE.replace("[cpu]", "[cpu, gpu]") + "devices:\n  gpu: {match: gpu, required: false}\n"
    async with open_bench(hub, tmp_path, FILES | {CONFIG: config}) as bench:
        cpu = await bench.wire(CPU)
        gpu = await bench.wire(GPU)
        number = await bench.pull()
        await cpu.work()
        assert (await bench.check(number)).status == "in_progress"
        await gpu.work(FAILING)
        assert (await bench.check(number)).conclusion == "failure"


async def test_a_force_push_with_the_same_sources_reuses_the_results(bench):
    wire, edit = await bench.wire(), bench.edit()
    number = await bench.pull(edit, branch="work")
    first = await wire.work()
    await bench.maintainer.push("main", {"NEWS": "The base moves on\n"})

    await bench.maintainer.push("work", edit, "Reworded", force=True)

    assert (await bench.check(number)).conclusion == "success"
    assert f"reused from `{first.source.head[:7]}`" in await bench.comment(number)
    await bench.say(number, "/retest")
    assert (await wire.lease()).source.head != first.source.head


async def test_results_are_not_reused_when_only_the_base_side_differs(bench):
    """The failure was excused by the old base. The new base has the fix, and this change undoes it."""
    wire, edit = await bench.wire(), bench.edit()
    number = await bench.pull(edit, branch="work")
    await wire.work(ALREADY_FAILING)
    assert (await bench.check(number)).conclusion == "success"
    await bench.maintainer.push("main", bench.edit())

    await bench.maintainer.push("work", edit, force=True)

    assert (await bench.check(number)).status == "in_progress"


async def test_a_second_pull_request_cannot_turn_a_shared_commit_green(bench):
    wire, person = await bench.wire(), bench.maintainer
    real = await bench.pull(branch="decoy")
    await wire.work(FAILING)
    await person.push("work", {"notes.txt": "harmless\n"}, base="decoy")
    await person.close(real)
    real = await person.open_pull("work")
    await wire.work(FAILING)
    await bench.settle()

    decoy = await person.open_pull("work", base="decoy")
    check = await bench.check(real)
    assert check.conclusion == "failure"
    assert f"worst of their results: that of #{real}." in check.summary
    await person.close(decoy)
    assert (await bench.check(real)).conclusion == "failure"


async def green_on_a_decoy(bench):
    person = bench.maintainer
    await person.push("decoy", bench.edit())
    await person.push("work", {"notes.txt": "harmless\n"}, base="decoy")
    number = await person.open_pull("work", base="decoy")
    assert (await bench.check(number)).conclusion == "success"
    return number


async def test_changing_the_base_branch_withdraws_a_green_check_before_git_is_read(bench, monkeypatch):
    number, mirrors = await green_on_a_decoy(bench), bench.bot.services.mirrors
    read, meanwhile = mirrors.read, []

    async def look_then_read(*args):
        meanwhile.append((await bench.maintainer.check(number)).status)
        return await read(*args)

    monkeypatch.setattr(mirrors, "read", look_then_read)
    await bench.maintainer.request("PATCH", f"/pulls/{number}", {"base": "main"})

    assert (await bench.check(number)).title == "Waiting for a runner with device cpu"
    assert set(meanwhile) == {"in_progress"}


async def test_changing_a_drafts_base_branch_withdraws_its_green_check(bench):
    number = await green_on_a_decoy(bench)
    await bench.maintainer.set_draft(number, True)

    await bench.maintainer.request("PATCH", f"/pulls/{number}", {"base": "main"})

    assert (await bench.check(number)).conclusion == "cancelled"


async def test_commits_that_are_forced_off_the_base_branch_become_part_of_the_change(bench):
    number = await green_on_a_decoy(bench)

    await bench.maintainer.push("decoy", {"NEWS": "Begun again\n"}, force=True)

    assert (await bench.check(number)).title == "Waiting for a runner with device cpu"


async def test_merging_a_change_that_affects_no_test_leaves_its_comment_true(bench):
    number = await bench.pull(branch="work")
    await bench.maintainer.push("work", {"notes.txt": "harmless\n"}, force=True)
    await bench.settle()

    await bench.maintainer.merge(number)

    assert (await bench.comment(number)).startswith("### ✅ No test is affected")


async def test_one_push_with_eight_jobs_costs_at_most_six_writes(hub, tmp_path):
    variants = ", ".join(f"v{n}: {{}}" for n in range(8))
    files = FILES | {CONFIG: SUITE.replace("]}", f"], variants: {{{variants}}}}}")}
    project = await create_project(hub, files)
    for name in ("testing", "urgency_normal"):
        await project.maintainer.request("POST", "/labels", {"name": name})
    async with open_bench(hub, tmp_path, project=project) as bench:
        wire = await bench.wire()
        number = await bench.pull()
        for _ in range(8):
            await wire.work(FAILING)
            await bench.settle()

        assert (await bench.check(number)).title == "1 of 2 tests failed"
        assert len(project.app_writes()) <= 6


async def test_five_thousand_failures_fit_with_their_count(bench):
    wire = await bench.wire()
    number = await bench.pull()
    tests = [f"tests/test_a.py::test_{'é' * 150}[{n}]" for n in range(5000)]
    results = [Result(id=test, status="failed", message="ошибка " * 100 + "\n…" * 20) for test in tests]
    await wire.work(AnyReport(planned=[ListedTest(id=test) for test in tests], results=results))

    check = await bench.check(number)
    assert check.title == "5,000 of 5,000 tests failed"
    for text in (check.summary, await bench.comment(number)):
        assert "❌ 5,000 failed" in text
        assert "4,997 more failures" in text


async def test_a_probe_that_is_resumed_still_waits_for_an_idle_device(bench):
    await bench.wire()
    await push(bench, {**UNSCHEDULED, OFF: disabled(test_nan=None)})
    number = await bench.pull()
    await bench.say(number, "/probe")

    for draft in (True, False):
        await bench.maintainer.set_draft(number, draft)
        await bench.settle()

    assert [job.spec.idle for job in await queued_probes(bench)] == [True]
