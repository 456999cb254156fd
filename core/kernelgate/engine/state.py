"""All that is known about the commit being gated."""

import asyncio
import time
from dataclasses import dataclass
from functools import cached_property

from kernelgate.engine.verdict.judging import judge
from kernelgate.engine.verdict.model import Blame, ChangeKind, Judgement
from kernelgate.model.jobs import JobState, TestSpec
from kernelgate.model.markers import Kind, Marker
from kernelgate.model.results import Status
from kernelgate_bot.store import jobs
from kernelgate_bot.store.database import Database
from kernelgate_bot.store.rows import Job, Run, Task

_WORKFLOW_START_SECONDS = 240


@dataclass(frozen=True)
class Subject:
    """A pull request or a merge group, as GitHub has it now."""

    task: Task
    head_sha: str
    base_ref: str
    active: bool
    """Open, and not a draft."""
    trusted: bool
    """Its code may run without approval, and outside a sandbox."""
    author: str = ""
    claims_fix: bool = False


@dataclass(frozen=True)
class RunState:
    run: Run
    jobs: list[Job]
    judgement: Judgement
    now: float

    @property
    def tests(self) -> list[Job]:
        """Probes inform, and take no part in the verdict."""
        return [job for job in self.jobs if isinstance(job.spec, TestSpec)]

    @property
    def held(self) -> bool:
        """Waiting for `/ok-to-test`."""
        return bool(self.run.plan.jobs) and not (self.run.started or self.run.paused)

    @property
    def waiting(self) -> dict[str, float]:
        """The devices that no runner offers, each with the time at which its jobs give up."""
        return {
            job.spec.cell.device: job.deadline
            for job in reversed(self.tests)
            if job.state is JobState.QUEUED
            and job.deadline
            and not (job.rule.workflow and self.now < job.queued_at + _WORKFLOW_START_SECONDS)
        }

    def markers(self, change: str) -> list[Marker]:
        """The disables that the diff has `added` or `removed`. Deleting a file re-enables nothing."""
        deleted = {file.old for file in self.run.plan.files if file.new is None}
        return [
            each.marker
            for each in self.run.plan.marker_changes
            if each.change == change and each.marker.kind is Kind.DISABLED and each.marker.path not in deleted
        ]

    @cached_property
    def untracked(self) -> list[Marker]:
        """New disables that name no blocker. Changing an old marker's condition does not make it new."""
        if self.run.config.disabled.require_blocker == "off":
            return []
        old = {(each.path, each.test, each.form) for each in self.markers("removed") if not each.blockers}
        return [
            each
            for each in self.markers("added")
            if not each.blockers and (each.path, each.test, each.form) not in old
        ]

    @property
    def untracked_blocks(self) -> bool:
        return bool(self.untracked) and self.run.config.disabled.require_blocker == "fail"

    @property
    def everything_ran(self) -> bool:
        """Every required job reported on every test, whatever the outcomes."""
        return (
            (self.run.started or not self.run.plan.jobs)
            and all(
                job.state in (JobState.DONE, JobState.HANDED_ON)
                or (job.state is JobState.NO_DEVICE and not job.rule.required)
                for job in self.tests
            )
            and not any(cell.problems for cell in self.judgement.cells)
            and all(outcome.result.status is not Status.NOT_RUN for outcome in self.judgement.outcomes)
        )

    @property
    def findings(self) -> set[str]:
        """What keeps the check from passing, in the form in which an override accepts it."""
        judgement = self.judgement
        return {
            *(
                f"failed {'/'.join(each.cell)} {each.result.id}"
                for each in judgement.blamed(Blame.NEW, Blame.NO_BASELINE)
            ),
            *(f"lost {'/'.join(each.cell)} {each.id}" for each in judgement.changed(ChangeKind.LOST)),
            *(f"untracked {each.path} {each.test}" for each in self.untracked if self.untracked_blocks),
            *judgement.gaps,
        }


async def load_run_state(database: Database, run: Run) -> RunState:
    async with database.read() as tx:
        live = await jobs.of_run(tx, run.id)
    judgement = await asyncio.to_thread(
        judge, run.plan, [job.as_run for job in live if isinstance(job.spec, TestSpec)]
    )
    return RunState(run, live, judgement, time.time())
