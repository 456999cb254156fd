"""What a new installation meets."""

from sqlalchemy import select

from kernelgate_bot.store.schema import tasks
from kernelgate_bot.tracking.scanning import _wake_unplanned
from tests.support.bench import CONFIG, FILES, SUITE, open_bench

UNCONFIGURED = {path: text for path, text in FILES.items() if path != CONFIG}


async def test_open_pull_requests_are_planned_again_when_the_config_lands(hub, tmp_path):
    async with open_bench(hub, tmp_path, UNCONFIGURED) as bench:
        wire = await bench.wire()
        tested, prose = await bench.pull(), await bench.pull({"README.md": "Words.\n"})
        assert (await bench.check(prose)).conclusion == "action_required"
        await bench.maintainer.push("main", {"NOTES.md": "No config yet.\n"})
        await bench.settle()

        await bench.maintainer.push("main", {CONFIG: SUITE})
        await wire.work()

        assert (await bench.verdict(tested)).title == "2 tests passed"
        assert (await bench.verdict(prose)).title == "No test is affected"


async def test_many_such_pull_requests_take_turns_within_the_write_budget(hub, tmp_path):
    async with open_bench(hub, tmp_path, UNCONFIGURED) as bench:
        for _ in range(7):
            await bench.pull()

        async with bench.database.write() as tx:
            await _wake_unplanned(tx, bench.project.repo.id, writes_per_hour=500)
            due = await tx.execute(
                select(tasks.c.due_at).where(tasks.c.kind == "pull", tasks.c.due_at > tx.now())
            )
            assert sorted(round(at - tx.now()) for at in due.scalars()) == [72, 144]


async def test_a_new_token_that_is_refused_at_first_is_tried_again_and_not_replaced(bench):
    app, installation = bench.bot.services.app, bench.project.installation.id
    await app.token(installation, renew=True)
    before = len(bench.hub.requests)
    bench.hub.faults.fail("GET", "/installation/repositories", status=401, count=2, message="Bad credentials")

    assert len(await app.list_repositories(installation)) == 1
    assert [(each.method, each.status) for each in list(bench.hub.requests)[before:]] == [
        ("GET", 401),
        ("GET", 401),
        ("GET", 304),
    ]
