import pytest

from kernelgate_demo.localhub.refusals import ApiError
from tests.demo.localhub.conftest import Client

NOTE = {
    "path": "a.cl",
    "start_line": 1,
    "end_line": 1,
    "annotation_level": "warning",
    "message": "No blocker",
}
BUTTON = {"label": "Retest failed", "identifier": "failed", "description": "Run the failures again"}


def output(**more):
    return {"output": {"title": "Title", "summary": "Summary", **more}}


@pytest.fixture
async def run(project, bot):
    sha = await project.maintainer.push("topic", {"a.cl": "1"})
    await project.maintainer.open_pull("topic")
    return (
        await bot("POST ~/check-runs", {"name": "kernelgate", "head_sha": sha, "status": "in_progress"})
    ).json


async def test_a_check_run_keeps_to_githubs_limits(hub, project, bot, run):
    path = f"~/check-runs/{run['id']}"
    for wrong in (
        output(summary="é" * 32_768),
        output(text="x" * 65_536),
        output(annotations=[NOTE] * 51),
        output(annotations=[NOTE | {"title": "x" * 256}]),
        {"output": {"summary": "No title"}},
        {"actions": [BUTTON] * 4},
        {"actions": [BUTTON | {"label": "x" * 21}]},
        {"status": "completed"},
        {"conclusion": "stale"},
    ):
        await bot(f"PATCH {path}", wrong, status=422)
        hub.requests.pop()  # Wrong on purpose, so not held to the schemas.
    assert (await bot(f"GET {path}")).json == run
    await bot("POST ~/check-runs", {"name": "kernelgate", "head_sha": "1" * 40}, status=422)
    await Client(hub, project.maintainer.token)(f"PATCH {path}", {"conclusion": "success"}, status=403)

    for _ in range(2):
        await bot(f"PATCH {path}", output(summary="x" * 65_535, annotations=[NOTE] * 50))
    assert len((await bot(f"GET {path}/annotations?per_page=100")).json) == 100


async def test_a_completed_run_stays_completed_and_a_new_one_takes_its_place(project, bot, run):
    await bot(f"PATCH ~/check-runs/{run['id']}", {"conclusion": "success"})
    await bot(f"PATCH ~/check-runs/{run['id']}", {"status": "in_progress"})
    assert (await project.maintainer.check(1)).conclusion == "success"
    await bot("POST ~/check-runs", {"name": "kernelgate", "head_sha": run["head_sha"]})
    assert (await project.maintainer.check(1)).status == "queued"
    for query, count in (
        ("", 1),
        ("filter=all", 2),
        ("check_name=other", 0),
        ("app_id=1", 0),
        (f"app_id={project.app.id}", 1),
    ):
        assert (await bot(f"GET ~/commits/topic/check-runs?{query}")).json["total_count"] == count


async def test_buttons_reach_the_app_once_the_run_completes(hub, project, bot, run, inbox):
    repo, user = project.repo, project.account("maintainer")
    with pytest.raises(ApiError, match="once it completes"):
        hub.click_rerun(repo, run["id"], user)
    await bot(f"PATCH ~/check-runs/{run['id']}", {"conclusion": "failure", "actions": [BUTTON]})
    assert (await inbox.names())[-3:] == ["check_run.created", "check_run.completed", "check_suite.completed"]
    hub.click_rerun(repo, run["id"], user)
    hub.click_rerun(repo, run["id"], user, whole_suite=True)
    assert await inbox.names() == ["check_run.rerequested", "check_suite.rerequested"]
    hub.click_action(repo, run["id"], user, "Retest failed")
    [(_, clicked)] = await inbox.take()
    assert clicked["requested_action"] == {"identifier": "failed"}
    assert clicked["check_run"]["pull_requests"][0]["number"] == 1
