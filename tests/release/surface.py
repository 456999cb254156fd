"""Lists the public names of the installed kernelgate, in the same way at the release and today."""

import contextlib
import io
import json
import os
import re
import runpy
import sys
from unittest.mock import patch

from tests.support.repos import Repo, kernelgate

_CONFIG = """
suites:
  unit: {type: pytest, root: tests, devices: [cpu], sources: [tests, lib]}
  broken: {type: command, root: other, devices: [cpu], run: "false", report: out.xml}
"""
_MARKED = 'import pytest\n@pytest.mark.disabled(until="#1", reason="broken")\ndef test_off(): pass\n'
DECLARED = {
    "opencl": {"enabled": False},
    "devices": {"host": {"features": ["cpu"], "health": "true", "version": "echo 1.0"}},
}


def output_of(*args, **variables):
    """Run a command in this process, which saves its imports, and return what it prints."""
    with (
        patch.object(sys, "argv", ["kernelgate", *map(str, args)]),
        patch.dict(os.environ, {"KERNELGATE_GITHUB_API": "http://127.0.0.1:9", **variables}),
        contextlib.redirect_stdout(io.StringIO()) as output,
    ):
        try:
            runpy.run_module("kernelgate_cli", run_name="__main__")
        except SystemExit as ending:
            if ending.code:
                raise AssertionError(f"kernelgate {args} exited with {ending.code}") from None
    return output.getvalue()


def commands_and_flags(*words):
    """List each command, and each with every flag that its help shows. `=` marks a flag with a value."""
    options, _, commands = output_of(*words, "--help").partition("\nOptions:\n")[2].partition("\nCommands:\n")
    command = " ".join(("kernelgate", *words))
    found = [command]
    for flags, value in re.findall(r"^  (-[-\w]+(?:(?:, | / )-[-\w]+)*)( \S)?", options, re.MULTILINE):
        found += [f"{command} {flag}{'=' * bool(value)}" for flag in re.findall(r"-[-\w]+", flags)]
    for name in re.findall(r"^  (\w\S*)", commands, re.MULTILINE):
        found += commands_and_flags(*words, name)
    return found


def config_keys(schema, part=None, at=""):
    """List every key of a JSON schema as a dotted path, and every choice as `path=value`."""
    part = schema if part is None else part
    if "$ref" in part:
        part = schema["$defs"][part["$ref"].rpartition("/")[2]]
    found = {at, *(f"{at}={value}" for value in part.get("enum", ()))}
    inner = [(each, at) for each in (*part.get("anyOf", ()), *part.get("oneOf", ()))]
    inner += [(each, f"{at}.{key}".lstrip(".")) for key, each in part.get("properties", {}).items()]
    inner += [(each, f"{at}.*") for each in part.get("patternProperties", {}).values()]
    inner += [(part.get(key), f"{at}.*") for key in ("additionalProperties", "propertyNames")]
    inner += [(part.get("items"), at)]
    for each, path in inner:
        if isinstance(each, dict):
            found |= config_keys(schema, each, path)
    return found - {""}


def json_keys(value, at=""):
    """List every key of a JSON value as a dotted path, with the type of what it holds."""
    if isinstance(value, dict):
        return {key for name, each in value.items() for key in json_keys(each, f"{at}.{name}".lstrip("."))}
    if isinstance(value, list):
        return {f"{at}[]", *(key for each in value for key in json_keys(each, f"{at}[]"))}
    unknown = value is None or at.endswith(".since")  # An age is null when git is slow to give it.
    return {at} if unknown else {at, f"{at}: {type(value).__name__}"}


def sample_project(folder):
    """Commit changes that put an object in every list of objects that a command prints."""
    repo = Repo(folder / "project")
    repo.commit(
        {
            ".github/kernelgate.yml": _CONFIG,
            "tests/test_a.py": "def test_one(): pass\n",
            "tests/test_b.py": "def test_dropped(): pass\n",
        }
    )
    repo.commit({"tests/test_a.py": "def test_one(): assert True\n"})
    repo.commit(
        {
            "tests/conftest.py": "collect_ignore = ['test_b.py']\n",
            "tests/test_off.py": _MARKED,
            "tests/test_wide.cpp": "TEST(A, DISABLED_b) {}\n".encode("utf-16"),
            "other/data.txt": "1\n",
            "unused.cl": "kernel void unused() {}\n",
        }
    )
    (folder / "runner.yml").write_text(json.dumps(DECLARED | {"work_dir": "work"}))
    return repo.path


def json_output(folder, line):
    """Run a command line with `--json` in the sample project."""
    if line.startswith(("affected", "check-config", "disabled")):  # These start no device and no test.
        return 0, json_keys(json.loads(output_of(*line.split(), "--json", "-C", folder)))
    variables = {"XDG_CACHE_HOME": str(folder.parent / "cache"), "KERNELGATE_URL": ""}
    done = kernelgate(*line.split(), "--json", cwd=folder, env=variables)
    assert done.stdout, done.stderr
    return done.returncode, json_keys(json.loads(done.stdout))


async def answer_to(bench, route):
    """Return the status and the content type that an anonymous `METHOD PATH` gets."""
    method, path = route.split()
    headers = {"Kernelgate-Protocol": "1"}
    async with bench.hub.session.request(
        method, bench.url + path, headers=headers, allow_redirects=False
    ) as reply:
        return [reply.status, reply.content_type if reply.status == 200 else None]


async def metrics(bench):
    """List each metric's name with its type, and with each of its labels."""
    async with bench.hub.session.get(f"{bench.url}/metrics") as reply:
        text = await reply.text()
    labelled = re.findall(r"^(\w+)\{(.*)\}", text, re.MULTILINE)
    return {
        *re.findall(r"^# TYPE (.+)", text, re.MULTILINE),
        *(
            f"{name} {label if label.startswith(('kind', 'state')) else label.partition('=')[0]}"
            for name, labels in labelled
            for label in labels.split(",")
        ),
    }


async def slash_commands(bench, number):
    await bench.say(number, "/help")
    return set(re.findall(r"`(/[a-z-]+)", (await bench.replies(number))[-1]))
