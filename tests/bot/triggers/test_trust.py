import time

import pytest

from kernelgate_bot.errors import Later
from tests.support.bench import CONFIG, CPU, FILES, ONE, SUITE, TWO, open_bench, report_of
from tests.support.hub import create_project


@pytest.fixture
async def outsider(bench):
    await bench.project.outsider.fork()
    return bench.project.outsider


async def test_an_outsiders_commit_runs_only_after_approval_and_only_in_a_sandbox(bench, outsider):
    wire, bare = await bench.wire(), await bench.wire(sandboxed=False)
    own_rules = {CONFIG: f"{SUITE}trust: {{authors: [outsider]}}\n"}
    number = await bench.pull(own_rules | bench.edit(), by=outsider)
    head = await outsider.head_sha(number)

    assert (await bench.check(number)).conclusion == "action_required"
    assert await bench.labels(number) == ["needs-ok-to-test", "testing", "urgency_normal"]
    assert f"\n/ok-to-test {head}\n" in await bench.comment(number)
    await bench.say(number, f"/ok-to-test {head}", by=outsider)
    for text in ("/ok-to-test", f"/ok-to-test {head[:12]}", "/retest"):
        await bench.say(number, text)
        assert f"/ok-to-test {head}" in (await bench.replies(number))[-1]
    assert await wire.poll() is None

    await bench.say(number, f"/ok-to-test {head.upper()}")

    assert await bare.poll() is None
    assert (await wire.work()).trusted is False
    assert (await bench.check(number)).conclusion == "success"
    assert await bench.labels(number) == ["testing", "urgency_normal"]


async def test_a_push_that_races_the_approval_does_not_run(bench, outsider):
    wire = await bench.wire()
    number = await bench.pull(by=outsider, branch="work")
    bench.hub.webhooks.hold()
    await bench.maintainer.comment(number, f"/ok-to-test {await outsider.head_sha(number)}")
    await outsider.push("work", bench.edit())
    bench.hub.webhooks.release()

    assert (await bench.check(number)).conclusion == "action_required"
    assert "not the head commit" in (await bench.replies(number))[0]
    assert await wire.poll() is None


async def test_an_outsiders_report_teaches_other_jobs_nothing(bench, outsider):
    wire = await bench.wire()
    number = await bench.pull(by=outsider)
    await bench.say(number, f"/ok-to-test {await outsider.head_sha(number)}")
    forged = report_of({ONE: "failed", TWO: "passed"})
    await wire.work(forged.model_copy(update={"base_results": forged.results}))

    await bench.pull()

    hints = (await wire.lease()).hints
    assert (hints.base_results, hints.seconds) == ((), {})


async def test_a_maintainers_pull_request_from_a_strangers_fork_needs_approval(bench, outsider):
    await outsider.push("work", bench.edit())
    pull = await bench.maintainer.request(
        "POST", "/pulls", {"title": "Theirs", "head": "outsider:work", "base": "main"}
    )

    assert (await bench.check(pull["number"])).conclusion == "action_required"


async def test_the_base_branch_can_trust_an_author(hub, tmp_path):
    async with open_bench(
        hub, tmp_path, FILES | {CONFIG: f"{SUITE}trust: {{authors: [Outsider]}}\n"}
    ) as bench:
        await bench.project.outsider.fork()
        await bench.pull(by=bench.project.outsider)

        assert (await (await bench.wire()).lease()).trusted


async def test_a_pull_request_cannot_make_a_required_device_optional(hub, tmp_path):
    suite = SUITE.replace("[cpu]", "[cpu, gpu]")
    async with open_bench(hub, tmp_path, FILES | {CONFIG: suite}) as bench:
        wire = await bench.wire()
        number = await bench.pull(
            {CONFIG: f"{suite}devices:\n  gpu: {{match: cpu, required: false}}\n", **bench.edit()}
        )
        await wire.work()

        assert (await bench.check(number)).title == "Waiting for a runner with device gpu"


async def test_a_runner_follows_its_repository_and_never_serves_a_stranger(bench):
    wire = await bench.wire(CPU, "Acme/Kernels")
    bench.hub.rename_repo(bench.project.repo, "renamed")
    bench.maintainer.repo = "acme/renamed"
    await bench.settle()
    stranger = await create_project(bench.hub, FILES, name="stranger/kernels", app=bench.project.app)
    await bench.pull(by=stranger.maintainer)
    assert await wire.poll() is None

    await bench.pull()

    assert (await wire.lease()).source.repository == "acme/renamed"


async def test_an_old_branch_does_not_bring_back_an_author_who_is_no_longer_trusted(hub, tmp_path):
    listed = {CONFIG: f"{SUITE}trust: {{authors: [outsider]}}\n"}
    async with open_bench(hub, tmp_path, FILES | listed) as bench:
        await bench.maintainer.push("old", {"NEWS": "Branched\n"})
        await bench.maintainer.push("main", {CONFIG: SUITE})
        outsider = bench.project.outsider
        await outsider.fork()
        await outsider.push("work", bench.edit(), base="old")

        number = await outsider.open_pull("work", base="old")

        assert (await bench.check(number)).title == "Waiting for a maintainer's approval"


async def test_a_strangers_commands_cannot_use_up_the_writes_kept_for_verdicts(bench, monkeypatch):
    number = await bench.pull()

    async def only_the_reserve_is_left(installation_id, urgent):
        if not urgent:
            raise Later(time.time() + 3600)

    monkeypatch.setattr(bench.bot.services.pacer, "turn", only_the_reserve_is_left)

    assert (await bench.say(number, "/help", by=bench.project.outsider)).reactions == ()
    assert (await bench.say(number, "/help")).reactions == ("+1",)
    assert len(await bench.replies(number)) == 1


async def test_an_outsider_cannot_restart_what_a_maintainer_cancelled(bench, outsider):
    wire, number = await bench.wire(), await bench.pull(by=outsider)
    approval = f"/ok-to-test {await outsider.head_sha(number)}"
    await bench.say(number, approval)
    await bench.say(number, "/cancel")

    await outsider.close(number)
    await bench.settle()
    await outsider.reopen(number)

    assert (await bench.check(number)).conclusion == "cancelled"
    assert await wire.poll() is None
    await bench.say(number, approval)
    await wire.work()
    assert (await bench.check(number)).conclusion == "success"
