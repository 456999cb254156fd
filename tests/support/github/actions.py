"""Workflow dispatch and runs. Nothing executes them: whoever awaits `hub.dispatched()` plays the runner."""

import json
import secrets
import zlib

from kernelgate.errors import GitError
from kernelgate_demo.localhub.calls import Call, Routes
from kernelgate_demo.localhub.refusals import ApiError, found
from kernelgate_demo.localhub.shapes import dated, links, simple_commit
from kernelgate_demo.localhub.state import Json
from tests.support.github import oidc
from tests.support.github.workflow_runs import WorkflowRun

routes = Routes()
INPUT_LIMIT = 25


@routes("POST ~/actions/workflows/{file}/dispatches", "actions:write", role="write", status=204)
async def dispatch(call: Call) -> Json | None:
    repo, name, path = call.repo, call.body.need("ref", str), f".github/workflows/{call.params['file']}"
    try:
        workflow = await repo.git.run("cat-file", "blob", f"refs/heads/{repo.default_branch}:{path}")
    except GitError:
        raise ApiError(404, "Not Found") from None
    if "workflow_dispatch" not in workflow:
        raise ApiError(422, "Workflow does not have 'workflow_dispatch' trigger")
    ref = next(
        (ref for ref in (name, f"refs/heads/{name}", f"refs/tags/{name}") if ref in repo.git.refs), None
    )
    if ref is None:
        raise ApiError(422, f"No ref found for: {name}")
    given = call.body.get("inputs", dict) or {}
    if len(given) > INPUT_LIMIT:
        raise ApiError(422, f"No more than {INPUT_LIMIT} inputs are allowed")
    inputs = {key: value if isinstance(value, str) else json.dumps(value) for key, value in given.items()}
    run = WorkflowRun(repo, path, ref, found(await repo.git.commit(ref)), inputs)
    run.env = {
        "ACTIONS_ID_TOKEN_REQUEST_URL": f"{call.world.state.url}{oidc.PATH}/{repo.id}/{run.id}?api-version=2",
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN": secrets.token_urlsafe(32),
    }
    call.world.workflow_runs[repo][run.id] = run
    call.world.dispatched.put_nowait(run)
    if not call.body.get("return_run_details", bool):
        return None
    call.status, shape = 200, _shape(call, run)
    return {"workflow_run_id": run.id, "run_url": shape["url"], "html_url": shape["html_url"]}


def _shape(call: Call, run: WorkflowRun) -> Json:
    url, repo = f"{call.shapes.api(run.repo)}/actions/runs/{run.id}", call.shapes.repo(run.repo)
    return {
        **dated(run), **links(url, "artifacts cancel check_suite jobs logs rerun workflow"), "url": url,
        "html_url": f"{call.shapes.web(run.repo)}/actions/runs/{run.id}", "path": run.path,
        "workflow_id": zlib.crc32(run.path.encode()), "display_title": run.path, "run_attempt": 1,
        "run_number": list(call.world.workflow_runs[run.repo]).index(run.id) + 1,
        "event": "workflow_dispatch",
        "status": run.status, "conclusion": run.conclusion, "head_branch": run.ref.split("/", 2)[2],
        "head_sha": run.commit.sha, "head_commit": simple_commit(run.commit), "repository": repo,
        "head_repository": repo, "pull_requests": [],
    }  # fmt: skip


def _run(call: Call) -> WorkflowRun:
    return found(call.world.workflow_runs[call.repo].get(int(call.params["id"])))


@routes("GET ~/actions/runs/{id}", "actions:read")
async def get_run(call: Call) -> Json:
    return _shape(call, _run(call))


@routes("POST ~/actions/runs/{id}/cancel", "actions:write", role="write", status=202)
async def cancel_run(call: Call) -> Json:
    run = _run(call)
    if run.status == "completed":
        raise ApiError(409, "Cannot cancel a workflow run that is completed.")
    run.complete("cancelled")
    return {}
