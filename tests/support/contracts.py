"""Hold the App's requests, and the local GitHub's responses and webhooks, to GitHub's published schemas."""

import contextlib
import functools
import json
import re

import pytest
from jsonschema import Draft4Validator, Draft202012Validator
from jsonschema.exceptions import best_match

from tests.support.needs import shared_folder

# Real events that the schemas at hand leave out.
UNDESCRIBED_EVENTS = {"repository.renamed"}

_valid_outlines = set()


def _nullable(node):
    """JSON Schema does not know OpenAPI 3.0's `nullable`."""
    if node.get("nullable") is not True:
        return node
    return {"anyOf": [{"type": "null"}, {key: value for key, value in node.items() if key != "nullable"}]}


def _current_events(node):
    """Some lists of an App's events predate merge queues; others in the same file have them."""
    if "branch_protection_rule" in node.get("enum", ()):
        node["enum"].append("merge_group")
    return node


@functools.cache
def _document(name):
    text = (shared_folder() / "github" / f"{name}.json").read_text()
    if name == "webhooks":
        return json.loads(text, object_hook=_current_events)
    document = json.loads(text, object_hook=_nullable)
    # An account is a user or an enterprise, as the webhook schema says; this one demands both at once.
    account = document["components"]["schemas"]["installation"]["properties"]["account"]["anyOf"][1]
    account["anyOf"] = account.pop("allOf")
    return document


@functools.cache
def _operations():
    """The most literal path first, as several have a last part that may hold slashes."""

    def part(match):
        name = match[1]
        if name.endswith("_number") or (name.endswith("_id") and name != "workflow_id"):
            return r"\d+"
        return ".+" if name in ("ref", "branch", "path", "basehead") else "[^/]+"

    paths = sorted(_document("rest")["paths"].items(), key=lambda item: -len(re.sub(r"\{\w+\}", "", item[0])))
    return [
        (method.upper(), re.compile(re.sub(r"\{(\w+)\}", part, path)), operation)
        for path, item in paths
        for method, operation in item.items()
    ]


def operation_of(exchange):
    path = re.sub(r"^/repositories/\d+", "/repos/owner/name", exchange.path)
    matching = (
        it for method, pattern, it in _operations() if method == exchange.method and pattern.fullmatch(path)
    )
    return next(matching, None)


def _outline(value):
    """A body less its ids, dates, addresses and prose, so that each kind of body is validated once."""
    if isinstance(value, dict):
        return tuple((key, _outline(item)) for key, item in value.items())
    if isinstance(value, list):
        return frozenset(map(_outline, value))
    if isinstance(value, str) and len(value) < 30 and value.replace("_", "").isalpha():
        return value
    return type(value)


def _errors(where, document, holder, value, *, exact=False):
    components = _document(document)["components"]
    if "$ref" in holder:
        holder = components["responses"][holder["$ref"].rpartition("/")[2]]
    schema = holder.get("content", {}).get("application/json", {}).get("schema")
    key = None if exact else (where, _outline(value))
    if schema is None or key in _valid_outlines:
        return []
    validator = Draft4Validator if document == "rest" else Draft202012Validator
    error = best_match(validator({"allOf": [schema], "components": components}).iter_errors(value))
    if error:
        return [f"{where}: {error.json_path}: {error.message[:300]}"]
    if key:
        _valid_outlines.add(key)
    return []


def exchange_problems(exchange):
    operation = operation_of(exchange)
    if operation is None:
        unknown = exchange.by_app and exchange.path != "/graphql"
        return [f"{exchange.method} {exchange.path}: not an operation of GitHub's"] if unknown else []
    name, wanted, problems = operation["operationId"], operation.get("requestBody"), []
    if exchange.by_app and wanted and (exchange.body is not None or wanted.get("required")):
        problems += _errors(f"{name} request", "rest", wanted, exchange.body, exact=True)
    if response := operation["responses"].get(str(exchange.status)):
        problems += _errors(f"{name} response {exchange.status}", "rest", response, exchange.response)
    elif exchange.status < 300:
        problems.append(f"{name}: GitHub never answers {exchange.status}")
    return problems


def delivery_problems(delivery):
    if delivery.name in UNDESCRIBED_EVENTS:
        return []
    hook = _document("webhooks")["webhooks"].get(re.sub(r"[._]", "-", delivery.name))
    if hook is None:
        return [f"{delivery.name}: not a webhook of GitHub's"]
    return _errors(f"webhook {delivery.name}", "webhooks", hook["post"]["requestBody"], delivery.payload)


def problems(hub):
    found = [problem for exchange in hub.requests for problem in exchange_problems(exchange)]
    found += [problem for delivery in hub.webhooks.log for problem in delivery_problems(delivery)]
    return sorted(set(found))


def assert_contracts(hub):
    """Without the schemas a test still runs, unchecked, and test_contracts.py shows as skipped. CI fails."""
    with contextlib.suppress(pytest.skip.Exception):
        found = problems(hub)
        assert not found, "\n".join(found)
