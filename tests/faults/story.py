"""One pull request's life, told the same way with faults and without."""

import asyncio
import contextlib
import hmac
import re
import time
from dataclasses import dataclass

from sqlalchemy import func, select

from kernelgate_bot.store.rows import TaskKind
from kernelgate_bot.store.schema import jobs, report_pieces, tasks
from tests.support.bench import CONFIG
from tests.support.hub import checked_hub, create_project, eventually
from tests.support.processes import Deployment, deploy

FILES = {
    CONFIG: """
suites:
  sums: {type: command, root: sums, run: sh sums/run.sh, report: out.xml, devices: [cpu]}
  slow: {type: pytest, root: slow, devices: [cpu]}
""",
    "sums/run.sh": """
[ "$(head -1 sums/answer)" = 4 ] || failure='<failure message="wrong sum"/>'
echo "<testsuite><testcase name='two_and_two'>$failure</testcase></testsuite>" > out.xml
""",
    "sums/answer": "4\n",
    "slow/test_slow.py": """
import os, time
def test_first(): pass
def test_waits():
    while not os.path.exists(os.environ["GATE"]):
        time.sleep(0.05)
def test_last(): pass
""",
}


@dataclass(frozen=True)
class Outcome:
    """What people see on a pull request, less ids, commits and durations."""

    comments: list
    check: tuple
    labels: list


def _general(text):
    return re.sub(r"<!--.*?-->|\b[0-9a-f]{7,40}\b|\b[\d.]+ ?m?s\b", "…", text)


@dataclass
class Story:
    site: Deployment
    number: int = 0

    def __post_init__(self):
        self.project = self.site.project
        self.hub, self.maintainer = self.project.hub, self.project.maintainer
        self.gate = self.site.folder / "gate" / "open"
        self.gate.parent.mkdir()

    async def start_runner(self):
        device = {"features": ["cpu"], "health": "true", "version": "echo 1", "env": {"GATE": str(self.gate)}}
        return await self.site.start_runner(
            opencl={"enabled": False}, devices={"host": device}, sandbox={"paths": [str(self.gate.parent)]}
        )

    async def open(self):
        await self.maintainer.push("sum", {"sums/answer": "5\n"})
        self.number = await self.maintainer.open_pull("sum", "[NFC] Change the sum")

    async def command(self):
        await self.maintainer.comment(self.number, "/retest device=abacus")
        await self.maintainer.comment(self.number, "/retest\n/urgency high")

    async def mend(self):
        await self.maintainer.push("sum", {"sums/answer": "4\nas before\n"})

    async def tell(self, disturb=None):
        """The outcome after each chapter. `disturb(chapter)` has to run the chapter, among its faults."""
        outcomes = []
        for chapter in (self.open, self.command, self.mend):
            await (disturb(chapter) if disturb else chapter())
            outcomes.append(await self.outcome())
        return outcomes

    async def open_slow(self):
        """A pull request whose job stops halfway, until the gate is opened."""
        await self.maintainer.push("slow", {"slow/test_slow.py": f"{FILES['slow/test_slow.py']}# Edited\n"})
        self.number = await self.maintainer.open_pull("slow", "Change the slow tests")

    async def halfway(self, attempts=0):
        """Wait until the slow job has streamed its first result. Returns the job's lease."""
        streamed = select(jobs.c.lease, report_pieces.c.piece).where(
            jobs.c.id == report_pieces.c.job_id, jobs.c.attempts >= attempts
        )

        async def lease():
            return next((lease for lease, piece in await self.rows(streamed) if piece.results), None)

        return await eventually(lease)

    async def rows(self, query):
        async with self.site.database.read() as tx:
            return (await tx.execute(query)).all()

    async def _at_rest(self):
        if not await self.site.has_every_event():
            return await asyncio.sleep(0.1, False)
        busy = (
            (tasks.c.kind == TaskKind.PULL) & ~(func.coalesce(tasks.c.due_at, 0) > time.time() + 60),
            jobs.c.state.in_(["queued", "running"]),
        )
        async with self.site.database.read() as tx:
            if any([await tx.scalar(select(func.count()).where(each)) for each in busy]):
                return await asyncio.sleep(0.1, False)
        check = await self.maintainer.check(self.number)
        return check and check.conclusion and check

    async def outcome(self):
        check = await eventually(self._at_rest)
        runs = self.project.repo.check_runs.values()
        assert all(run.conclusion for run in runs)
        rounds = [run.external_id for run in runs if run.external_id]
        assert len(set(rounds)) == len(rounds)
        comments = await self.maintainer.comments(self.number)
        return Outcome(
            sorted((each.author, _general(each.body), each.reactions) for each in comments),
            (check.conclusion, check.title, _general(check.summary)),
            await self.maintainer.labels(self.number),
        )

    async def deliver(self, delivery, event="ping", body=b"{}"):
        signature = hmac.new(self.project.app.webhook_secret.encode(), body, "sha256").hexdigest()
        headers = {
            "X-Hub-Signature-256": f"sha256={signature}",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": delivery,
        }
        async with self.hub.session.post(f"{self.site.url}/webhook", data=body, headers=headers) as reply:
            return reply.status

    async def health(self):
        async with self.hub.session.get(f"{self.site.url}/healthz") as reply:
            return reply.status, await reply.json()


@contextlib.asynccontextmanager
async def staged(folder, database_url=None, *, bots=1, runner=True, **variables):
    async with checked_hub(folder / "hub") as hub:
        project = await create_project(hub, FILES)
        async with deploy(project, folder, database_url or f"sqlite:///{folder}/bot.db", **variables) as site:
            story = Story(site)
            for _ in range(bots):
                await site.start_bot()
            if runner:
                await story.start_runner()
            yield story
