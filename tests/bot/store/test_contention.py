"""Two replicas reach for the same rows."""

import asyncio
import time

from kernelgate.config.models import DeviceRule
from kernelgate.model.jobs import Cell, JobState, Selection, TestSpec
from kernelgate_bot.store import inbox, jobs, tasks
from kernelgate_bot.store.database import Signal, open_database
from kernelgate_bot.store.inbox import Delivery
from kernelgate_bot.store.jobs import Demand
from kernelgate_bot.store.rows import Runner, StoredJob, Task, TaskKind
from kernelgate_bot.store.tasks import Retry
from tests.support.bench import CPU, PASSING
from tests.support.hub import eventually

TASK = Task(kind=TaskKind.PULL, repository_id=1, subject="1")
JOB = StoredJob(
    commit="",
    run_id=1,
    repository_id=1,
    spec=TestSpec(cell=Cell("unit", "cpu", "default"), suite=None, selection=Selection()),
    rule=DeviceRule(match="cpu"),
    trusted=True,
    queued_at=0,
    turn=0,
    rank=0,
)


async def lease(tx):
    runner = Runner(id=1, name="runner", revoked=False, created_at=0, job_id=None)
    return await jobs.lease(tx, [Demand(1, "cpu", True, False, "test")], runner, CPU, 60)


async def claim(database, owner, seconds=60):
    async with database.write() as tx:
        return [each.task for each in await tasks.claim(tx, owner, 5, seconds)]


async def drain(replicas, take):
    """Everything that eight takers get, each taking until there is nothing left."""

    async def taker(database):
        taken = []
        while True:
            async with database.write() as tx:
                if not (more := await take(tx)):
                    return taken
            taken += more

    return [each for taken in await asyncio.gather(*map(taker, replicas * 4)) for each in taken]


async def test_each_job_is_leased_once(replicas):
    async with replicas[0].write() as tx:
        await jobs.add(tx, [JOB] * 60)

    async def take(tx):
        return (job := await lease(tx)) and [job.id]

    assert sorted(await drain(replicas, take)) == list(range(1, 61))


async def test_each_task_has_one_owner_and_nobody_gets_more_than_asked(replicas):
    async with replicas[0].write() as tx:
        await tasks.wake(tx, [TASK.model_copy(update={"subject": str(number)}) for number in range(60)])

    async def take(tx):
        claims = await tasks.claim(tx, "owner", 3, 60)
        assert len(claims) <= 3
        return [int(each.subject) for each in claims]

    assert sorted(await drain(replicas, take)) == list(range(60))


async def test_each_event_is_stored_and_handled_once(replicas):
    events = [Delivery(delivery=str(number), event="ping", body=b"{}", received_at=0) for number in range(40)]

    async def store(database):
        async with database.write() as tx:
            await inbox.add(tx, events)

    async def take(tx):
        batch = [each.delivery for each in await inbox.waiting(tx, 3)]
        await inbox.finish(tx, batch)
        return batch

    await asyncio.gather(*map(store, replicas))
    assert sorted(map(int, await drain(replicas, take))) == list(range(40))


async def test_a_schedule_that_both_replicas_start_fires_once_until_it_is_due_again(replicas):
    schedule = Task(kind=TaskKind.RETENTION)
    for database in replicas:
        async with database.write() as tx:
            await tasks.wake(tx, [schedule])

    async def fire(tx):
        claims = await tasks.claim(tx, "owner", 5, 60)
        for each in claims:
            await tasks.release(tx, each.task, "owner", time.time() + 3600, Retry())
        return [each.task for each in claims]

    assert await drain(replicas, fire) == [schedule]


async def test_a_task_runs_again_if_woken_meanwhile_or_if_its_owner_outlived_its_lock(replicas):
    first, second = replicas

    async def release(owner):
        async with first.write() as tx:
            await tasks.release(tx, TASK, owner, None, Retry())

    async with first.write() as tx:
        await tasks.wake(tx, [TASK])
    assert await claim(first, "busy") == [TASK]
    async with second.write() as tx:
        await tasks.wake(tx, [TASK])
    assert await claim(second, "early") == []
    await release("busy")

    assert await claim(first, "frozen", seconds=-1) == [TASK]
    assert await claim(second, "successor") == [TASK]
    async with first.write() as tx:
        assert not await tasks.renew(tx, TASK, "frozen", 60)
    await release("successor")
    assert await claim(second, "idle") == []
    await release("frozen")
    assert await claim(second, "mender") == [TASK]


async def test_giving_up_on_a_job_that_was_leased_meanwhile_leaves_its_report_whole(database):
    async with database.write() as tx:
        await jobs.add(tx, [JOB])
        (seen_queued,) = await jobs.of_run(tx, 1)
        await jobs.add_piece(tx, (await lease(tx)).id, 1, PASSING)

        await jobs.end(tx, seen_queued, JobState.NO_DEVICE)

        job = await jobs.get(tx, seen_queued.id)
    assert (job.state, job.report) == (JobState.RUNNING, PASSING)


async def test_cancelling_catches_the_successor_of_a_job_being_handed_on(replicas):
    first, second = replicas
    async with first.write() as tx:
        await jobs.add(tx, [JOB])
        job = await lease(tx)

    async def cancel():
        async with second.write() as tx:
            await jobs.cancel(tx, 1)

    async with first.write() as tx:
        await jobs.end(tx, job, JobState.HANDED_ON)
        await jobs.add(tx, [JOB])
        cancelling = asyncio.create_task(cancel())
        await asyncio.wait([cancelling], timeout=0.3)
    await cancelling

    async with first.read() as tx:
        assert [each.state for each in await jobs.of_run(tx, 1)] == [JobState.HANDED_ON, JobState.CANCELLED]


async def test_a_job_queued_on_one_replica_wakes_the_other(postgres):
    url = postgres.new_database()
    async with open_database(url) as first, open_database(url) as second:
        listening = asyncio.create_task(second.listen())
        waiting = asyncio.create_task(second.wait(Signal.JOBS, 3600))

        async def woken():  # Repeated, since the listener needs a moment to connect.
            async with first.write() as tx:
                await jobs.add(tx, [JOB])
            return waiting.done()

        try:
            await eventually(woken, timeout=30)
        finally:
            listening.cancel()
            await asyncio.wait([listening])
