"""Writes `data/`, with the real bot and runner: `python -m tests.release.record`.

It runs at commit f881d9f only, and is kept to show where the data came from. The data is never rewritten.
"""

import asyncio
import contextlib
import itertools
import json
import re
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from aiohttp import web
from kernelgate_cli.localhub import state
from sqlalchemy import Double

from kernelgate import protocol
from kernelgate_bot.settings import Settings, variable_for
from kernelgate_bot.store import runners, schema
from kernelgate_runner.agent import run_agent
from kernelgate_runner.settings import RunnerSettings
from tests.release import surface, viewing
from tests.release.internals import config_schemas
from tests.release.recorded import DATA
from tests.release.replaying import post
from tests.release.restoring import dialect, open_site
from tests.release.viewing import HOME
from tests.support.bench import CONFIG, SUITE, open_bench
from tests.support.hub import checked_hub, create_project
from tests.support.postgres import Postgres

A, OFF = "tests/test_a.py", "tests/test_off.py"
TESTS = "def test_one(): pass\ndef test_two(): pass\n"
BROKEN = "def test_one(): pass\ndef test_two(): assert False, '[[new failure]]'\n"
KNOWN = "def test_known(): assert False, '[[old failure]]'\n"
POLICY = SUITE + "disabled: {probe_runs: 2, probe_budget_minutes: %d}\n"
JSON_LINES = (
    "affected --base HEAD^",
    "affected --base HEAD^^ --head HEAD^",
    "check-config",
    "devices --config ../runner.yml",
    "disabled --base HEAD^ --offline --repo acme/kernels",
    "doctor runner --config ../runner.yml",
    "probe --runs 1 --runner-config ../runner.yml",
    "test --base HEAD^ --runner-config ../runner.yml",
)
OTHER_VARIABLES = """ACTIONS_ID_TOKEN_REQUEST_TOKEN ACTIONS_ID_TOKEN_REQUEST_URL GITHUB_TOKEN
KERNELGATE_FEATURES KERNELGATE_GITHUB_API KERNELGATE_RUNNER_TOKEN KERNELGATE_TESTS_FILE KERNELGATE_URL
KERNELGATE_DEVICE XDG_CACHE_HOME"""


def write(name, value):
    (DATA / name).parent.mkdir(exist_ok=True)
    (DATA / name).write_text(value if isinstance(value, str) else _lines(value) + "\n")


def _lines(value, depth=2):
    """Format JSON with a line for each item of its outer levels."""
    if depth and value and isinstance(value, dict):
        items = (f"{json.dumps(key)}: {_lines(each, depth - 1)}" for key, each in value.items())
        return "{\n" + ",\n".join(items) + "\n}"
    if depth and value and isinstance(value, list):
        return "[\n" + ",\n".join(_lines(each, depth - 1) for each in value) + "\n]"
    return json.dumps(value)


def marked(name, until, body="pass"):
    return f'@pytest.mark.disabled(until="{until}", reason="[[driver bug]]")\ndef {name}(): {body}\n'


