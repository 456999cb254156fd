"""A repository's open pull requests."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from aiohttp import web

from kernelgate.model.jobs import BuildSpec, JobState, TestSpec
from kernelgate_bot.scheduler.queue import HEAD_START
from kernelgate_bot.store import overview, repositories
from kernelgate_bot.store.overview import OpenJob, RunSummary
from kernelgate_bot.store.rows import NextStep, Progress, Pull
from kernelgate_bot.store.runs import Brief
from kernelgate_bot.store.triage import streamed_failures
from kernelgate_bot.web.checks import Checks, read_checks
from kernelgate_bot.web.rendering import page_of
from kernelgate_bot.web.visit import Visit

_PULLS_PER_PAGE = 200


@dataclass(frozen=True)
class Line:
    pull: Pull
    run: RunSummary | None
    jobs: Sequence[OpenJob]
    """Its unfinished test jobs, and the builds that they wait for."""
    places: Mapping[str, int]
    """By device: the place of its first queued job among the repository's jobs for that device."""
    stuck: bool = False
    rival: Brief | None = None
    """Another run of its commit, whose worse news their one check shows."""

    @property
    def progress(self) -> Progress:
        """Return the stored progress, unless it is an earlier run's."""
        stored = Progress(step=NextStep.SEE_LOG) if self.stuck else self.pull.progress
        if stored and (stored.step is NextStep.SEE_LOG or (self.run and stored.run_id == self.run.id)):
            return stored
        return Progress(step=NextStep.WAIT)

    def _unserved(self, kind: type[TestSpec | BuildSpec]) -> list[OpenJob]:
        queued = (job for job in self.jobs if job.state is JobState.QUEUED)
        return [job for job in queued if job.deadline and isinstance(job.spec, kind)]

    @property
    def missing_devices(self) -> list[str]:
        """Return the devices that no runner offers."""
        return sorted({job.spec.cell.device for job in self._unserved(TestSpec)})

    @property
    def missing_builders(self) -> list[str]:
        """Return the `build_on` expressions that no runner matches."""
        return sorted({job.match for job in self._unserved(BuildSpec)})

    @property
    def running(self) -> set[str]:
        """Return the kinds of its running jobs."""
        return {job.spec.kind for job in self.jobs if job.state is JobState.RUNNING}


def triage(
    pulls: Sequence[Pull], runs: Mapping[int, RunSummary], jobs: Sequence[OpenJob], checks: Checks
) -> list[Line]:
    """Return a line for each pull request, most urgent first. `jobs` are in the queue's order."""
    queued: Counter[str] = Counter()
    of_run: defaultdict[int, list[OpenJob]] = defaultdict(list)
    places: defaultdict[int, dict[str, int]] = defaultdict(dict)
    testing = {job.run_id for job in jobs if isinstance(job.spec, TestSpec)}
    for job in jobs:
        if job.run_id in testing and not job.spec.idle:
            of_run[job.run_id].append(job)
        if job.state is JobState.QUEUED and job.spec.needs_device:
            queued[job.match] += 1
            if isinstance(job.spec, TestSpec):
                places[job.run_id].setdefault(job.spec.cell.device, queued[job.match])
    lines = []
    for pull in sorted(pulls, key=lambda pull: (-HEAD_START[pull.urgency], pull.draft, pull.number)):
        if run := runs.get(pull.number):
            rival = checks.rival(run, run.conclusion)
            lines.append(Line(pull, run, of_run[run.id], places[run.id], checks.is_stuck(run), rival))
        else:
            lines.append(Line(pull, None, (), {}))
    return lines


def _with_labels(pulls: Sequence[Pull], labels: Sequence[str]) -> list[Pull]:
    """Return the pull requests that have every one of these labels. As on GitHub, case is ignored."""
    wanted = set(map(str.casefold, labels))
    return [pull for pull in pulls if wanted <= set(map(str.casefold, pull.labels))]


async def show_triage(visit: Visit) -> web.Response:
    repo, query = await visit.repository(), visit.request.query
    chosen = list({name.casefold(): name for name in query.getall("label", []) if name}.values())
    async with visit.site.database.read() as tx:
        pulls = await repositories.open_pulls(tx, repo.id)
        shown = _with_labels(pulls, chosen)
        runs = await overview.current_runs(tx, repo.id, [pull.number for pull in shown])
        jobs = await overview.open_jobs(tx, repo.id, JobState.QUEUED, JobState.RUNNING)
        checks = await read_checks(tx, repo.id, {run.head_sha for run in runs.values()})
        streamed = await streamed_failures(tx, repo.id)
    taken = set(map(str.casefold, chosen))
    return await visit.render(
        "triage",
        repo=repo,
        page=page_of(triage(shown, runs, jobs, checks), query.get("page", ""), _PULLS_PER_PAGE),
        open_pulls=len(pulls),
        chosen=chosen,
        other_labels=Counter(name for pull in shown for name in pull.labels if name.casefold() not in taken),
        streamed=streamed,
        checks=checks,
        states=Counter(job.state for job in jobs),
    )
