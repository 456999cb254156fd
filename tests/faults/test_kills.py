"""Processes die and stop."""

import asyncio
import random
import signal

import pytest
from sqlalchemy import select

from kernelgate_bot.store.schema import jobs
from tests.faults.story import staged

WRITES = [
    ("POST", "/check-runs$", 2),
    ("PATCH", "/check-runs/", 1),
    ("POST", r"/issues/\d+/comments$", 2),  # The results, then a reply.
    ("PATCH", "/issues/comments/", 1),
    ("POST", "/reactions$", 1),
    ("POST", "/kernels/labels$", 1),
    ("POST", r"/issues/\d+/labels$", 1),
]


async def restart(site):
    site.bots[0].kill()
    await site.start_bot()


async def test_the_bot_killed_after_each_kind_of_write_repeats_none(story, undisturbed):
    faults = [
        story.hub.faults.after_write(method, path, hook=lambda: restart(story.site), status=None, count=count)
        for method, path, count in WRITES
    ]

    assert await story.tell() == undisturbed
    assert [fault.hits for fault in faults] == [count for _, _, count in WRITES]


@pytest.mark.slow
async def test_the_bot_killed_at_random_moments_loses_nothing(database_url, tmp_path, undisturbed):
    moments = random.Random(6)

    async def disturb(chapter):
        await chapter()
        for _ in range(2):
            await asyncio.sleep(moments.uniform(0, 0.6))
            await restart(story.site)

    async with staged(tmp_path, database_url) as story:
        assert await story.tell(disturb) == undisturbed


@pytest.mark.slow
async def test_a_job_outlives_its_runner_and_its_bot_and_sigterm_drains_both(tmp_path, undisturbed_slow):
    async with staged(tmp_path, runner=False, KERNELGATE_LEASE_SECONDS="6") as story:
        site, runner = story.site, await story.start_runner()
        await story.open_slow()
        await story.halfway()
        runner.kill()
        runner = await story.start_runner()
        lease = await story.halfway(attempts=1)

        await restart(site)
        (bot,) = site.bots
        bot.signal(signal.SIGTERM)
        assert await bot.exit_code() == 0
        runner.signal(signal.SIGTERM)
        await runner.says("stopping once running jobs are done")
        story.gate.touch()
        await site.start_bot()

        assert await runner.exit_code() == 0
        assert await story.outcome() == undisturbed_slow
        assert await story.rows(select(jobs.c.lease)) == [(lease,)]


async def test_sigterm_lets_a_write_under_way_finish(tmp_path):
    async with staged(tmp_path, runner=False, KERNELGATE_GITHUB_TIMEOUT_SECONDS="30") as story:
        (bot,) = story.site.bots

        async def stop():
            bot.signal(signal.SIGTERM)
            await bot.says("draining")

        story.hub.faults.after_write("POST", "/check-runs$", hook=stop, status=None)
        await story.open()

        assert await bot.exit_code() == 0
        assert len(await story.maintainer.comments(story.number)) == 1


@pytest.mark.slow
async def test_of_two_replicas_one_takes_over_what_the_other_was_doing(postgres, tmp_path, undisturbed):
    async with staged(tmp_path, postgres.new_database(), bots=2) as story:
        site, faults = story.site, story.hub.faults

        async def kill_both_in_turn():
            for bot in site.bots:
                await site.start_bot()
                bot.kill()

        async def disturb(chapter):
            if chapter == story.command:
                faults.after_write("POST", "/comments$", hook=kill_both_in_turn, status=None)
            await chapter()
            if chapter == story.mend:
                site.bots[0].kill()

        assert await story.tell(disturb) == undisturbed
        assert len(site.bots) == 1


async def test_a_runner_streams_on_to_the_replica_that_is_left(postgres, tmp_path, undisturbed_slow):
    async with staged(tmp_path, postgres.new_database(), KERNELGATE_LEASE_SECONDS="10") as story:
        (first,) = story.site.bots
        await story.open_slow()
        lease = await story.halfway()
        await story.site.start_bot()
        first.kill()
        story.gate.touch()

        assert await story.outcome() == undisturbed_slow
        assert await story.rows(select(jobs.c.lease)) == [(lease,)]
