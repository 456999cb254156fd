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


def _save(call: Call, label: Label, name: str) -> Json:
    labels, color = call.repo.labels, call.body.get("color", str) or label.color
    description = call.body.text("description", DESCRIPTION_LIMIT)
    if labels.get(name.lower(), label) is not label:
        raise invalid("name", "name is taken", "already_exists")
    if not re.fullmatch(r"[0-9a-fA-F]{6}", color):
        raise invalid("color", "color must be six hexadecimal digits", "invalid")
    labels.pop(label.name.lower(), None)
    label.name, label.color, label.description = name, color, description or label.description
    labels[name.lower()] = label
    return call.shapes.label(call.repo, label)


@routes("POST ~/labels", WRITE, role="write", status=201)
async def create_label(call: Call) -> Json:
    name = call.body.need_text("name", NAME_LIMIT)
    return _save(call, Label(name), name)


def _label(call: Call) -> Label:
    return found(call.repo.labels.get(call.params["name"].lower()))


@routes("GET ~/labels/{name}", READ)
async def get_label(call: Call) -> Json:
    return call.shapes.label(call.repo, _label(call))


@routes("PATCH ~/labels/{name}", WRITE, role="write")
async def update_label(call: Call) -> Json:
    label = _label(call)
    return _save(call, label, call.body.text("new_name", NAME_LIMIT) or label.name)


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
    """As on GitHub, a label that the repository lacks is created, grey and undescribed."""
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
