"""Issues and their events. Pull requests are issues too."""

from collections.abc import Iterable
from typing import TypeVar

from kernelgate_demo.localhub.calls import Call, Routes
from kernelgate_demo.localhub.changes import follow_head, set_state
from kernelgate_demo.localhub.refusals import invalid
from kernelgate_demo.localhub.routes.labels import add_labels, label_names
from kernelgate_demo.localhub.shapes import identity, stamp
from kernelgate_demo.localhub.state import Issue, IssueEvent, Json, Pull

routes = Routes()
TITLE_LIMIT = 256
BODY_LIMIT = 65_536
Listed = TypeVar("Listed", bound=Issue)


def in_order(call: Call, issues: Iterable[Listed]) -> list[Listed]:
    state, by_update = call.query.get("state", "open"), call.query.get("sort") == "updated"
    return sorted(
        (issue for issue in issues if state in ("all", issue.state)),
        key=lambda issue: issue.updated if by_update else issue.number,
        reverse=call.query.get("direction") != "asc",
    )


@routes("GET ~/issues", "issues:read")
async def list_issues(call: Call) -> list[Json]:
    creator = call.query.get("creator", "").lower()
    labels = set(filter(None, call.query.get("labels", "").lower().split(",")))
    issues = [
        issue
        for issue in in_order(call, call.repo.listed())
        if creator in ("", issue.user.login.lower()) and labels <= {it.name.lower() for it in issue.labels}
    ]
    return [call.shapes.issue(issue) for issue in call.page(issues)]


@routes("POST ~/issues", "issues:write", status=201)
async def create_issue(call: Call) -> Json:
    repo = call.repo
    title, body = call.body.need_text("title", TITLE_LIMIT), call.body.text("body", BODY_LIMIT)
    # GitHub silently drops the labels of those who may not set them.
    labels = label_names(call) if call.actor.app or repo.role(call.actor) != "read" else []
    async with repo.git.lock:
        issue = Issue(repo, len(repo.issues) + 1, call.actor, title, body)
        repo.issues[issue.number] = issue
    call.world.webhooks.emit_about(issue, "opened", call.actor)
    add_labels(call, issue, labels)
    return call.shapes.issue(issue)


@routes("GET ~/issues/{number}", "issues|pull_requests:read")
async def get_issue(call: Call) -> Json:
    return call.shapes.issue(call.issue())


async def _prepare_reopening(pull: Pull) -> None:
    head = pull.head_repo.git.branch(pull.head_ref)
    if pull.merged_by or head is None:
        raise invalid("state", "state cannot be changed: the pull request is merged or its branch is gone")
    await follow_head(pull, head)


async def edit(call: Call, issue: Issue, changes: Json) -> None:
    """Apply the request's title, body and state. `changes` holds what the caller has changed already."""
    title = call.body.text("title", TITLE_LIMIT) or issue.title
    body = call.body.text("body", BODY_LIMIT) if "body" in call.body else issue.body
    state = call.body.choice("state", ("open", "closed")) or issue.state
    reason = call.body.choice("state_reason", ("completed", "not_planned", "duplicate", "reopened"))
    if isinstance(issue, Pull) and (issue.state, state) == ("closed", "open"):
        await _prepare_reopening(issue)
    for name, old, new in (("title", issue.title, title), ("body", issue.body, body)):
        if old != new:
            changes[name] = {"from": old or ""}
    if changes:
        issue.title, issue.body = title, body
        issue.touch()
        call.world.webhooks.emit_about(issue, "edited", call.actor, changes=changes)
    set_state(call.world, issue, state, call.actor, reason)


@routes("PATCH ~/issues/{number}", "issues|pull_requests:write")
async def update_issue(call: Call) -> Json:
    issue = call.issue()
    call.may_change(issue, "triage", author=issue.user)
    await edit(call, issue, {})
    return call.shapes.issue(issue)


@routes("GET ~/issues/{number}/events", "issues|pull_requests:read")
async def list_events(call: Call) -> list[Json]:
    def shape(event: IssueEvent) -> Json:
        return {
            **identity(event),
            **call.shapes.via(event.actor),
            **({"label": {"name": event.label.name, "color": event.label.color}} if event.label else {}),
            "url": f"{call.shapes.api(call.repo)}/issues/events/{event.id}",
            "event": event.event,
            "actor": call.shapes.user(event.actor),
            "commit_id": None,
            "commit_url": None,
            "created_at": stamp(event.created),
        }

    return [shape(event) for event in call.page(call.issue().events)]