class Tap:
    """Carries runners' requests to the bot, and keeps each exchange."""

    def __init__(self, bench):
        self.bench, self.tokens, self.steps = bench, {}, []

    async def add(self, name):
        with patch.object(runners, "secrets") as secrets:
            secrets.token_urlsafe.return_value = secrets.token_hex.return_value = f"not-a-secret-{name}"
            async with self.bench.database.write() as tx:
                self.tokens[name] = await runners.add(tx, name, ["acme/kernels"])

    async def send(self, runner, path, request):
        status, answer = await post(self.bench, self.tokens[runner], path, request)
        kept = json.loads(re.sub(r"ghs_[^\"]+", "not-a-secret", json.dumps(answer)))
        self.steps.append(
            {"runner": runner, "path": path, "request": request, "status": status, "answer": kept}
        )
        return status, answer

    async def _forward(self, request):
        status, answer = await self.send("real-runner", request.path, await request.json())
        return web.json_response(answer, status=status) if answer else web.Response(status=status)

    async def run_job(self):
        """Have the real runner do one job. Returns its exchanges."""
        await self.bench.settle()
        self.steps, server = [], web.ServerRunner(web.Server(self._forward))
        await server.setup()
        await web.TCPSite(server, "127.0.0.1", 0).start()
        place = {"url": f"http://127.0.0.1:{server.addresses[0][1]}", "work_dir": self.bench.folder / "work"}
        await run_agent(RunnerSettings(**surface.DECLARED, **place), self.tokens["real-runner"], once=True)
        await server.cleanup()
        await self.bench.settle()
        assert self.steps[-1]["request"]["ending"] == "done", self.steps
        return self.steps

    async def lease(self, runner, device):
        await self.bench.settle()
        asked = {"device": device, "sandboxed": True, "wait_seconds": 5}
        status, lease = await self.send(runner, "/api/v1/leases", asked)
        assert status == 200
        return lease

    async def update(self, runner, lease, sequence, report, ending="done"):
        update = {"sequence": sequence, "report": report, "ending": ending}
        assert (await self.send(runner, f"/api/v1/leases/{lease['id']}/updates", update))[0] == 204


def passes(lease):
    if markers := lease["spec"]["probes"]:
        where = ({key: each[key] for key in ("path", "line", "test")} for each in markers)
        return {"probes": [each | {"outcome": "passes", "runs": 2} for each in where]}
    listed = [{"id": f"{A}::{name}", "path": A} for name in ("test_one", "test_two")]
    results = [{"id": each["id"], "status": "passed", "seconds": 0.5} for each in listed]
    return {"planned": listed, "results": results, "compared": True, "base_planned": listed}


async def record_transcript(hub, folder):
    slow = "import time\ndef test_slow(): time.sleep(7)\n"  # Long enough for a heartbeat.
    files = {CONFIG: POLICY % 60, A: TESTS + KNOWN, OFF: "import pytest\n" + marked("test_fixed", "ACME-1")}
    async with open_bench(hub, folder, files) as bench:
        await (tap := Tap(bench)).add("real-runner")
        scenes = [{"steps": await tap.run_job()}]
        for change in (
            {A: BROKEN + KNOWN + slow},
            {A: TESTS + KNOWN + "# Edit\n", OFF: "def test_fixed(): pass\n"},
        ):
            number = await bench.pull(change)
            steps, check = await tap.run_job(), await bench.check(number)
            scenes.append(
                {"files": change, "head": check.head_sha, "conclusion": check.conclusion, "steps": steps}
            )
        base = bench.project.repo.git.branch("main")
        write("transcript.json", _lines({"files": files, "base": base, "scenes": scenes}, 4) + "\n")


async def finish_runs(bench, tap, off):
    await bench.maintainer.close(1)
    device = (await tap.run_job())[0]["request"]["devices"][0]["device"]
    await bench.pull({A: TESTS + "# Passes\n"}, "[[passing]]")
    await tap.run_job()
    for command in ("/retest repeat=2", "/probe test=test_broken"):
        await bench.say(5, f"{command}\n/urgency high")
        await tap.run_job()
    await bench.hub.create_merge_group(bench.project.repo, 5)
    await tap.run_job()
    await bench.pull({A: BROKEN}, "[[failing]]", branch="failing")
    await tap.run_job()
    await bench.maintainer.push("failing", {"tests/test_c.py": KNOWN + "# Edit\n"})
    await tap.run_job()
    off = off.replace(marked("test_fixed", "#1"), "def test_fixed(): pass\n") + marked("test_added", "ACME-1")
    await bench.pull({"tests/conftest.py": "collect_ignore = ['test_b.py']\n", OFF: off}, "[[losing]]")
    await tap.run_job()
    await bench.pull({A: BROKEN + "# Accepted\n"}, "[[overridden]]")
    await tap.run_job()
    await bench.say(8, "/override [[accepted risk]]")
    await bench.say(8, "/cancel now please")  # Refused, with a reply.
    return device


