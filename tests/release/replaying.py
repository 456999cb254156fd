"""Plays the released runner's side of a transcript, and reads the answers as that runner does."""

import functools
import json

from jsonschema import Draft202012Validator

from tests.release.recorded import assert_kept, recorded


@functools.cache
def _schema(message):
    return recorded("protocol-schemas")[message]


def as_read(message, value):
    """Return a message as the released runner understands it: defaults filled in, unknown keys dropped.

    It ignores unknown keys everywhere except in a lease's suites, where one makes the lease unreadable.
    """
    schema = _schema(message)
    Draft202012Validator(schema).validate(value)
    return _known(value, schema, schema.get("$defs"))


def _known(value, schema, definitions):
    if value is None:
        return None
    if "anyOf" in schema:  # Always a type or null.
        return _known(value, schema["anyOf"][0], definitions)
    if "$ref" in schema:
        return _known(value, definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "properties" in schema:
        return {
            key: _known(value.get(key, part.get("default")), part, definitions)
            for key, part in schema["properties"].items()
        }
    if isinstance(part := schema.get("additionalProperties"), dict):
        return {key: _known(each, part, definitions) for key, each in value.items()}
    if "items" in schema:
        return [_known(each, schema["items"], definitions) for each in value]
    return value


async def post(bench, token, path, body, version="1"):
    """Send a request with the released runner's headers. Returns the status and the JSON, if any."""
    headers = {"Authorization": f"Bearer {token}", "Kernelgate-Protocol": version}
    async with bench.hub.session.post(bench.url + path, json=body, headers=headers) as reply:
        text = await reply.text()
        return reply.status, json.loads(text) if text else None


async def replay(bench, tokens, steps, commits=None):
    """Send each request and hold its answer to the recorded one. `commits` maps recorded SHAs to today's."""
    leases = {}
    for step in steps:
        path = "/".join(leases.get(part, part) for part in step["path"].split("/"))
        if path.endswith("/leases"):
            await bench.settle()
        status, answer = await post(bench, tokens[step["runner"]], path, step["request"])
        assert status == step["status"], (step["path"], answer)
        if path.endswith("/hello"):
            assert as_read("Welcome", answer) == as_read("Welcome", step["answer"])
        elif path.endswith("/leases") and answer:
            leases[step["answer"]["id"]] = answer["id"]
            _assert_same_lease(bench, step["answer"], answer, commits or {})
    await bench.settle()


def _assert_same_lease(bench, old, new, commits):
    old, new = as_read("Lease", old), as_read("Lease", new)
    source = old["source"]
    source |= {key: commits.get(source[key], source[key]) for key in ("head", "base")}
    source["clone_url"] = bench.hub.clone_url(bench.project.repo)
    assert new["source"]["token"]
    del old["id"], old["job"], source["token"]
    # The cache only saves time. It leaves out failures that have no evidence, and a retest gets none of it.
    cached = [result for result in old["hints"].pop("base_results") if result["status"] != "failed"]
    assert [result for result in new["hints"]["base_results"] if result["status"] != "failed"] in (cached, [])
    assert_kept(old, new)
    assert new["spec"] == old["spec"]
