"""A long suite with no recorded durations, on one device and on four."""

import asyncio
import json
import os
import time
from pathlib import Path

from benchmarks.deployment import local_github, runner_tokens, serving_bot, started, verdicts
from benchmarks.figures import Figure, need
from benchmarks.timing import KERNELGATE
from tests.support.hub import create_project, eventually

_FILES, _SECONDS = 20, 1
_TESTS = int(os.environ.get("KERNELGATE_BENCH_SLEEPERS", "240")) // _FILES
_CONFIG = "suites:\n  unit: {type: pytest, root: tests, devices: [cpu]}\n"
_SLEEPING = "import time\n" + "".join(f"def test_{n}(): time.sleep({_SECONDS})\n" for n in range(_TESTS))


async def _seconds(scratch: Path, devices: int) -> float:
    """Return the time from opening a pull request to its verdict, with a new bot and a new runner."""
    scratch.mkdir()
    device = {"features": ["cpu"], "health": "true", "version": "echo 1.0"}
    config = {
        "work_dir": "work",
        "opencl": {"enabled": False},
        "devices": {f"d{n}": device for n in range(devices)},
    }
    (scratch / "runner.yml").write_text(json.dumps(config))
    files = {f"tests/test_{n}.py": _SLEEPING for n in range(_FILES)}
    database_url, log = f"sqlite:///{scratch}/bot.db", scratch / "runner.log"
    async with local_github(scratch) as hub:
        # The base has no test, so that nothing can have timed these before.
        project = await create_project(hub, {".github/kernelgate.yml": _CONFIG, "tests/conftest.py": ""})
        (token,) = await runner_tokens(project, database_url, 1)
        async with serving_bot(project, scratch, database_url) as bot:
            runner = [KERNELGATE, "runner", "--config", scratch / "runner.yml", "--url", bot.url]
            with started(runner, {"KERNELGATE_RUNNER_TOKEN": token}, log):
                await eventually(lambda: "is serving" in log.read_text())
                sha = await project.maintainer.push("change", files)
                await bot.idle()
                start = time.monotonic()
                number = await project.maintainer.open_pull("change")
                await eventually(lambda: verdicts(project).get(sha), timeout=3 * _FILES * _TESTS * _SECONDS)
                took = time.monotonic() - start
                check = await project.maintainer.check(number)
                assert check.conclusion == "success", check.title
                assert check.title.startswith(f"{_FILES * _TESTS} tests passed"), check.title
    return took


async def measure(scratch: Path) -> list[Figure]:
    need("bwrap")
    one, four = await asyncio.gather(_seconds(scratch / "one", 1), _seconds(scratch / "four", 4))
    return [
        Figure(
            f"{_FILES * _TESTS} tests that sleep for {_SECONDS} s, never timed before, on four devices",
            f"{four:.0f} s ({one / four:.2f} times faster)",
            f"{one:.0f} s: one device",
            "at least 3.5 times faster",
            one / four >= 3.5,
        )
    ]
