"""The buttons on a page. They act through the API's routes, so they have its rules and its webhooks."""

from collections.abc import Mapping

from aiohttp import web

from kernelgate_demo.localhub.api import API
from kernelgate_demo.localhub.calls import WORLD
from kernelgate_demo.localhub.refusals import ApiError
from kernelgate_demo.localhub.routes.checks import request_action, rerun, rerun_suite
from kernelgate_demo.localhub.state import Issue, Pull, Repo


async def press(request: web.Request, repo: Repo, issue: Issue | None, form: Mapping[str, str]) -> None:
    """Carry out the button that the form's `do` names, as the form's `user`."""
    world, api, below = request.app[WORLD], request.app[API], f"/repos/{repo.full_name}"
    user = world.state.users().get(form.get("user", ""))
    if user is None:
        raise ApiError(422, "Choose a user")
    runs = {str(key): run for key, run in repo.check_runs.items()}
    match form.get("do", "").split(" ", 2):
        case ["comment"] if issue:
            if not form.get("body", "").strip():
                raise ApiError(422, "Write a comment first")
            await api.act(user, "POST", f"{below}/issues/{issue.number}/comments", body=form["body"])
        case ["close", reason] if issue:
            await api.act(
                user, "PATCH", f"{below}/issues/{issue.number}", state="closed", state_reason=reason
            )
        case ["reopen"] if issue:
            await api.act(user, "PATCH", f"{below}/issues/{issue.number}", state="open")
        case ["merge" | "bypass" as how, sha] if isinstance(issue, Pull):
            if how == "merge" and issue.unmet_requirement:  # The API would let an admin through unasked.
                raise ApiError(405, issue.unmet_requirement)
            await api.act(user, "PUT", f"{below}/pulls/{issue.number}/merge", sha=sha)
        case ["rerun", key] if key in runs:
            rerun(world, runs[key], user)
        case ["rerun-suite", key] if key in runs:
            rerun_suite(world, runs[key], user)
        case ["action", key, identifier] if key in runs:
            request_action(world, runs[key], user, identifier)
        case _:
            raise ApiError(422, "This page has no such button")
