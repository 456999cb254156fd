"""A runner of release 0.1.0 goes on working with today's bot."""

import asyncio

from tests.release.recorded import recorded
from tests.release.replaying import post, replay
from tests.release.surface import output_of
from tests.support.bench import open_bench

TRANSCRIPT = recorded("transcript")
HELLO, ASK = (step["request"] for step in TRANSCRIPT["scenes"][0]["steps"][:2])


async def add_runner(folder):
    args = "runners", "add", "real-runner", "--repo", "acme/kernels"
    return (await asyncio.to_thread(output_of, *args, DATABASE_URL=f"sqlite:///{folder}/bot.db")).strip()


async def test_the_released_runner_gets_the_same_probe_and_test_jobs_and_its_reports_count(hub, tmp_path):
    async with open_bench(hub, tmp_path, TRANSCRIPT["files"]) as bench:
        tokens, person = {"real-runner": await add_runner(tmp_path)}, bench.maintainer
        commits = {TRANSCRIPT["base"]: (await person.request("GET", "/git/ref/heads/main"))["object"]["sha"]}
        probing, *pulls = TRANSCRIPT["scenes"]

        await replay(bench, tokens, probing["steps"], commits)

        (tracking,) = await person.issues()
        assert "\n-@pytest.mark.disabled(" in tracking.body, "the probe's pass earns a patch"
        # The release excused `test_known` in both, for its status alone.
        for scene, title in zip(pulls, ("2 of 4 tests failed", "1 of 4 tests failed"), strict=True):
            number = await bench.pull(scene["files"])
            commits[scene["head"]] = await person.head_sha(number)
            await replay(bench, tokens, scene["steps"], commits)
            assert (await bench.check(number)).title == title
        assert "its runner is too old to compare it" in await bench.comment(number)


async def test_refusals_have_the_status_and_the_body_that_the_released_runner_acts_on(hub, tmp_path):
    async with open_bench(hub, tmp_path) as bench:
        token, number = await add_runner(tmp_path), await bench.pull()
        _, lease = await post(bench, token, "/api/v1/leases", ASK)
        await bench.say(number, "/cancel")

        refusals = {
            400: await post(bench, token, "/api/v1/hello", {}),
            401: await post(bench, "unknown", "/api/v1/hello", HELLO),
            410: await post(bench, token, f"/api/v1/leases/{lease['id']}/updates", {"sequence": 1}),
            426: await post(bench, token, "/api/v1/hello", HELLO, version="0"),
        }

        assert [status for status, _ in refusals.values()] == list(refusals)
        assert all(body["error"] for _, body in refusals.values())
