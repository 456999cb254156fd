import pytest

from kernelgate.model.protocol import Ending
from kernelgate_bot.tracking.offers import MOST_OPEN
from kernelgate_demo.localhub.hub import PERMISSIONS
from tests.bot.tracking.scenes import (
    OFF,
    OFFERING,
    UNSCHEDULED,
    disabled,
    own,
    probe,
    probed,
    push,
    queued_probes,
    section,
    sweep,
)
from tests.support.bench import CONFIG, CPU, FILES, GPU, open_bench
from tests.support.hub import create_project, eventually

READY, PAST = "Ready to re-enable", "2020-01-01"


@pytest.fixture
async def writer(hub, tmp_path):
    project = await create_project(
        hub, {**FILES, **OFFERING}, permissions={**PERMISSIONS, "contents": "write"}
    )
    async with open_bench(hub, tmp_path, project=project) as bench:
        yield bench


async def content(bench, number, path=OFF):
    return await bench.project.repo.git.run("show", f"{await bench.maintainer.head_sha(number)}:{path}")


async def probe_all(bench, wire, outcome="passes", **by_test):
    """The jobs of the bot's own pull requests come first, and get an empty report."""
    while await queued_probes(bench):
        lease = await wire.lease()
        report = probed(lease, outcome, **by_test) if lease.spec.kind == "probe" else None
        await wire.send(lease, report, Ending.DONE)


async def test_disabled_closed_probed_offered_green_and_merged_with_a_real_runner(writer):
    await push(writer, {CONFIG: OFFERING[CONFIG].replace("{probe", "{probe_runs: 2, probe")})
    await writer.runner()
    number = await writer.maintainer.open_issue("Wrong")
    await push(writer, {OFF: disabled(test_nan=f"#{number}")})

    await writer.maintainer.close(number)

    (pull,) = await eventually(lambda: own(writer, pulls=True), timeout=120)
    assert pull.title == "Re-enable test_nan"
    assert "| 2 of 2 |" in pull.body
    assert "Blocker `acme/kernels#1`: closed as completed" in pull.body
    assert "disabled" not in await content(writer, pull.number)
    assert (await writer.verdict(pull.number)).conclusion == "success"
    assert "**Re-enables**" in await writer.comment(pull.number)
    assert f"(see #{pull.number})" in await section(writer, READY)

    await writer.maintainer.merge(pull.number)

    assert (await own(writer))[0].body.startswith("No test is disabled")


async def test_a_closed_offer_stays_closed_and_a_crash_duplicates_none(writer):
    wire = await writer.wire()
    await push(writer, {OFF: disabled(test_a=PAST)})
    writer.hub.faults.after_write("POST", "/pulls")
    await probe(writer, wire)
    await sweep(writer)
    (pull,) = await own(writer, pulls=True)
    assert f"(see #{pull.number})" in await section(writer, READY)

    await writer.maintainer.close(pull.number)
    await sweep(writer)
    assert f"(declined in #{pull.number})" in await section(writer, READY)
    await push(writer, {OFF: disabled(test_a=PAST, test_b=PAST)})
    await probe(writer, wire)

    assert [each.state for each in await own(writer, pulls=True)] == ["closed"]
    assert f"declined in #{pull.number}" in await section(writer, READY)

    await writer.maintainer.reopen(pull.number)

    assert f"(see #{pull.number})" in await section(writer, READY)
    assert [each.title for each in await own(writer, pulls=True)] == ["Re-enable test_a and 1 more"]


async def test_an_offer_grows_with_its_blocker_until_a_person_pushes_to_it(writer):
    wire = await writer.wire()

    async def add(path):
        await push(writer, {path: disabled(test_a=PAST)})
        await probe_all(writer, wire)

    await add(OFF)
    (pull,) = await own(writer, pulls=True)
    await add("tests/test_second.py")
    assert [each.title for each in await own(writer, pulls=True)] == ["Re-enable test_a and 1 more"]
    assert "disabled" not in await content(writer, pull.number, "tests/test_second.py")

    branch = (await writer.maintainer.request("GET", f"/pulls/{pull.number}"))["head"]["ref"]
    theirs = await writer.maintainer.push(branch, {"NOTES": "Checked by hand\n"})
    await add("tests/test_third.py")

    assert await writer.maintainer.head_sha(pull.number) == theirs
    assert "diff --git a/tests/test_third.py" in await section(writer, READY)
    assert len(await own(writer, pulls=True)) == 1


