"""What the bot keeps of the base's results, and when it lets a job use them."""

from kernelgate_bot.store import upkeep
from tests.support.bench import ALREADY_FAILING, ONE

FULL_DISK = ALREADY_FAILING.model_copy(
    update={
        name: tuple(
            each.model_copy(update={"log": "OSError: No space left on device"}) if each.id == ONE else each
            for each in getattr(ALREADY_FAILING, name)
        )
        for name in ("results", "base_results")
    }
)


async def test_a_cached_failure_keeps_its_evidence_and_a_retest_gets_none(bench):
    wire = await bench.wire()
    await bench.pull()
    await wire.work(ALREADY_FAILING)
    number = await bench.pull()

    hints = (await wire.work(ALREADY_FAILING)).hints
    assert (hints.base_results, hints.distrust_caches) == (ALREADY_FAILING.base_results, False)

    await bench.say(number, "/retest")
    hints = (await wire.lease()).hints
    assert (hints.base_results, hints.distrust_caches) == ((), True)


async def test_a_failure_of_the_environment_is_shown_and_never_cached(bench):
    wire = await bench.wire()
    number = await bench.pull()
    await wire.work(FULL_DISK)

    assert (await bench.check(number)).title == "Incomplete: 1 test cannot run in this environment"
    assert "No space left on device" in await bench.comment(number)
    await bench.pull()
    assert (await wire.lease()).hints.base_results == ()


async def test_deleting_old_logs_neither_makes_nor_voids_an_excuse(bench):
    wire, numbers = await bench.wire(), []
    for report in (ALREADY_FAILING, FULL_DISK):
        numbers.append(await bench.pull())
        await wire.work(report)

    async with bench.database.write() as tx:
        await upkeep.expire(tx, tx.now() + 1, 10)
    for number in numbers:
        await bench.say(number, "/help")

    assert [(await bench.check(number)).conclusion for number in numbers] == ["success", "failure"]
