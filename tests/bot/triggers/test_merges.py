"""A pull request is tested as it would land: merged with the tip of its base."""

from kernelgate.model.protocol import CAPABILITIES
from tests.support.bench import CONFIG, CPU, FAILING, FILES, SUITE, open_bench

TILE = {
    CONFIG: SUITE,
    "tests/tile.py": "WIDTH = 16\n\n\n\nHEIGHT = 16\n",
    "tests/test_a.py": "from tile import *\ndef test_fits(): assert WIDTH * HEIGHT <= 512\n",
}
OTHER = {"tests/test_b.py": "def test_one(): pass  # Edited on main.\n"}


async def behind_main(bench, change=None, on_main=OTHER, **options):
    """Open a pull request whose base has moved on since it branched."""
    await bench.maintainer.push("behind", change or bench.edit())
    tip = await bench.maintainer.push("main", on_main)
    number = await bench.maintainer.open_pull("behind", "Change", **options)
    await bench.settle()
    return number, tip


async def test_changes_that_pass_alone_fail_together_until_a_retest_merges_the_repair(hub, tmp_path):
    async with open_bench(hub, tmp_path, TILE) as bench:
        await bench.runner()
        wider = {"tests/tile.py": TILE["tests/tile.py"].replace("WIDTH = 16", "WIDTH = 32")}
        taller = {"tests/tile.py": TILE["tests/tile.py"].replace("HEIGHT = 16", "HEIGHT = 32")}
        number, tip = await behind_main(bench, wider, taller)

        assert (await bench.verdict(number)).title == "1 of 1 test failed"
        assert f"merged with `{tip[:7]}`" in await bench.comment(number)

        repaired = await bench.maintainer.push("main", {"tests/tile.py": TILE["tests/tile.py"]})
        assert (await bench.verdict(number)).conclusion == "failure"

        await bench.say(number, "/retest")
        assert (await bench.verdict(number)).title == "1 test passed, 1 failure cleared by a retest"
        assert f"merged with `{repaired[:7]}`" in await bench.comment(number)


async def test_a_narrowed_retest_keeps_the_merge_and_a_plain_one_keeps_the_approval(bench):
    wire, outsider = await bench.wire(capabilities=CAPABILITIES), bench.project.outsider
    await outsider.fork()
    await outsider.push("change", bench.edit())
    first = await bench.maintainer.push("main", OTHER)
    number = await outsider.open_pull("change", "Change")
    await bench.say(number, f"/ok-to-test {await outsider.head_sha(number)}")
    await wire.work(FAILING)
    second = await bench.maintainer.push("main", {"README.md": "More.\n"})

    await bench.say(number, "/retest failed")
    assert (await wire.work(FAILING)).source.base == first
    await bench.say(number, "/retest")
    lease = await wire.work(FAILING)
    assert (lease.source.base, lease.trusted, bool(lease.source.merge)) == (second, False, True)


async def test_on_a_conflict_the_head_is_tested_and_the_comment_says_so(bench):
    wire = await bench.wire(capabilities=CAPABILITIES)
    number, tip = await behind_main(bench, on_main=bench.edit())

    lease = await wire.work()

    assert lease.source.merge is None
    assert lease.source.base != tip
    assert "tested alone, not merged with its base branch, because they conflict in `tests/test_a.py`" in (
        await bench.comment(number)
    )


async def test_a_runner_that_cannot_merge_gets_the_head_even_if_it_comes_late(bench):
    number, _ = await behind_main(bench)
    assert "merged with" in await bench.comment(number)

    lease = await (await bench.wire(CPU)).work()

    assert lease.source.merge is None
    assert (await bench.verdict(number)).conclusion == "success"
    assert "too old to check out a merge" in await bench.comment(number)


async def test_in_a_mixed_fleet_a_merge_waits_for_the_runner_that_can_do_it(bench):
    old, new = await bench.wire(), await bench.wire(capabilities=CAPABILITIES)
    _, tip = await behind_main(bench)

    assert await old.poll() is None
    assert (await new.work()).source.base == tip


async def test_merging_can_be_switched_off(hub, tmp_path):
    async with open_bench(hub, tmp_path, FILES | {CONFIG: f"{SUITE}verdict: {{merge: false}}\n"}) as bench:
        wire = await bench.wire(capabilities=CAPABILITIES)
        number, _ = await behind_main(bench)

        assert (await wire.work()).source.merge is None
        assert "merged" not in await bench.comment(number)
