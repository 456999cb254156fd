"""From a push's webhook to its first test, with an idle runner and warm mirrors."""

import asyncio
import sys
import time
from pathlib import Path
from statistics import median
from subprocess import DEVNULL

from benchmarks.deployment import local_github, runner_tokens, serving_bot, started, verdicts
from benchmarks.figures import Figure, need
from benchmarks.inputs.sample import sample_files
from benchmarks.timing import KERNELGATE
from kernelgate_demo.localhub.gitdir import git
from tests.support.hub import Project, create_project, eventually

_RUNS = 5
_EDITED = "kernels/test_fill.py"
# A sandboxed test can write only to its checkout, which goes when the job ends. So it waits to be read.
# It keeps no variable: state that tests leave would have the job run them again, on the base too.
_CONFTEST = """
import pathlib, time

def pytest_runtest_setup(item):
    if item is item.session.items[0]:
        stamp = pathlib.Path(f"started-at-{time.time()}")
        stamp.touch()
        deadline = time.time() + 30
        while stamp.exists() and time.time() < deadline:
            time.sleep(0.05)
"""


async def _test_started(folder: Path) -> float:
    async def stamp() -> Path | None:
        await asyncio.sleep(0.5)  # Looking takes CPU time from what is measured.
        return next(folder.rglob("started-at-*"), None)

    found = await eventually(stamp)
    found.unlink()
    return float(found.name.removeprefix("started-at-"))


async def _by_bot(project: Project, sha: str, work: Path) -> float:
    (delivery,) = (each for each in project.hub.webhooks.held if each.event == "pull_request")
    project.hub.webhooks.release()
    seconds = await _test_started(work) - delivery.updated
    assert await eventually(lambda: verdicts(project).get(sha)) == "success"
    return seconds


async def _by_hand(clone: Path, sha: str) -> float:
    start = time.time()
    await git(clone, "fetch", "--quiet", "origin", "change")
    await git(clone, "checkout", "--quiet", sha)
    pytest = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "pytest", _EDITED, cwd=clone, stdout=DEVNULL, stderr=DEVNULL
    )
    seconds = await _test_started(clone) - start
    assert await pytest.wait() == 0
    return seconds


async def measure(scratch: Path) -> list[Figure]:
    need("bwrap")
    # The runner would not be idle while it had disabled tests to probe.
    files = {path: text for path, text in sample_files().items() if "mark.disabled" not in text}
    files["kernels/conftest.py"] = _CONFTEST
    database_url, work, clone = f"sqlite:///{scratch}/bot.db", scratch / "work", scratch / "clone"
    (scratch / "runner.yml").write_text("work_dir: work\n")
    ours, theirs, log = [], [], scratch / "runner.log"
    async with local_github(scratch) as hub:
        project = await create_project(hub, files)
        await git(scratch, "clone", "--quiet", hub.clone_url(project.repo), clone)
        (token,) = await runner_tokens(project, database_url, 1)
        async with serving_bot(project, scratch, database_url) as bot:
            runner = [KERNELGATE, "runner", "--config", scratch / "runner.yml", "--url", bot.url]
            with started(runner, {"KERNELGATE_RUNNER_TOKEN": token}, log):
                await eventually(lambda: "is serving" in log.read_text())
                for run in range(1 + _RUNS):
                    hub.webhooks.hold()
                    sha = await project.maintainer.push("change", {_EDITED: f"{files[_EDITED]}# {run}\n"})
                    if run == 0:
                        await project.maintainer.open_pull("change")
                    theirs.append(await _by_hand(clone, sha))
                    await bot.idle()
                    ours.append(await _by_bot(project, sha, work))
    took, baseline = median(ours[1:]), median(theirs[1:])
    return [
        Figure(
            "Webhook received to first test started, idle runner, warm mirror",
            f"{took:.2f} s ({took / baseline:.2f} times)",
            f"{baseline:.2f} s: `git fetch`, checkout and pytest start-up by hand",
            "at most 1.4 times",
            took <= 1.4 * baseline,
        )
    ]
