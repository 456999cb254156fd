import asyncio
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from kernelgate.errors import KernelgateError
from kernelgate_bot.errors import StoreUnavailable
from kernelgate_bot.store import inbox, repositories, schema, tasks
from kernelgate_bot.store.database import open_database
from kernelgate_bot.store.inbox import Delivery
from kernelgate_bot.store.rows import Pull, Task, TaskKind
from kernelgate_bot.store.tasks import Retry

LARGEST = 2**63 - 1
MIGRATE = """
import asyncio, sys
from kernelgate_bot.store.database import open_database
async def main():
    print(flush=True)
    sys.stdin.read()
    async with open_database(sys.argv[1]):
        pass
asyncio.run(main())
"""


async def test_the_migrations_build_exactly_the_schema(database):
    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection), schema.metadata)

    async with database.read() as tx:
        assert await tx.connection.run_sync(differences) == []


async def test_replicas_that_start_together_migrate_once(postgres):
    url = postgres.new_database()
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    started = [
        await asyncio.create_subprocess_exec(sys.executable, "-c", MIGRATE, url, **pipes) for _ in "ab"
    ]
    for each in started:
        await each.stdout.readline()
    for each in started:
        each.stdin.close()

    assert [await each.wait() for each in started] == [0, 0]
    async with open_database(url.replace("postgresql://", "postgres://")) as database, database.read() as tx:
        assert await tx.scalar(text("SELECT count(*) FROM alembic_version")) == 1


async def test_a_newer_releases_database_is_refused(database, database_url):
    async with database.write() as tx:
        await tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(KernelgateError, match="belongs to a newer kernelgate"):
        async with open_database(database_url):
            pass


async def test_a_missing_database_is_named_without_its_password(postgres):
    url = postgres.new_database().replace("bot@/test_", "bot:hunter2@/absent_")

    with pytest.raises(KernelgateError, match=r"does not exist.*Check DATABASE_URL") as refusal:
        async with open_database(url):
            pass
    assert "hunter2" not in str(refusal.value)


async def test_odd_text_and_the_largest_ids_are_stored(database):
    pull = Pull(
        repository_id=LARGEST,
        number=LARGEST,
        title="a\0b",
        label_choices={"\0": True},
        last_label_event=LARGEST,
    )
    task = Task(kind=TaskKind.PULL, repository_id=LARGEST, subject=str(LARGEST))
    delivery = Delivery(delivery="one", event="ping", body=b"\0\xff", received_at=1798221234.567891)
    async with database.write() as tx:
        await repositories.save_pull(tx, pull)
        await inbox.add(tx, [delivery, delivery])
        await tasks.wake(tx, [task])
        await tasks.claim(tx, "owner", 1, 60)
        await tasks.release(tx, task, "owner", 0, Retry.model_construct(failures=1, error="\0 \udcff"))

    async with database.write() as tx:
        stored = await repositories.pull(tx, LARGEST, LARGEST)
        assert stored == pull.model_copy(update={"title": "a\ufffdb"})
        assert await inbox.waiting(tx, 5) == [delivery]
        assert await tx.scalar(select(schema.tasks.c.error)) == "\ufffd ?"


async def test_a_reader_sees_one_moment(replicas):
    first, second = replicas
    async with first.read() as reading:
        assert await repositories.open_pulls(reading, 1) == []
        async with second.write() as tx:
            await repositories.save_pull(tx, Pull(repository_id=1, number=1))
        assert await repositories.open_pulls(reading, 1) == []


async def test_a_deadlock_is_an_outage_even_inside_a_savepoint_and_not_bad_health(postgres):
    both_hold_one = asyncio.Barrier(2)

    async def lock(database, first, second):
        async with database.write() as tx, tx.savepoint():
            await tx.execute(text("SET LOCAL deadlock_timeout = '50ms'"))
            await tx.lock(first)
            await both_hold_one.wait()
            await tx.lock(second)

    async with open_database(postgres.new_database()) as database:
        ends = await asyncio.gather(
            lock(database, "a", "b"), lock(database, "b", "a"), return_exceptions=True
        )

    assert {type(each) for each in ends} == {type(None), StoreUnavailable}
    assert database.failed_at == 0


async def test_an_urgent_writer_passes_the_line_for_sqlite(tmp_path):
    served = []

    async def write(name):
        async with database.write(urgent=name == "urgent"):
            served.append(name)

    async with open_database(f"sqlite:///{tmp_path}/bot.db") as database:
        await asyncio.gather(*map(write, ["writing", "next", "third", "fourth", "urgent"]))

    assert served == ["writing", "next", "urgent", "third", "fourth"]


async def test_a_writer_cancelled_at_any_step_leaves_all_or_nothing_and_no_lock(tmp_path):
    async def write(repository_id):
        async with database.write() as tx:
            for number in (1, 2):
                await repositories.save_pull(tx, Pull(repository_id=repository_id, number=number, open=True))
                await asyncio.sleep(0)

    async with open_database(f"sqlite:///{tmp_path}/bot.db") as database:
        for steps in range(1, 60):
            writing = asyncio.create_task(write(steps))
            for _ in range(steps):
                await asyncio.sleep(0)
            writing.cancel()
            await asyncio.wait([writing])
            async with database.write() as tx:
                stored = len(await repositories.open_pulls(tx, steps))
            assert stored == 2 or (stored == 0 and writing.cancelled())
