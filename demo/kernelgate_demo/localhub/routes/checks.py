"""Check runs and suites, and their buttons."""

import re
import time
from dataclasses import asdict

from kernelgate_demo.localhub.calls import Call, Routes, World
from kernelgate_demo.localhub.changes import suite_for
from kernelgate_demo.localhub.refusals import ApiError, Fields, found, invalid
from kernelgate_demo.localhub.state import Account, Action, Annotation, App, CheckRun, CheckSuite, Json

routes = Routes()
CONCLUSIONS = ("success", "failure", "neutral", "skipped", "cancelled", "timed_out", "action_required")
OUTPUT_BYTES = 65_535


def announce_run(world: World, run: CheckRun, action: str, sender: Account, **more: object) -> None:
    shape, suite = world.shapes.check_run(run), run.suite
    world.webhooks.emit(suite.repo, "check_run", action, sender, only=suite.app, check_run=shape, **more)


def announce_suite(world: World, suite: CheckSuite, action: str, sender: Account) -> None:
    shape = world.shapes.suite(suite)
    world.webhooks.emit(suite.repo, "check_suite", action, sender, only=suite.app, check_suite=shape)


def _allow_click(run: CheckRun, user: Account) -> None:
    if run.suite.repo.role(user) not in ("write", "maintain", "admin"):
        raise ApiError(403, "Must have write access to the repository")
    if run.status != "completed":
        raise ApiError(422, "A check has buttons only once it completes")


def rerun(world: World, run: CheckRun, user: Account) -> None:
    _allow_click(run, user)
    announce_run(world, run, "rerequested", user)


def rerun_suite(world: World, run: CheckRun, user: Account) -> None:
    _allow_click(run, user)
    announce_suite(world, run.suite, "rerequested", user)


def request_action(world: World, run: CheckRun, user: Account, identifier: str) -> None:
    _allow_click(run, user)
    if all(action.identifier != identifier for action in run.actions):
        raise ApiError(422, "The check has no such button")
    announce_run(world, run, "requested_action", user, requested_action={"identifier": identifier})


def _app(call: Call, suite: CheckSuite | None = None) -> App:
    app = call.actor.app
    if app is None:
        raise ApiError(403, "You must authenticate via a GitHub App.")
    if suite and suite.app is not app:
        raise ApiError(403, "This check belongs to another GitHub App.")
    return app


def _annotation(fields: Fields) -> Annotation:
    level = fields.choice("annotation_level", ("notice", "warning", "failure"))
    return Annotation(
        fields.need("path", str),
        fields.need("start_line", int),
        fields.need("end_line", int),
        level or fields.need("annotation_level", str),
        fields.need_text("message", 64 * 1024, in_bytes=True),
        fields.text("title", 255),
    )


def _action(fields: Fields) -> Action:
    return Action(
        fields.need_text("label", 20), fields.need_text("identifier", 20), fields.need_text("description", 40)
    )


def _apply(run: CheckRun, body: Fields) -> None:
    """Apply a request to a check run. Everything is validated first, so a refusal changes nothing."""
    conclusion = body.choice("conclusion", CONCLUSIONS)
    status = body.choice("status", ("queued", "in_progress", "completed"))
    if conclusion is None and (status == "completed" or "completed_at" in body):
        raise invalid("conclusion", "conclusion is required", "missing_field")
    actions = tuple(map(_action, body.objects("actions", 3))) if "actions" in body else run.actions
    name, external_id, details_url = (body.get(key, str) for key in ("name", "external_id", "details_url"))
    if "output" in body:
        output = Fields(body.need("output", dict))
        annotations = tuple(map(_annotation, output.objects("annotations", 50)))
        run.title, run.summary, run.text = (
            output.need("title", str),
            output.need_text("summary", OUTPUT_BYTES, in_bytes=True),
            output.text("text", OUTPUT_BYTES, in_bytes=True),
        )
        run.annotations += annotations
    run.name, run.actions = name or run.name, actions
    run.external_id, run.details_url = external_id or run.external_id, details_url or run.details_url
    if conclusion:
        run.status, run.conclusion, run.completed = "completed", conclusion, time.time()
    elif run.status != "completed":  # GitHub accepts an attempt to reopen a completed run, and ignores it.
        run.status = status or run.status


def _saved(call: Call, run: CheckRun) -> Json:
    if call.body.get("conclusion", str):
        announce_run(call.world, run, "completed", call.actor)
        if all(each.conclusion for each in run.suite.latest()):
            announce_suite(call.world, run.suite, "completed", call.actor)
    return call.shapes.check_run(run)


@routes("POST ~/check-runs", "checks:write", status=201)
async def create_run(call: Call) -> Json:
    app, sha = _app(call), call.body.need("head_sha", str)
    commit = await call.repo.git.commit(sha) if re.fullmatch(r"[0-9a-f]{40}", sha) else None
    if commit is None:
        raise ApiError(422, f"No commit found for SHA: {sha}")
    run = CheckRun(suite_for(call.repo, app, commit), call.body.need("name", str))
    _apply(run, call.body)
    run.suite.runs.append(run)
    call.repo.check_runs[run.id] = run
    announce_run(call.world, run, "created", call.actor)
    return _saved(call, run)


def _run(call: Call) -> CheckRun:
    return found(call.repo.check_runs.get(int(call.params["id"])))


@routes("GET ~/check-runs/{id}", "checks:read")
async def get_run(call: Call) -> Json:
    return call.shapes.check_run(_run(call))


@routes("PATCH ~/check-runs/{id}", "checks:write")
async def update_run(call: Call) -> Json:
    run = _run(call)
    _app(call, run.suite)
    _apply(run, call.body)
    return _saved(call, run)


@routes("GET ~/check-runs/{id}/annotations", "checks:read")
async def list_annotations(call: Call) -> list[Json]:
    run = _run(call)
    blobs = f"{call.shapes.web(call.repo)}/blob/{run.suite.commit.sha}"
    unset = dict.fromkeys(("start_column", "end_column", "raw_details"))
    return [
        {**asdict(each), **unset, "blob_href": f"{blobs}/{each.path}"} for each in call.page(run.annotations)
    ]


@routes("GET ~/commits/{ref}/check-runs", "checks:read")
async def list_for_ref(call: Call) -> Json:
    commit = await call.repo.git.commit(call.params["ref"])
    if commit is None:
        raise ApiError(422, f"No commit found for SHA: {call.params['ref']}")
    runs = [
        run
        for suite in call.repo.suites.get(commit.sha, [])
        if call.number("app_id", suite.app.id) == suite.app.id
        for run in (suite.runs if call.query.get("filter") == "all" else suite.latest())
        if call.query.get("check_name", run.name) == run.name
    ]
    runs.sort(key=lambda run: -run.id)
    return {"total_count": len(runs), "check_runs": [call.shapes.check_run(run) for run in call.page(runs)]}
