"""The demo as a newcomer gets it: from a wheel, outside the checkout, through real HTTP, git and OpenCL."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys

import aiohttp
import pytest

from kernelgate_demo.localhub import Person
from kernelgate_runner.devices.discovery import find_devices
from kernelgate_runner.environments.sandbox import sandbox_problem
from kernelgate_runner.settings import RunnerSettings
from tests.support.bench import DECLARED_CPU, FILES
from tests.support.hub import eventually
from tests.support.needs import need
from tests.support.repos import ROOT

COMMAND = [sys.executable, "-m", "kernelgate_cli", "demo"]


@pytest.fixture
def installed(tmp_path):
    """Return the command, in a new environment that has only the wheel and its dependencies."""

    def run(*words):
        subprocess.run([sys.executable, "-m", *words], cwd=ROOT, check=True)

    run("hatchling", "build", "--target", "wheel", "--directory", tmp_path / "dist")
    run("venv", "--without-pip", tmp_path / "venv")
    into = ["--python", tmp_path / "venv/bin/python", "--constraint", "requirements.txt"]
    run("uv", "pip", "install", "--quiet", *into, *(tmp_path / "dist").glob("*.whl"))
    return tmp_path / "venv/bin/kernelgate"


@pytest.mark.slow
def test_the_demo_plays_its_whole_story_from_a_wheel(installed, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Compile only what is imported, once.
    done = subprocess.run([installed, "demo", "--json"], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    shown = json.loads(done.stdout)
    broken, fixed, retested, held, approved, offered, merged = shown["pull_requests"]
    assert (broken["check"], broken["labels"]) == ("failure", ["testing", "urgency_normal"])
    assert broken["comment"].startswith("### ❌ 3 of 3 tests failed\n")
    assert "fill_1d wrote past the end of `out`" in broken["comment"]
    assert "test_fill_1d[33]`: launches" in broken["comment"]
    assert "a record saved 4 tests" in broken["comment"]
    assert "test_reduce" not in broken["comment"]
    assert (fixed["number"], fixed["check"]) == (broken["number"], "success")
    assert fixed["comment"].startswith("### ✅ 3 tests passed\n")

    if any("gpu" in each.device.features for each in find_devices(RunnerSettings())):
        assert retested["check"] == "success"
    else:
        assert retested["check"] == "in_progress"
        assert "No runner with a healthy `gpu` device is online" in retested["comment"]

    blocker, tracking, failing = shown["issues"]
    (notice,) = blocker["comments"]
    assert "test_fill_svm" in notice
    assert (offered["check"], "enables-tests" in offered["labels"]) == ("success", True)
    assert "test_nan_saturates" in tracking["body"]
    assert f"from #{merged['number']}." in failing["body"]
    assert "test_out_of_range_saturates`: failed on this pull request too" in merged["comment"]

    assert (held["check"], "needs-ok-to-test" in held["labels"]) == ("action_required", True)
    need(not asyncio.run(sandbox_problem(RunnerSettings())), "an outsider's commit needs bubblewrap")
    assert (approved["check"], "needs-ok-to-test" in approved["labels"]) == ("success", False)


async def test_keep_starts_with_a_blocker_and_the_pull_requests_that_the_docs_name(installed, tmp_path):
    config = tmp_path / "runner.yml"  # No job fits this device, which keeps the test short.
    idle = {"host": {"features": ["idle"], "health": "true", "version": "echo 1.0"}}
    config.write_text(json.dumps({**DECLARED_CPU, "devices": idle}))
    demo = await asyncio.create_subprocess_exec(
        installed, "demo", "--keep", "--runner-config", config, cwd=tmp_path, stdout=subprocess.PIPE
    )
    try:
        ready = json.loads(await demo.stdout.readline())
        async with aiohttp.ClientSession() as session:
            listed = await session.get(f"{ready['api']}/repos/{ready['repo']}/issues?direction=asc")
            _, tracking, broken, held = await listed.json()
    finally:
        demo.send_signal(signal.SIGTERM)
        assert await demo.wait() == 0
    assert re.search(r"#1`: .*open.*\s+- `test_fill_svm`", tracking["body"]), tracking["body"]
    assert (broken["title"], held["user"]["login"]) == ("Return early in fill_1d", "outsider")


async def test_keep_serves_a_copy_of_a_repository_until_it_is_stopped(repo, tmp_path):
    repo.commit(FILES)
    (tmp_path / "tmp").mkdir()
    config = tmp_path / "runner.yml"
    config.write_text(json.dumps({**DECLARED_CPU, "url": "http://127.0.0.1:1", "work_dir": "kept"}))
    environment = {**os.environ, "TMPDIR": str(tmp_path / "tmp")}
    demo = await asyncio.create_subprocess_exec(
        *COMMAND,
        "--keep",
        "-C",
        repo.path,
        "--runner-config",
        config,
        stdout=subprocess.PIPE,
        env=environment,
    )
    try:
        ready = json.loads(await demo.stdout.readline())
        assert set(ready["tokens"]) == {"maintainer", "outsider"}
        url = ready["api"].removesuffix("/api/v3")
        assert ready["clone_url"] == f"{url}/{ready['repo']}.git"
        async with aiohttp.ClientSession() as session:
            person = Person(
                session, url, ready["repo"], "maintainer", ready["tokens"]["maintainer"], tmp_path / "clone"
            )
            await person.push("work", {"tests/test_b.py": "def test_one(): assert True\n"})
            number = await person.open_pull("work")

            async def verdict():
                await asyncio.sleep(0.5)
                check = await person.check(number)
                return check if check and check.conclusion else None

            check = await eventually(verdict, timeout=120)
            assert check.title == "1 test passed"
            for page in (check.details_url, f"{url}/{ready['repo']}/pull/{number}"):
                async with session.get(page) as reply:
                    assert "1 test passed" in await reply.text()
    finally:
        demo.send_signal(signal.SIGTERM)
        assert await demo.wait() == 0
    assert repo.git("branch", "--format=%(refname:short)") == "main"
    assert list((tmp_path / "kept/mirrors").glob("acme-kernels-*"))
    assert list((tmp_path / "tmp").glob("kernelgate-demo-*")) == []
