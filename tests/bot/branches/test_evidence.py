"""What pull requests get from a watched branch's runs, and cannot take away."""

import pytest

from kernelgate.model.jobs import Cell
from kernelgate_bot.store import history
from tests.bot.branches.scenes import WATCHED
from tests.support.bench import ONE, TWO, open_bench, report_of
from tests.support.in_process import in_process  # noqa: F401

FLAKY = """\
import pathlib
def test_first(): pass
def test_race():
    bad_luck = pathlib.Path(%r)
    unlucky = bad_luck.exists()
    bad_luck.unlink(missing_ok=True)
    assert not unlucky, "the race was lost"
"""


@pytest.mark.usefixtures("in_process")
async def test_a_failure_that_the_branch_has_seen_come_and_go_is_flaky_on_a_pull_request(hub, tmp_path):
    bad_luck = tmp_path / "bad-luck"
    source = FLAKY % str(bad_luck)
    bad_luck.touch()
    async with open_bench(hub, tmp_path, WATCHED | {"tests/test_b.py": source}) as bench:
        await bench.runner()
        assert (await bench.verdict("main")).conclusion == "failure"
        await bench.maintainer.push("main", {"docs/a.md": "More"})
        assert (await bench.verdict("main")).conclusion == "success"
        assert len(await bench.maintainer.issues("closed")) == 1

        bad_luck.touch()
        number = await bench.pull({"tests/test_b.py": f"{source}def test_new(): pass\n"})

        assert (await bench.verdict(number)).title == "2 tests passed, 1 flaky"


async def test_a_pull_request_that_deletes_a_test_leaves_its_history(bench):
    wire = await bench.wire()
    await bench.pull()
    await wire.work()
    await bench.say(await bench.pull({"README.md": "More"}), "/retest everything")

    await wire.work(report_of({ONE: "passed"}))

    async with bench.database.read() as tx:
        known = await history.of_cell(tx, bench.project.repo.id, Cell("unit", "cpu", "default"))
    assert {test: len(past.recent) for test, past in known.tests.items()} == {ONE: 2, TWO: 1}
