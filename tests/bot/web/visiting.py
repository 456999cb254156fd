"""Visiting the pages over HTTP and in Chromium, and filling runs to look at."""

import contextlib
import html
import re
from dataclasses import dataclass

from aiohttp import ClientSession, CookieJar
from playwright.async_api import async_playwright

from kernelgate.model.results import AnyReport, ListedTest, Result
from kernelgate_bot.publish import links
from kernelgate_bot.store import repositories, runs
from kernelgate_bot.store.rows import Task
from tests.support.bench import FILES, open_bench
from tests.support.hub import create_project, eventually
from tests.support.needs import need_program

HOME = "/repos/acme/kernels"
QUIET = ["background-networking", "component-update", "sync", "quic"]


async def served(bench, project):
    """Wait until the bot has learnt of the repository."""

    async def stored():
        async with bench.database.read() as tx:
            return await repositories.get(tx, project.repo.id)

    await eventually(stored)
    await bench.settle()


@contextlib.asynccontextmanager
async def open_site(hub, folder, files=FILES, *, private=False, **settings):
    """A bench that offers sign-in."""
    project = await create_project(hub, files, private=private)
    client = {"client_id": project.app.client_id, "client_secret": project.app.client_secret}
    async with open_bench(hub, folder, project=project, **client, **settings) as bench:
        project.app.callback_urls = [f"{bench.url}/auth/callback"]
        await served(bench, project)
        yield bench


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict
    body: str

    @property
    def text(self):
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", self.body)).split())


@dataclass
class Guest:
    session: ClientSession
    url: str

    async def get(self, path, method="GET", **options):
        async with self.session.request(method, self.url + path, **options) as reply:
            headers = {name: value for name, value in reply.headers.items() if name != "Date"}
            return Reply(reply.status, headers, (await reply.read()).decode())

    async def leave_for_github(self, login, back="/"):
        """Returns the path to which GitHub sends the browser back."""
        sent = await self.get("/auth/sign-in", params={"next": back}, allow_redirects=False)
        async with self.session.post(
            sent.headers["Location"], data={"login": login}, allow_redirects=False
        ) as reply:
            return reply.headers["Location"].removeprefix(self.url)


async def guest(bench, login=None):
    session = await bench.stack.enter_async_context(ClientSession(cookie_jar=CookieJar(unsafe=True)))
    visitor = Guest(session, bench.url)
    if login:
        assert login in (await visitor.get(await visitor.leave_for_github(login))).text
    return visitor


@contextlib.asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=need_program("chromium"),
            args=[*(f"--disable-{each}" for each in QUIET), "--no-first-run"],
        )
        yield browser
        await browser.close()


async def run_path(bench, number):
    await bench.settle()
    async with bench.database.read() as tx:
        repo = await repositories.get(tx, bench.project.repo.id)
        run = await runs.current(tx, Task(kind="pull", repository_id=repo.id, subject=str(number)))
    return links.run_path(repo, run.id)


async def fill_run(bench, count):
    """A pull request whose run has `count` results, every hundredth a failure. Returns the run's path."""
    ids = [f"tests/test_a.py::test_kernel_{n // 50}[float32-{n}]" for n in range(count)]
    failure = {"status": "failed", "message": "assert 1 == 2", "log": "a line of the traceback\n" * 40}
    results = [Result(id=test, status="passed", seconds=0.01) for test in ids]
    base = results[99::100]
    results[99::100] = failed = [Result(id=test, **failure) for test in ids[99::100]]
    planned = [ListedTest(id=test, path="tests/test_a.py", line=1) for test in ids]
    wire, number = await bench.wire(), await bench.pull()
    await wire.work(
        AnyReport(
            planned=planned,
            results=results,
            reruns=failed,
            compared=True,
            base_planned=planned,
            base_results=base,
        )
    )
    await bench.verdict(number)
    return await run_path(bench, number)
