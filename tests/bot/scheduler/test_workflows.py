import asyncio
import json
import os
import socket
import sys
from pathlib import Path

import pytest
import yaml

from kernelgate.model.protocol import ActionsClaim
from kernelgate_demo.localhub.hub import PERMISSIONS
from kernelgate_runner.agent.client import actions_identity
from tests.support.bench import CONFIG, DECLARED_CPU, FILES, SUITE, Wire, open_bench
from tests.support.hub import create_project, eventually
from tests.support.repos import ROOT

WORKFLOW = ".github/workflows/kernelgate-runner.yml"
SHIPPED = (ROOT / "config/kernelgate-runner.yml").read_text()


def files():
    rule = {"match": "cpu", "wait_minutes": 60, "workflow": {"runs_on": ["self-hosted", "big"]}}
    device = f"devices: {json.dumps({'cpu': rule})}\n"
    return FILES | {CONFIG: SUITE + device, WORKFLOW: SHIPPED, ".github/workflows/other.yml": SHIPPED}


@pytest.fixture
async def fleet(request, hub, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    project = await create_project(
        hub, getattr(request, "param", files()), permissions=PERMISSIONS | {"actions": "write"}
    )
    settings = {"port": port, "public_url": f"http://127.0.0.1:{port}"}
    async with open_bench(hub, tmp_path, project=project, **settings) as bench:
        yield bench


async def claim(bench, run, job, audience=None):
    asking = run.env["ACTIONS_ID_TOKEN_REQUEST_URL"], run.env["ACTIONS_ID_TOKEN_REQUEST_TOKEN"]
    identity = await actions_identity(*asking, audience or bench.url)
    status, body = await Wire(bench.hub.session, bench.url, identity).post(
        "/actions/token", ActionsClaim(job=job)
    )
    return status, json.loads(body)


async def open_pull(bench):
    await bench.maintainer.push("work", bench.edit())
    number = await bench.maintainer.open_pull("work")
    return number, await asyncio.wait_for(bench.hub.dispatched(), 60)


async def next_look(bench):
    """Skip to the bot's next look at its workflow runs."""
    await bench.settle()
    bench.skip(bench.bot.services.settings.lease_seconds / 2)


async def test_the_shipped_workflow_runs_its_job_with_no_stored_secret(fleet, tmp_path):
    number, run = await open_pull(fleet)
    assert json.loads(run.inputs["runs_on"]) == ["self-hosted", "big"]
    (step,) = yaml.safe_load(SHIPPED)["jobs"]["run"]["steps"]
    (tmp_path / "runner.yml").write_text(json.dumps(DECLARED_CPU | {"work_dir": "work"}))
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    run.start()
    process = await asyncio.create_subprocess_shell(
        f"{step['run']} --config runner.yml",
        cwd=tmp_path,
        env={"PATH": path, "KERNELGATE_URL": fleet.url, "JOB": run.inputs["job"], **run.env},
    )
    assert await process.wait() == 0
    run.complete()

    assert (await fleet.verdict(number)).title == "2 tests passed"
    assert len(fleet.hub.workflow_runs(fleet.project.repo)) == 1


async def test_only_the_dispatched_run_gets_the_job_and_no_other_job(fleet):
    _, run = await open_pull(fleet)
    job = int(run.inputs["job"])
    person = fleet.maintainer
    stranger = await create_project(fleet.hub, files(), name="stranger/kernels", app=fleet.project.app)
    impostors = {
        "repository_id": (stranger.maintainer, "kernelgate-runner.yml", "main"),
        "workflow_ref": (person, "other.yml", "main"),
        "ref": (person, "kernelgate-runner.yml", "work"),
        "run_id": (person, "kernelgate-runner.yml", "main"),
    }
    for wrong, (who, file, ref) in impostors.items():
        await who.request("POST", f"/actions/workflows/{file}/dispatches", {"ref": ref, "inputs": run.inputs})
        impostor = await fleet.hub.dispatched()
        impostor.start()
        status, body = await claim(fleet, impostor, job)
        assert status == 401
        assert f"{wrong} is not" in body["error"]
    run.start()
    assert (await claim(fleet, run, job, audience="https://elsewhere.invalid"))[0] == 401
    assert (await Wire(fleet.hub.session, fleet.url, "a.b.c").post("/actions/token", ActionsClaim(job=job)))[
        0
    ] == 401

    wire = Wire(fleet.hub.session, fleet.url, (await claim(fleet, run, job))[1]["token"])
    await person.push("urgent", fleet.edit())
    await person.open_pull("urgent", "[HOTFIX] First in the queue")
    await fleet.hub.dispatched()
    assert (await wire.work()).job == job
    assert await wire.poll() is None


async def test_an_enterprise_server_that_gives_no_run_id_still_runs_the_job(fleet):
    refusal = 'Invalid request.\n\n"return_run_details" is not a permitted key.'
    fleet.hub.faults.fail("POST", "/dispatches$", status=422, message=refusal)
    number, run = await open_pull(fleet)
    run.start()

    _, granted = await claim(fleet, run, int(run.inputs["job"]))
    await Wire(fleet.hub.session, fleet.url, granted["token"]).work()

    assert (await fleet.verdict(number)).conclusion == "success"


async def test_cancelling_the_job_cancels_its_run(fleet):
    number, run = await open_pull(fleet)

    await fleet.maintainer.close(number)

    await eventually(lambda: run.conclusion == "cancelled")


async def test_runs_that_end_without_taking_the_job_are_retried_and_then_reported(fleet):
    number, run = await open_pull(fleet)
    for _ in range(2):
        run.complete("failure")
        await next_look(fleet)
        run = await asyncio.wait_for(fleet.hub.dispatched(), 60)
    run.complete("failure")
    await next_look(fleet)

    check = await fleet.verdict(number)
    assert check.conclusion == "failure"
    assert "keep ending without a result" in check.summary


async def test_a_run_that_never_starts_is_noticed_and_cancelled(fleet):
    number, run = await open_pull(fleet)

    await fleet.settle()
    fleet.skip(3600)

    assert (await fleet.verdict(number)).conclusion == "timed_out"
    await next_look(fleet)
    await eventually(lambda: run.conclusion == "cancelled")


@pytest.mark.parametrize(
    "fleet", [{name: text for name, text in files().items() if name != WORKFLOW}], indirect=True
)
async def test_a_missing_workflow_file_is_explained(fleet):
    check = await fleet.verdict(await fleet.pull())

    assert check.conclusion == "failure"
    assert "must be on the default branch" in check.summary
