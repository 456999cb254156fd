"""A run's page in a browser, from navigation to the load event, the first time that anyone opens it."""

import shutil
import time
from pathlib import Path
from statistics import median

from playwright.async_api import async_playwright

from benchmarks.deployment import local_github, runner_tokens, serving_bot, verdicts
from benchmarks.figures import Figure, need
from benchmarks.inputs.code import Author
from kernelgate.model.protocol import Ending
from tests.support.bench import CONFIG, FILES, Wire, report_of
from tests.support.hub import Project, create_project, eventually

_RESULTS, _FEW = 20_000, 20
_VARIANTS = 4
_RUNS = 3
_SUITE = "suites:\n  unit: {type: pytest, root: tests, variants: {a: {}, b: {}, c: {}, d: {}}}\n"
_LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


async def _finished_run(project: Project, wire: Wire, author: Author, results: int) -> None:
    branch = f"change-{len(project.repo.issues)}"
    sha = await project.maintainer.push(
        branch, {"tests/test_a.py": f"{FILES['tests/test_a.py']}# {branch}\n"}
    )
    await project.maintainer.open_pull(branch)
    tests = [f"tests/test_a.py::test_{author.name()}[{n}]" for n in range(results // _VARIANTS)]
    for _ in range(_VARIANTS):
        statuses = author.random.choices(["passed", "skipped", "failed"], [94, 5, 1], k=len(tests) - 1)
        report = report_of(dict(zip(tests, ["failed", *statuses], strict=True)), author.prose(3))
        assert await wire.send(await wire.lease(), report, Ending.DONE) == 204
    await eventually(lambda: verdicts(project).get(sha))


async def measure(scratch: Path) -> list[Figure]:
    need("chromium")
    author, database_url = Author(seed=4), f"sqlite:///{scratch}/bot.db"
    seconds: dict[int, list[float]] = {_FEW: [], _RESULTS: []}
    async with local_github(scratch) as hub, async_playwright() as playwright:
        project = await create_project(hub, {**FILES, CONFIG: _SUITE})
        (token,) = await runner_tokens(project, database_url, 1)
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[_LOOPBACK_ONLY]
        )
        async with browser, serving_bot(project, scratch, database_url, paced=False) as bot:
            wire, page = Wire(hub.session, bot.url, token), await browser.new_page()
            await wire.hello()
            for results in (_FEW, _RESULTS) * _RUNS:
                await _finished_run(project, wire, author, results)
                await bot.idle()
                start = time.perf_counter()
                await page.goto([*project.repo.check_runs.values()][-1].details_url)
                seconds[results].append(time.perf_counter() - start)
                assert await page.get_by_text("tests/test_a.py::test_").count() >= min(
                    results // _VARIANTS, 50
                )
    large, small = median(seconds[_RESULTS]), median(seconds[_FEW])
    return [
        Figure(
            f"A run page with {_RESULTS:,} results, first opened, in Chromium",
            f"{large:.2f} s",
            f"{small:.2f} s: {_FEW} results",
            "under 1 s",
            large < 1,
        )
    ]
