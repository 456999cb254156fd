from kernelgate.model.protocol import Ending
from tests.support.bench import FAILING, ONE, PASSING, TWO, report_of


async def queued(bench, report):
    wire = await bench.wire()
    number = await bench.pull()
    await wire.work(report)
    await bench.settle()
    return wire, number


async def test_a_merge_group_is_tested_and_can_be_rerun(bench):
    wire, number = await queued(bench, PASSING)
    await bench.maintainer.push("main", {"NEWS": "The base moves on\n"})
    group = await bench.hub.create_merge_group(bench.project.repo, number)

    lease = await wire.work(FAILING)

    assert (lease.source.head, lease.source.base) == (group.head.sha, group.base_sha)
    check = await bench.check(group.head.sha)
    assert check.conclusion == "failure"
    bench.hub.click_rerun(bench.project.repo, check.id, bench.project.account("maintainer"))
    await wire.work(PASSING)
    assert (await bench.check(group.head.sha)).conclusion == "success"


async def test_destroying_a_group_cancels_it_in_whichever_order_the_events_come(bench):
    wire, number = await queued(bench, PASSING)
    group = await bench.hub.create_merge_group(bench.project.repo, number)
    lease = await wire.lease()

    await bench.hub.destroy_merge_group(group)
    await bench.settle()
    bench.hub.webhooks.repeat(
        next(each for each in bench.hub.webhooks.log if each.action == "checks_requested")
    )

    assert (await bench.check(group.head.sha)).conclusion == "cancelled"
    assert await wire.send(lease, PASSING, Ending.DONE) == 410


async def test_an_override_carries_into_the_queue_but_covers_no_new_failure(bench):
    wire, number = await queued(bench, FAILING)
    await bench.say(number, "/override known driver bug")
    group = await bench.hub.create_merge_group(bench.project.repo, number)

    await wire.work(FAILING)
    check = await bench.check(group.head.sha)
    assert check.conclusion == "success"

    bench.hub.click_rerun(bench.project.repo, check.id, bench.project.account("maintainer"))
    await wire.work(report_of({ONE: "failed", TWO: "failed"}))
    assert (await bench.check(group.head.sha)).conclusion == "failure"


async def test_an_override_covers_only_the_groups_that_hold_its_pull_request(bench):
    wire, number = await queued(bench, FAILING)
    person, repo = bench.maintainer, bench.project.repo
    await bench.say(number, "/override known driver bug")
    ahead = await bench.hub.create_merge_group(repo, number)
    await wire.work(FAILING)

    async def group_on(base):
        branch = f"on-{base[:4]}"
        await person.push(branch, bench.edit(), base=base)
        group = await bench.hub.create_merge_group(repo, await person.open_pull(branch, draft=True))
        await wire.work(FAILING)
        return group.head.sha

    apart, behind = await group_on("main"), await group_on(ahead.head_ref.removeprefix("refs/heads/"))
    assert (await bench.check(apart)).conclusion == "failure"
    assert (await bench.check(behind)).conclusion == "success"

    await bench.hub.destroy_merge_group(ahead, "merged")
    bench.hub.click_rerun(repo, (await bench.check(behind)).id, bench.project.account("maintainer"))
    await wire.work(FAILING)
    assert (await bench.check(behind)).conclusion == "success"
