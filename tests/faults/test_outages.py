"""Webhooks, GitHub and the database fail, around a bot and a runner that stay up."""

import math
import resource

import pytest
from sqlalchemy import select

from kernelgate_bot.store.schema import inbox, jobs
from tests.faults.story import staged
from tests.support.hub import eventually


async def test_events_may_be_lost_repeated_and_reordered(story, undisturbed):
    webhooks = story.hub.webhooks

    async def disturb(chapter):
        if chapter == story.command:  # A command is only in its event, which has to be asked for again.
            webhooks.drop("issue_comment")
            webhooks.hold()
            await chapter()
            webhooks.release(list.reverse)
            for delivery in reversed(list(webhooks.log)):
                webhooks.repeat(delivery)
        else:  # Only a sweep finds these.
            webhooks.drop(count=math.inf, logged=False)
            await chapter()
            webhooks.stop_dropping()

    webhooks.drop("issue_comment")
    assert await story.tell(disturb) == undisturbed


async def test_a_bot_finds_at_its_start_what_happened_while_it_was_away(tmp_path, undisturbed):
    async with staged(tmp_path, bots=0, runner=False, KERNELGATE_SWEEP_SECONDS="3600") as story:
        story.hub.webhooks.drop(count=math.inf, logged=False)
        await story.open()
        await story.site.start_bot()
        await story.start_runner()

        assert await story.outcome() == undisturbed[0]


@pytest.mark.slow
async def test_github_may_fail_limit_hang_and_expire_tokens(story, undisturbed):
    faults, injected = story.hub.faults, []

    async def disturb(chapter):
        story.hub.expire_tokens()
        if chapter == story.open:
            injected.append(faults.after_write("POST", "/check-runs$"))
            injected.append(faults.after_write("POST", "/comments$"))
            injected.append(faults.primary_limit("GET", "/compare/"))
        elif chapter == story.command:
            injected.append(faults.secondary_limit("POST", "/reactions$", status=429))
            injected.append(faults.after_write("POST", "/comments$", status=500))
            injected.append(faults.fail("POST", "/access_tokens$", status=503))
        else:
            injected.append(faults.hang("POST", "/check-runs$"))
            injected.append(faults.secondary_limit("PATCH", "/issues/comments/"))
        await chapter()

    assert await story.tell(disturb) == undisturbed
    assert all(fault.hits for fault in injected)


@pytest.mark.slow
async def test_the_repository_may_be_renamed_and_the_app_suspended_or_removed(story, undisturbed):
    hub, project = story.hub, story.project

    async def until_work_has_stopped():
        await eventually(lambda: story.rows(select(jobs.c.id).where(jobs.c.state == "cancelled")))

    async def disturb(chapter):
        if chapter == story.open:
            story.site.processes[-1].kill()  # Without a runner, the job is still there to be stopped.
            await chapter()
            await eventually(lambda: story.maintainer.comments(story.number))
            hub.suspend(project.installation)
            await until_work_has_stopped()
            hub.unsuspend(project.installation)
            await story.start_runner()
        elif chapter == story.command:
            hub.rename_repo(project.repo, "renamed")
            story.maintainer.repo = project.repo.full_name
            await chapter()
        else:
            hub.uninstall(project.installation)
            await chapter()
            hub.install(project.app, project.repo)

    assert await story.tell(disturb) == undisturbed


async def test_a_deleted_comment_returns_and_a_forged_one_is_left_alone(story, undisturbed):
    await story.open()
    await story.outcome()
    (own,) = await story.maintainer.comments(story.number)
    forged = await story.project.outsider.comment(story.number, own.body)
    await story.maintainer.delete_comment(own.id)
    await story.outcome()

    copy, again = await story.maintainer.comments(story.number)
    assert (copy.id, copy.body, again.author, again.body) == (forged, own.body, own.author, own.body)
    await story.maintainer.delete_comment(forged)
    assert await story.outcome() == undisturbed[0]


async def test_what_always_fails_is_set_aside_visibly_blocks_nothing_and_recovers(story, undisturbed):
    maintainer = story.maintainer
    assert await story.deliver("poison", "pull_request", b'{"number": "many"}') == 202
    cursed = await maintainer.push("cursed", {"README.md": "Hello\n"})
    story.hub.faults.fail("GET", f"/compare/.*{cursed}", status=422, count=math.inf)
    await maintainer.open_pull("cursed")
    await story.open()

    async def concluded(number, conclusion):
        check = await maintainer.check(number)
        return check and check.conclusion == conclusion and check

    await eventually(lambda: concluded(story.number, "failure"))
    broken = await eventually(lambda: concluded(cursed, "failure"))
    assert broken.title == "kernelgate could not process this commit"
    async with story.hub.session.get(f"{story.site.url}/repos/acme/kernels") as triage:
        assert broken.title in await triage.text()

    async def both_show():
        return await story.health() == (200, {"status": "ok", "set_aside": 2})

    await eventually(both_show)
    story.hub.faults.clear()
    assert await story.outcome() == undisturbed[0]
    assert await concluded(cursed, "success")
    assert await story.health() == (200, {"status": "ok", "set_aside": 1})


async def _refuses_events(story):
    assert await story.deliver("refused") == 503
    assert (await story.health())[0] == 503


async def _has_recovered(story):
    async def healthy():
        return (await story.health())[0] == 200

    await eventually(healthy)
    assert await story.deliver("accepted") == 202
    stored = select(inbox.c.delivery).where(inbox.c.event == "ping")
    assert await story.rows(stored) == [("accepted",)]


@pytest.mark.slow
async def test_a_full_disk_gives_503_and_the_events_come_again(story, undisturbed):
    (bot,) = story.site.bots

    async def disturb(chapter):
        room = resource.prlimit(bot.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (1, room[1]))
        await chapter()
        await story.hub.webhooks.delivered()
        assert story.hub.webhooks.log[-1].status_code == 503
        await _refuses_events(story)
        resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, room)

    assert await story.tell(disturb) == undisturbed
    await _has_recovered(story)


@pytest.mark.slow
async def test_a_stopped_database_gives_503_and_the_events_come_again(postgres, tmp_path, undisturbed):
    async def disturb(chapter):
        if chapter == story.mend:  # This time in the middle of the work.
            story.hub.faults.after_write("POST", "/check-runs$", hook=postgres.stop, status=None)
            await chapter()
            await eventually(lambda: not postgres.running)
        async with postgres.down():
            await story.site.database.close()
            if chapter != story.mend:
                await chapter()
            await _refuses_events(story)

    async with staged(tmp_path, postgres.new_database()) as story:
        assert await story.tell(disturb) == undisturbed
        await _has_recovered(story)