async def test_a_pass_on_an_earlier_commit_opens_nothing_until_it_is_repeated(writer):
    wire = await writer.wire()
    await push(writer, {**UNSCHEDULED, OFF: disabled(test_a=PAST)})
    await probe(writer, wire)

    tip = await push(writer, {**OFFERING, "src/kernel.cl": "broken"})

    assert await own(writer, pulls=True) == []
    assert (await probe(writer, wire, "fails")).source.head == tip
    assert await own(writer, pulls=True) == []
    assert await section(writer, READY) == ""


async def test_an_offer_narrows_a_marker_to_the_device_that_still_fails(writer):
    cpu, gpu = await writer.wire(), await writer.wire(GPU)
    await push(writer, {CONFIG: OFFERING[CONFIG].replace("[cpu]", "[cpu, gpu]"), OFF: disabled(test_a=PAST)})
    await probe(writer, cpu)
    await probe(writer, gpu, "fails")

    (pull,) = await own(writer, pulls=True)

    assert 'on="acme"' in await content(writer, pull.number)
    assert "narrowed to `acme`" in pull.body
    assert "| 0 of 10 |" in pull.body


@pytest.mark.slow
async def test_only_a_few_offers_are_open_at_once(writer):
    wire = await writer.wire()
    await push(writer, {OFF: disabled(**{f"test_{n}": f"2020-01-0{n + 1}" for n in range(MOST_OPEN + 1)})})
    await probe(writer, wire)
    await sweep(writer)
    pulls = await own(writer, pulls=True)
    assert len(pulls) == MOST_OPEN

    await writer.maintainer.close(pulls[0].number)
    await sweep(writer)

    assert len(await own(writer, pulls=True)) == MOST_OPEN + 1


async def test_without_write_access_the_issue_says_so_and_carries_the_patch(bench):
    wire = await bench.wire()
    await push(bench, {**OFFERING, OFF: disabled(test_a=PAST)})
    await probe(bench, wire)

    ready = await section(bench, READY)

    assert "the App has no write access to contents" in ready
    assert f"```diff\ndiff --git a/{OFF}" in ready
    assert await own(bench, pulls=True) == []


async def test_an_offer_is_withdrawn_when_its_test_fails_or_its_marker_goes_and_may_come_again(writer):
    async def states():
        return [each.state for each in sorted(await own(writer, pulls=True), key=lambda each: each.number)]

    wire, source = await writer.wire(), disabled(test_a=PAST, test_broken=PAST)
    await push(writer, {OFF: source})
    await probe_all(writer, wire, test_broken="fails")
    await push(writer, {OFF: source + "# Changed\n"})
    assert await states() == ["open"], "no run has spoken against it"

    await probe_all(writer, wire, "flaky")

    (pull,) = await own(writer, pulls=True)
    assert (pull.state, pull.body[:9]) == ("closed", "Withdrawn")
    assert "| 10 of 10 |" in pull.body
    wire.device = CPU.model_copy(update={"driver_version": "3.1"})
    await wire.hello()
    await probe_all(writer, wire)
    assert await states() == ["closed", "open"]
    await push(writer, {OFF: disabled()})
    assert await states() == ["closed", "closed"]


async def test_a_test_that_is_disabled_again_after_a_merge_gets_a_new_offer(writer):
    wire = await writer.wire()
    await push(writer, {OFF: disabled(test_a=PAST)})
    await probe_all(writer, wire)
    (first,) = await own(writer, pulls=True)
    await writer.maintainer.merge(first.number)
    await writer.settle()

    await push(writer, {OFF: disabled(test_a=PAST)})
    await probe_all(writer, wire)

    (second,) = await own(writer, "open", pulls=True)
    assert f"(see #{second.number})" in await section(writer, READY)


async def test_a_refused_pull_request_leaves_the_patch_in_the_issue(writer):
    wire = await writer.wire()
    await push(writer, {OFF: disabled(test_a=PAST)})
    writer.hub.faults.fail("POST", "/pulls$", status=403, count=float("inf"))

    await probe(writer, wire)

    ready = await section(writer, READY)
    assert "GitHub refused it with status 403" in ready
    assert f"diff --git a/{OFF}" in ready
