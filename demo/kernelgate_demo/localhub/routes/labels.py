"""A repository's labels, and those on an issue."""

import re

from kernelgate_demo.localhub.calls import Call, Routes
from kernelgate_demo.localhub.refusals import ApiError, Fields, found, invalid
from kernelgate_demo.localhub.state import Issue, IssueEvent, Json, Label

routes = Routes()
READ, WRITE = "issues|pull_requests:read", "issues|pull_requests:write"
NAME_LIMIT, DESCRIPTION_LIMIT, PER_ISSUE = 50, 100, 100


@routes("GET ~/labels", READ)
async def list_labels(call: Call) -> list[Json]:
    return [call.shapes.label(call.repo, label) for _, label in call.page(sorted(call.repo.labels.items()))]


@routes("POST ~/labels", WRITE, role="write", status=201)
async def create_label(call: Call) -> Json:
    name = call.body.need_text("name", NAME_LIMIT)
    label = Label(
        name, call.body.get("color", str) or Label.color, call.body.text("description", DESCRIPTION_LIMIT)
    )
    if name.lower() in call.repo.labels:
        raise invalid("name", "name is taken", "already_exists")
    if not re.fullmatch(r"[0-9a-fA-F]{6}", label.color):
        raise invalid("color", "color must be six hexadecimal digits", "invalid")
    call.repo.labels[name.lower()] = label
    return call.shapes.label(call.repo, label)


@routes("GET ~/labels/{name}", READ)
async def get_label(call: Call) -> Json:
    return call.shapes.label(call.repo, found(call.repo.labels.get(call.params["name"].lower())))


def label_names(call: Call) -> list[str]:
    items = call.body.get("labels", list) or []
    return [
        Fields(it if isinstance(it, dict) else {"name": it}).need_text("name", NAME_LIMIT) for it in items
    ]


def _announce(call: Call, issue: Issue, action: str, label: Label) -> None:
    issue.touch()
    issue.events.append(IssueEvent(action, call.actor, label))
    call.world.webhooks.emit_about(issue, action, call.actor, label=call.shapes.label(call.repo, label))


def add_labels(call: Call, issue: Issue, names: list[str]) -> None:
    """Add labels to an issue. As on GitHub, those that the repository lacks are created."""
    if len({name.lower() for name in (*names, *(label.name for label in issue.labels))}) > PER_ISSUE:
        raise invalid("labels", f"Issues cannot have more than {PER_ISSUE} labels")
    for name in names:
        label = call.repo.labels.setdefault(name.lower(), Label(name))
        if label not in issue.labels:
            issue.labels.append(label)
            _announce(call, issue, "labeled", label)


@routes("GET ~/issues/{number}/labels", READ)
async def list_on_issue(call: Call) -> list[Json]:
    return [call.shapes.label(call.repo, label) for label in call.page(call.issue().labels)]


@routes("POST ~/issues/{number}/labels", WRITE)
async def add_to_issue(call: Call) -> list[Json]:
    issue = call.issue()
    call.may_change(issue, "triage")
    add_labels(call, issue, label_names(call))
    return [call.shapes.label(call.repo, label) for label in issue.labels]


@routes("DELETE ~/issues/{number}/labels/{name}", WRITE)
async def remove_from_issue(call: Call) -> list[Json]:
    issue, label = call.issue(), call.repo.labels.get(call.params["name"].lower())
    call.may_change(issue, "triage")
    if label is None or label not in issue.labels:
        raise ApiError(404, "Label does not exist")
    issue.labels.remove(label)
    _announce(call, issue, "unlabeled", label)
    return [call.shapes.label(call.repo, label) for label in issue.labels]