async def leave_work(bench, tap, device):
    """Lease a probe job and a test job, and queue more of both. Returns the leases."""
    await bench.maintainer.close(2)
    probing = await tap.lease("probing-runner", device)
    await bench.maintainer.close(3)
    await bench.pull({A: TESTS + "# Running\n"}, "[[running]]")
    testing = await tap.lease("busy-runner", device)
    report = passes(testing)
    await tap.update("busy-runner", testing, 1, report | {"results": report["results"][:1]}, None)
    await bench.pull({A: TESTS + "# Queued\n"}, "[[queued]]")
    await bench.say(10, "/probe test=test_fixed")
    await (outsider := bench.project.outsider).fork()
    await bench.pull({A: TESTS + "# Approved\n"}, "[[approved]]", by=outsider)
    await bench.say(11, f"/ok-to-test {await outsider.head_sha(11)}")
    await bench.pull({A: TESTS + "# Held\n"}, "[[held]]", by=outsider)
    await tap.send("idle-runner", "/api/v1/hello", {"devices": [{"device": device}], "sandboxed": True})
    async with bench.database.write() as tx:
        await runners.revoke(tx, "revoked-runner")
    await bench.settle()
    return probing, testing


async def crawl(bench):
    seen, wanted = {}, {"/", f"{HOME}/runners", f"{HOME}/disabled"}
    wanted |= {f"{HOME}/runs/{number}" for number in range(1, 20)}
    while wanted:
        seen |= await viewing.pages(bench, sorted(wanted))
        found = [page for page in seen.values() if isinstance(page, dict)]
        wanted = {link for page in found for link in page.get("links", ())} - seen.keys()
    return {"github": await viewing.github(bench), "pages": {k: v for k, v in seen.items() if v != 404}}


def dump(url):
    if dialect(url) == "sqlite":
        with contextlib.closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
            return "\n".join(connection.iterdump()) + "\n"
    text = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", url], text=True)
    return re.sub(r"(?m)^(--.*|\\(un)?restrict .*|)\n", "", text)


def describe_github(bench):
    repo, keys = bench.project.repo, ("name", "status", "conclusion", "external_id", "details_url")
    issues = [
        {
            **{key: getattr(each, key) for key in ("title", "body", "state")},
            "author": each.user.login,
            "branch": getattr(each, "head_ref", None),
            "labels": [label.name for label in each.labels],
            "comments": [[comment.user.login, comment.body] for comment in each.comments],
        }
        for each in repo.issues.values()
    ]
    checks = [
        {key: value for key in keys if (value := getattr(each, key))}
        | {"head_sha": each.suite.commit.sha, "output": {"title": each.title, "summary": each.summary}}
        for each in repo.check_runs.values()
    ]
    ids = {"app": bench.project.app.id, "installation": bench.project.installation.id, "repository": repo.id}
    return {"ids": ids, "github_url": bench.hub.url, "issues": issues, "checks": checks}


async def record_database(hub, folder, url):
    name = dialect(url)
    off = "import pytest\n" + marked("test_fixed", "#1") + marked("test_broken", "#1", "assert False")
    off += marked("test_leased", "#2") + marked("test_queued", "#3")
    files = {CONFIG: POLICY % 0, A: TESTS, "tests/test_b.py": "def test_lost(): pass\n", OFF: off}
    project = await create_project(hub, files | {"tests/test_c.py": KNOWN})
    for title in ("first", "second", "third"):
        await project.maintainer.open_issue(f"[[{title} blocker]]")
    async with open_site(project, folder, url) as bench:
        tap = Tap(bench)
        for each in ("real", "probing", "busy", "idle", "revoked"):
            await tap.add(f"{each}-runner")
        device = await finish_runs(bench, tap, off)
        probing, testing = await leave_work(bench, tap, device)

        write(f"{name}/dump.sql", dump(url))
        times = {
            t.name: [c.name for c in t.c if isinstance(c.type, Double)] for t in schema.metadata.sorted_tables
        }
        world = {"dumped_at": time.time(), "time_columns": {k: v for k, v in times.items() if v}}
        write(f"{name}/world.json", world | {"tokens": tap.tokens} | describe_github(bench))
        forked = [
            f"--refspec=refs/pull/{n}/head:refs/heads/{project.repo.issues[n].head_ref}" for n in (11, 12)
        ]
        export = ["git", "fast-export", *forked, "--branches", "refs/pull/11/head", "refs/pull/12/head"]
        write(
            f"{name}/repository.fast-export",
            subprocess.check_output(export, cwd=project.repo.git.path, text=True),
        )
        write(f"{name}/shown-before.json", await crawl(bench) | {"runners": await viewing.runners(url)})

        tap.steps = []
        await tap.update("busy-runner", testing, 2, {"results": passes(testing)["results"][1:]})
        await tap.update("probing-runner", probing, 1, passes(probing))
        for _ in range(4):
            lease = await tap.lease("idle-runner", device)
            await tap.update("idle-runner", lease, 1, passes(lease))
        await bench.settle()
        write(f"{name}/carrying-on.json", _lines(tap.steps, 1) + "\n")
        after = await crawl(bench)
        write(
            f"{name}/shown-after.json",
            after | {"pages": {k: v for k, v in after["pages"].items() if "/tests/" not in k}},
        )
        if name == "sqlite":
            await record_surface(bench, folder, after["pages"])


