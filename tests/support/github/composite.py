"""Runs a composite action's steps as the Actions runner does, in a checkout of the local GitHub.

Scripts run in real bash. Stand-ins replace actions/checkout and actions/cache, with the documented scopes.
"""

import asyncio
import json
import os
import re
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import yaml

from kernelgate.git.environment import basic_credentials
from kernelgate.git.repository import Repository
from tests.support.repos import ROOT
from tests.support.suites import BARE_PYTEST

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
_OPERATORS = {"&&": "and", "||": "or", "!cancelled()": "True"}
_COMMAND = re.compile(r"\s*::([\w-]+) ?(.*?)::(.*)|.*?##\[([\w-]+) ?(.*?)\](.*)")


def evaluate(expression, context):
    """Evaluate the part of the expression language that the action uses."""

    def python(token):
        if token[0] in _OPERATORS or token[0].startswith("'"):
            return _OPERATORS.get(token[0], token[0])
        value = context
        for name in token[0].split("."):
            value = value[name]
        return repr(value)

    return eval(re.sub(r"'[^']*'|&&|\|\||!cancelled\(\)|[a-z][\w.-]*", python, expression))


def expand(text, context):
    def value(found):
        result = evaluate(found[1], context)
        return str(result).lower() if isinstance(result, bool) else str(result)

    return re.sub(r"\$\{\{ (.*?) \}\}", value, text)


@dataclass
class Ended:
    exit_code: int = 0
    log: str = ""
    summary: str = ""

    @property
    def commands(self):
        """The workflow commands that the runner would obey, each as (name, properties, message)."""
        obeyed, resume = [], None
        for found in filter(None, map(_COMMAND.fullmatch, re.split(r"[\r\n]", self.log))):
            name, properties, message = (part for part in found.groups() if part is not None)
            if resume or name == "stop-commands":
                resume = message if resume is None else None if name == resume else resume
            else:
                pairs = (each.split("=", 1) for each in properties.split(",") if each)
                obeyed.append((name, {key: unquote(value) for key, value in pairs}, unquote(message)))
        return obeyed


@dataclass
class ActionsRunner:
    project: object
    folder: Path
    caches: list = field(default_factory=list)
    """Each saved cache's ref, key and folder, oldest first."""
    jobs: int = 0
    in_container: bool = False
    """Jobs get a git config of their own, and git takes the checkout for another user's."""

    async def on_pull(self, number, *, checkout="merge", event="pull_request", **inputs):
        pull = await self.project.maintainer.request("GET", f"/pulls/{number}")
        git, head = self.project.repo.git, pull["head"]["sha"]
        base, ref = f"refs/heads/{pull['base']['ref']}", f"refs/pull/{number}/merge"
        tree = (await git.run("merge-tree", "--write-tree", base, head)).strip()
        identity = ("-c", "user.name=GitHub", "-c", "user.email=github@example.invalid")
        merge = (await git.run(*identity, "commit-tree", "-p", base, "-p", head, "-m", "Merge", tree)).strip()
        await git.run("update-ref", ref, merge)
        payload = {"pull_request": pull}
        if event == "merge_group":
            payload = {event: {"head_sha": merge, "base_sha": (await git.run("rev-parse", base)).strip()}}
        revision = {"merge": merge, "head": head, "base": base}[checkout]
        return await self._run(event, payload, ref, revision, inputs)

    async def on_branch(self, event, **inputs):
        return await self._run(event, {}, "refs/heads/main", "refs/heads/main", inputs)

    async def _checkout(self, workspace, revision):
        """Fetch one commit, and leave the token in the config, as actions/checkout does by default."""
        hub, git = self.project.hub, Repository(workspace)
        header = f"AUTHORIZATION: basic {basic_credentials(self.project.maintainer.token)}"
        await git.run_async("init", "-q")
        await git.run_async("remote", "add", "origin", hub.clone_url(self.project.repo).removesuffix(".git"))
        await git.run_async("config", f"http.{hub.url}/.extraheader", header)
        await git.run_async("fetch", "-q", "--no-tags", "--depth=1", "origin", revision)
        await git.run_async("checkout", "-q", "--detach", "FETCH_HEAD")
        if (workspace / ".gitmodules").exists():
            with_token = ("-c", f"http.{hub.url}/.extraheader={header}")
            await git.run_async(*with_token, "submodule", "update", "--init", "--recursive", "--depth=1")
        return git.commit("HEAD")

    async def _run(self, event, payload, ref, revision, given):
        self.jobs += 1
        workspace, temporary = (self.folder / str(self.jobs) / name for name in ("workspace", "temp"))
        for folder in (workspace, temporary):
            folder.mkdir(parents=True)
        (temporary / "event.json").write_text(json.dumps(payload))
        github = {
            "event_name": event, "event": payload, "sha": await self._checkout(workspace, revision),
            "api_url": self.project.hub.api, "token": self.project.maintainer.token, "job": "gpu",
            "run_id": self.jobs, "run_attempt": 1,
        }  # fmt: skip
        inputs = {name: expand(it["default"], {"github": github}) for name, it in ACTION["inputs"].items()}
        given = {"python": sys.executable, "install": "false", **given}
        inputs |= {name.replace("_", "-"): str(value) for name, value in given.items()}
        job = {"container": {"id": "c0ffee" if self.in_container else ""}}
        context = {"github": github, "inputs": inputs, "job": job, "steps": {}}
        variables = {
            "GITHUB_ACTIONS": "true", "GITHUB_ACTION_PATH": ROOT, "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": temporary / "event.json", "GITHUB_SERVER_URL": self.project.hub.url,
            "GITHUB_WORKSPACE": workspace, "RUNNER_TEMP": temporary,
        }  # fmt: skip
        if self.in_container:
            variables |= {
                "GIT_CONFIG_GLOBAL": temporary / "gitconfig",
                "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1",
            }
        ended = Ended()
        for step in ACTION["runs"]["steps"]:
            condition = step.get("if", "")
            if (ended.exit_code and "cancelled()" not in condition) or not evaluate(
                condition or "1", context
            ):
                continue
            if "uses" in step:
                options = {name: expand(value, context) for name, value in step["with"].items()}
                self._cache(step["uses"], ref, workspace / options["path"], options)
            else:
                await self._script(step, context, variables, ended)
        return ended

    async def _script(self, step, context, variables, ended):
        files = {name: variables["RUNNER_TEMP"] / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        own = {name: expand(value, context) for name, value in step["env"].items()}
        process = await asyncio.create_subprocess_exec(
            *("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step["run"], context)),
            cwd=variables["GITHUB_WORKSPACE"],
            env={**os.environ, **BARE_PYTEST, **variables, **files, **own},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        ended.log += b"".join(await process.communicate()).decode()
        ended.exit_code = process.returncode
        ended.summary += files["GITHUB_STEP_SUMMARY"].read_text()
        outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        context["steps"][step.get("id")] = {"outputs": outputs}

    def _cache(self, action, ref, path, options):
        """A run saves under its own ref. It restores from that ref first, and then from the base branch."""
        if action.startswith("actions/cache/save@"):
            if path.exists():
                saved = shutil.copytree(path, self.folder / f"cache-{len(self.caches)}")
                self.caches.append((ref, options["key"], saved))
            return
        found = (
            saved
            for scope in (ref, "refs/heads/main")
            for prefix in (options["key"], options["restore-keys"])
            for owner, key, saved in reversed(self.caches)
            if owner == scope and key.startswith(prefix)
        )
        if saved := next(found, None):
            shutil.copytree(saved, path, dirs_exist_ok=True)
