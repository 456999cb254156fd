import asyncio
import math

import pytest

from kernelgate.errors import GitError
from kernelgate_demo.localhub import Limits, LocalGitHub
from kernelgate_demo.localhub.gitdir import git
from tests.demo.localhub.conftest import Client
from tests.support.hub import eventually


async def test_lists_are_paged_and_a_304_is_free(project, bot):
    for title in "abc":
        await project.maintainer.open_issue(title)
    first = await bot("GET ~/issues?per_page=2")
    assert f"/repositories/{project.repo.id}/issues" in str(first.links["next"]["url"])
    last = await bot(f"GET {first.links['next']['url']}")
    assert [it["title"] for it in first.json + last.json] == ["c", "b", "a"]
    same = await bot("GET ~/issues?per_page=2", status=304, If_None_Match=first.headers["ETag"])
    assert same.headers["x-ratelimit-used"] == last.headers["x-ratelimit-used"] == "2"
    await project.maintainer.close(3)
    await bot("GET ~/issues?per_page=2", status=200, If_None_Match=first.headers["ETag"])


async def test_the_primary_limit_is_kept_per_caller(hub, project, bot):
    hub.quota.limits = Limits()
    anonymous = Client(hub)
    for _ in range(60):
        await anonymous("GET ~/labels")
    assert (await anonymous("GET ~", status=403)).headers["x-ratelimit-remaining"] == "0"
    assert (await bot("GET ~")).headers["x-ratelimit-remaining"] == "4999"


async def test_secondary_limits_count_content_and_points(hub, bot):
    hub.quota.limits = Limits()
    for index in range(80):
        await bot("POST ~/labels", {"name": str(index)})
    refused = await bot("POST ~/labels", {"name": "over"}, status=403)
    assert 0 < int(refused.headers["retry-after"]) <= 60
    hub.quota.limits.points_per_minute = 80 * 5 + 1
    await bot("GET ~/labels/over", status=404)
    await bot("GET ~", status=403)
    hub.quota.limits = Limits(content_per_minute=100, content_per_hour=81)
    await bot("POST ~/labels", {"name": "over"})
    assert int((await bot("POST ~/labels", {"name": "more"}, status=403)).headers["retry-after"]) > 60


async def test_faults_strike_the_app_as_often_as_asked_and_spare_people(hub, project, bot, tmp_path):
    hub.faults.fail("POST", "/issues$", status=503)
    hub.faults.primary_limit("POST")
    hub.faults.secondary_limit("POST", status=429, retry_after=7)
    await project.maintainer.open_issue("Spared")
    await bot("GET ~/issues")
    replies = [
        await bot("POST ~/issues", {"title": "Once"}, status=status) for status in (503, 403, 429, 201)
    ]
    assert (replies[1].headers["x-ratelimit-remaining"], replies[2].headers["retry-after"]) == ("0", "7")

    seen = []
    hub.faults.after_write("POST", hook=lambda: seen.append(len(project.repo.issues)))
    await bot("POST ~/issues", {"title": "Applied"}, status=502)
    assert seen == [3]
    assert (hub.requests[-1].who, hub.requests[-1].body) == ("kernelgate[bot]", {"title": "Applied"})

    hub.faults.fail(path=r"\.git/")
    with pytest.raises(GitError, match="502"):
        await git(tmp_path, "ls-remote", hub.clone_url(project.repo))

    fault = hub.faults.hang(count=math.inf)
    waiting = asyncio.create_task(bot("GET ~", status=504))
    await eventually(lambda: fault.hits)
    assert not waiting.done()
    hub.faults.clear()
    await waiting


async def test_the_request_log_is_bounded_and_bad_json_is_a_400(tmp_path):
    async with LocalGitHub(tmp_path, log_limit=2) as hub:
        for _ in range(3):
            async with hub.session.post(f"{hub.url}/api/graphql", data=b"{\xff") as reply:
                assert reply.status == 400
        assert len(hub.requests) == 2


async def test_a_write_refused_for_its_token_is_logged_with_its_body(hub, bot):
    hub.expire_tokens()
    await bot("POST ~/issues", {"title": "Too late"}, status=401)

    assert hub.requests[-1].body == {"title": "Too late"}