async def record_surface(bench, folder, pages):
    run = f"{HOME}/runs/2"
    gets = ["/", "/healthz", "/metrics", "/auth/sign-in", "/auth/callback", HOME, f"{HOME}/", run]
    gets += [f"{HOME}/{each}" for each in ("runners", "disabled", "disabled.csv")]
    gets += [
        f"{run}/junit.xml",
        f"{run}/results.json",
        next(each for each in pages if f"{run}/tests/" in each),
    ]
    posts = [f"/api/v1/{each}" for each in ("hello", "leases", "leases/0a/updates", "actions/token")]
    routes = [f"GET {each}" for each in gets] + [
        f"POST {each}" for each in ("/webhook", "/auth/sign-out", *posts)
    ]
    sample, examples = surface.sample_project(folder), {}
    for number, (name, field) in enumerate(Settings.model_fields.items(), 101):
        example = {int: f"{number}", float: f"{number}.5"}.get(field.annotation, f"value-{number}")
        examples[variable_for(name)] = (
            f"http://127.0.0.1:{number}" if name in ("github_api", "public_url") else example
        )
    outputs = {line: await asyncio.to_thread(surface.json_output, sample, line) for line in JSON_LINES}
    found = {
        "commands": surface.commands_and_flags(),
        "json": {line: {"exit_code": code, "keys": sorted(keys)} for line, (code, keys) in outputs.items()},
        "config": {name: sorted(surface.config_keys(each)) for name, each in config_schemas().items()},
        "bot_variables": examples,
        "other_variables": OTHER_VARIABLES.split(),
        "routes": {route: await surface.answer_to(bench, route) for route in routes},
        "metrics": sorted(await surface.metrics(bench)),
        "slash_commands": sorted(await surface.slash_commands(bench, 5)),
    }
    write("surface.json", json.dumps(found, indent=1) + "\n")


async def main(folder):
    messages = ("Hello", "Welcome", "LeaseRequest", "Lease", "Update", "ActionsClaim", "ActionsGrant")
    schemas = {name: getattr(protocol, name).model_json_schema() for name in messages}
    write("protocol-schemas.json", _lines(schemas, 3) + "\n")
    state._ids = itertools.count(1)  # The local GitHub counts from 1001, so no later id meets a stored one.
    async with checked_hub(folder / "hub") as hub:
        await record_transcript(hub, Path(tempfile.mkdtemp(dir=folder)))
    with tempfile.TemporaryDirectory() as sockets:
        postgres = Postgres(max(Path("/usr/lib/postgresql").glob("*/bin")), Path(sockets))
        try:
            for url in (f"sqlite:///{folder}/release.db", postgres.new_database()):
                async with checked_hub(folder / f"hub-{dialect(url)}") as hub:
                    await record_database(hub, Path(tempfile.mkdtemp(dir=folder)), url)
        finally:
            postgres.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
