"""The list of repositories, and a repository's open pull requests."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto

from aiohttp import web

from kernelgate.engine.run import Conclusion
from kernelgate.model.jobs import JobState, TestSpec
from kernelgate_bot.errors import Outage
from kernelgate_bot.scheduler.queue import HEAD_START
from kernelgate_bot.store import overview, repositories
from kernelgate_bot.store.overview import OpenJob, RunSummary
from kernelgate_bot.store.rows import Pull, Repo
from kernelgate_bot.web.rendering import page_of
from kernelgate_bot.web.visit import Visit

_PULLS_PER_PAGE = 200


class Wait(StrEnum):
    READY_FOR_REVIEW = auto()
    PLAN = auto()
    APPROVAL = auto()
    RUNNER = auto()
    TURN = auto()
    TESTS = auto()
    FIX = auto()
    OVERRIDE = auto()
    RETEST = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class Line:
    pull: Pull
    run: RunSummary | None
    jobs: Sequence[OpenJob]
    places: Mapping[str, int]
    """By device: the place of its first queued job among the repository's jobs for that device."""

    @property
    def missing(self) -> list[str]:
        """Return the devices that no runner offers."""
        queued = (job for job in self.jobs if job.state is JobState.QUEUED)
        return sorted({job.spec.cell.device for job in queued if job.deadline})

    @property
    def running(self) -> int:
        return sum(job.state is JobState.RUNNING for job in self.jobs)

    @property
    def wait(self) -> Wait:
        run = self.run
        if self.pull.draft:
            return Wait.READY_FOR_REVIEW
        if self.jobs:
            return Wait.RUNNER if self.missing else Wait.TESTS if self.running else Wait.TURN
        if run is None or run.conclusion is None:
            return Wait.TESTS if run and run.started else Wait.PLAN
        if run.obstructed:
            return Wait.FIX
        if run.conclusion is Conclusion.SUCCESS:
            return Wait.NOTHING
        if run.conclusion is Conclusion.ACTION_REQUIRED:
            return Wait.OVERRIDE if run.started else Wait.APPROVAL
        failed = run.conclusion is Conclusion.FAILURE and not run.headline.startswith("Incomplete")
        return Wait.FIX if failed else Wait.RETEST


def triage(pulls: Sequence[Pull], runs: Mapping[int, RunSummary], jobs: Sequence[OpenJob]) -> list[Line]:
    """Return a line for each pull request, most urgent first. `jobs` are in the queue's order."""
    queued: Counter[str] = Counter()
    of_run: defaultdict[int, list[OpenJob]] = defaultdict(list)
    places: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for job in jobs:
        if job.state is JobState.QUEUED:
            queued[job.match] += 1
        if isinstance(job.spec, TestSpec):
            of_run[job.run_id].append(job)
            if job.state is JobState.QUEUED:
                places[job.run_id].setdefault(job.spec.cell.device, queued[job.match])
    lines = []
    for pull in sorted(pulls, key=lambda pull: (-HEAD_START[pull.urgency], pull.draft, pull.number)):
        run = runs.get(pull.number)
        lines.append(Line(pull, run, of_run[run.id], places[run.id]) if run else Line(pull, None, (), {}))
    return lines


async def show_triage(visit: Visit) -> web.Response:
    repo = await visit.repository()
    async with visit.site.database.read() as tx:
        pulls = await repositories.open_pulls(tx, repo.id)
        runs = await overview.current_runs(tx, repo.id, [pull.number for pull in pulls])
        jobs = await overview.open_jobs(tx, repo.id, JobState.QUEUED, JobState.RUNNING)
    page = page_of(triage(pulls, runs, jobs), visit.request.query.get("page", ""), _PULLS_PER_PAGE)
    return await visit.render("triage", repo=repo, page=page, states=Counter(job.state for job in jobs))


async def show_repositories(visit: Visit) -> web.Response:
    async def admitted(repo: Repo) -> Repo | None:
        if not repo.private:
            return await visit.site.access.admit(visit.visitor, repo.full_name, repo)
        with suppress(Outage):  # An error would tell that there is a private repository.
            return await visit.site.access.admit(visit.visitor, repo.full_name, repo)
        return None

    async with visit.site.database.read() as tx:
        known = await repositories.active(tx)
    shown = await asyncio.gather(*map(admitted, known))
    return await visit.render("repositories", repos=[repo for repo in shown if repo])
