"""A database that release 0.1.0 wrote opens whole, and its work carries on.

In each dump:

    #1 to #3  closed blockers, whose probes have finished, are leased and are queued
    #4        the tracking issue
    #5        passed, was retested and probed, and passed in a merge group
    #6        failed, on two commits; one of its failures fails on the base too
    #7        loses a test, disables one and re-enables one
    #8        failed and was overridden
    #9        is leased, with a part of its results
    #10       is queued, with a `/probe`
    #11       is an outsider's, approved and queued
    #12       is an outsider's, and held
"""

import re

from tests.release import viewing
from tests.release.recorded import assert_kept, recorded
from tests.release.replaying import post, replay
from tests.release.restoring import dialect, upgraded


async def assert_shows(bench, shown):
    assert_kept(shown["github"], await viewing.github(bench))
    assert_kept(shown["pages"], await viewing.pages(bench, shown["pages"]))


async def test_an_upgraded_bot_shows_all_that_the_release_showed(hub, tmp_path, database_url):
    shown = recorded(f"{dialect(database_url)}/shown-before")

    async with upgraded(hub, tmp_path, database_url) as bench:
        await assert_shows(bench, shown)
        assert_kept(shown["runners"], await viewing.runners(database_url))

        async with viewing.signed_in(bench) as browser:
            triage = await (await browser.get(f"{bench.url}{viewing.HOME}?label=Testing")).text()
        rows = dict(re.findall(r'<tr id="pull-(\d+)">(.*?)</tr>', triage, re.DOTALL))
        assert ">urgency_high<" in rows["5"]
        assert "/retest failed" in rows["6"]
        assert "/override REASON" in rows["7"]
        assert f"/ok-to-test {await bench.maintainer.head_sha(12)}" in rows["12"]


async def test_an_upgraded_bot_finishes_the_leased_and_queued_jobs_as_the_release_did(
    hub, tmp_path, database_url
):
    name = dialect(database_url)
    tokens = recorded(f"{name}/world")["tokens"]

    async with upgraded(hub, tmp_path, database_url) as bench:
        await replay(bench, tokens, recorded(f"{name}/carrying-on"))

        await assert_shows(bench, recorded(f"{name}/shown-after"))
        conclusions = {number: (await bench.maintainer.check(number)).conclusion for number in range(5, 13)}
        assert conclusions == {
            **dict.fromkeys((5, 8, 9, 10, 11), "success"),
            **dict.fromkeys((7, 12), "action_required"),
            6: "failure",
        }
        hello = {"devices": [], "sandboxed": True}
        assert (await post(bench, tokens["revoked-runner"], "/api/v1/hello", hello))[0] == 401


async def test_an_upgraded_bot_starts_to_watch_the_default_branch(hub, tmp_path):
    async with upgraded(hub, tmp_path, f"sqlite:///{tmp_path}/bot.db", watching=True) as bench:
        assert (await bench.check("main")).status == "in_progress"
