"""The few GraphQL operations that REST has no route for, recognised by their text."""

import re

from kernelgate_demo.localhub.calls import Call, Routes
from kernelgate_demo.localhub.refusals import ApiError, Fields
from kernelgate_demo.localhub.shapes import node_id
from kernelgate_demo.localhub.state import Json, Pull

routes = Routes()
_DUPLICATE = re.compile(
    r"\{repository\([^)]*\)\{issue\([^)]*\)\{duplicateOf\{numberrepository\{nameWithOwner\}{5}$"
)
_DRAFT = re.compile(r"^mutation.*\{(convertPullRequestToDraft|markPullRequestReadyForReview)\(")


def _failure(kind: str, message: str, data: Json | None = None) -> Json:
    return {"data": data, "errors": [{"type": kind, "message": message}]}


@routes("POST /graphql")
async def graphql(call: Call) -> Json:
    if call.caller.token is None:
        raise ApiError(401, "This endpoint requires you to be authenticated.")
    query = re.sub(r"[\s,]", "", call.body.need("query", str))
    variables = Fields(call.body.get("variables", dict) or {})
    try:
        if _DUPLICATE.search(query):
            return _duplicate_of(call, variables)
        if mutation := _DRAFT.search(query):
            return _set_draft(call, mutation[1], variables)
    except ApiError as error:
        return _failure("FORBIDDEN" if error.status == 403 else "UNPROCESSABLE", str(error))
    return _failure("UNPROCESSABLE", "The local GitHub does not know this query.")


def _duplicate_of(call: Call, variables: Fields) -> Json:
    state, name = call.world.state, f"{variables.need('owner', str)}/{variables.need('name', str)}"
    repo, number = state.names.get(name.lower()), variables.need("number", int)
    if repo is None or not call.caller.sees(state, repo):
        return _failure(
            "NOT_FOUND", f"Could not resolve to a Repository named '{name}'.", {"repository": None}
        )
    call.caller.require(repo, "issues:read")
    issue = next((it for it in repo.listed() if it.number == number and not isinstance(it, Pull)), None)
    if issue is None:
        return _failure("NOT_FOUND", f"Could not resolve to Issue {number}.", {"repository": {"issue": None}})
    original, shape = issue.duplicate_of, None
    if original and call.caller.sees(state, original.repo):
        shape = {"number": original.number, "repository": {"nameWithOwner": original.repo.full_name}}
    return {"data": {"repository": {"issue": {"duplicateOf": shape}}}}


def _set_draft(call: Call, mutation: str, variables: Fields) -> Json:
    state, draft = call.world.state, mutation == "convertPullRequestToDraft"
    pulls = (pull for repo in state.repos.values() if call.caller.sees(state, repo) for pull in repo.pulls())
    pull = next((pull for pull in pulls if node_id(pull) in variables.values.values()), None)
    if pull is None:
        return _failure("NOT_FOUND", "Could not resolve to a pull request.")
    call.may_change(pull, "write", author=pull.user)
    if pull.draft != draft:
        pull.draft = draft
        pull.touch()
        action = "converted_to_draft" if draft else "ready_for_review"
        call.world.webhooks.emit_about(pull, action, call.actor)
    return {"data": {mutation: {"pullRequest": {"isDraft": draft}}}}
