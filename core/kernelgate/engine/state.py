"""All that the engine knows about a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, TypeVar

from kernelgate.engine.fleet import Fleet
from kernelgate.engine.run import Retested, Run
from kernelgate.engine.verdict.judging import judge
from kernelgate.engine.verdict.model import ChangeKind, Judgement, Verdict
from kernelgate.engine.verdict.must_pass import unproven_gaps
from kernelgate.globs import id_matches
from kernelgate.model.jobs import BuildSpec, Job, JobState, TestJob
from kernelgate.model.markers import Kind, Marker
from kernelgate.model.results import Status

R = TypeVar("R", bound=Run, covariant=True)

_WORKFLOW_START_SECONDS = 240


@dataclass(frozen=True)
class RunState(Generic[R]):
    run: R
    jobs: Sequence[Job]
    """Oldest first, without those that a retest has replaced."""
    now: float
    fleet: Fleet = field(default_factory=Fleet)
    active: bool = True
    """False while its pull request is closed or a draft."""
    trusted: bool = True
    """Its code may run without approval, and outside a sandbox."""
    reusable: Sequence[Job] = ()
    """Jobs of an earlier commit whose results hold here. Needed only before the run starts."""

    @property
    def may_run(self) -> bool:
        return self.active and (self.trusted or self.run.approved_by is not None)

    @cached_property
    def tests(self) -> list[TestJob]:
        """The jobs that the verdict rests on."""
        return TestJob.among(job for job in self.jobs if job.commit == self.run.head_sha)

    @cached_property
    def judgement(self) -> Judgement:
        found = self.judgement_at(self.run.head_sha)
        gaps = (*self.run.plan.gaps, *self._unmatched_filters(found))
        gaps += tuple(unproven_gaps(self.run.plan.must_pass, found))
        verdict = Verdict.INCOMPLETE if gaps and found.verdict is Verdict.PASS else found.verdict
        return replace(
            found, verdict=verdict, gaps=found.gaps + gaps, notes=self.run.plan.notes + found.notes
        )

    def judgement_at(self, commit: str) -> Judgement:
        """Judge the tests that ran at one of the run's commits."""
        plan = self.run.plan
        planned = tuple(job for job in plan.jobs if (job.commit or self.run.head_sha) == commit)
        tests = TestJob.among(job for job in self.jobs if job.commit == commit)
        return judge(plan.model_copy(update={"jobs": planned}), tests)

    def _unmatched_filters(self, judgement: Judgement) -> Iterator[str]:
        """Name each filter of the plan that matches no test, while others do."""
        globs = dict.fromkeys(glob for job in self.run.plan.jobs for glob in job.spec.only_globs)
        if globs and (ran := [outcome.result.id for outcome in judgement.outcomes]):
            for glob in globs:
                if not any(id_matches(test, (glob,)) for test in ran):
                    yield f"--test {glob} matches no selected test."

    @property
    def held(self) -> bool:
        """Whether it waits for `/ok-to-test`."""
        return bool(self.run.plan.jobs) and not (self.run.started or self.run.paused)

    @property
    def needs_approval(self) -> bool:
        """Whether it has tests to pass, and cannot run them before `/ok-to-test`. `/cancel` withdraws one."""
        barred = self.active and not self.may_run and bool(self.run.plan.jobs)
        return barred and self.judgement.verdict is not Verdict.PASS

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

    @property
    def waiting_builds(self) -> dict[str, float]:
        """The `build_on` expressions that no runner matches, each with the time at which its jobs give up."""
        return {
            job.rule.match: job.deadline
            for job in self.jobs
            if isinstance(job.spec, BuildSpec) and job.state is JobState.QUEUED and job.deadline
        }

    def devices_needed(self, device: str) -> int:
        """Return how many devices of this name one host must have for the jobs that found none."""
        unserved = (
            job
            for job in self.tests
            if job.state is JobState.NO_DEVICE or (job.state is JobState.QUEUED and job.deadline)
        )
        return min((job.spec.device_count for job in unserved if job.spec.cell.device == device), default=1)

    @cached_property
    def cleared(self) -> list[Retested]:
        """The failures that passed when they were retested."""
        outcomes = self.judgement.outcomes if self.run.retested else ()
        passed = {(each.cell, each.result.id) for each in outcomes if each.result.status is Status.PASSED}
        return [each for each in self.run.retested if (each.cell, each.id) in passed]

    def markers(self, change: str) -> list[Marker]:
        """Return the disables that the diff has `added` or `removed`. Deleting a file re-enables nothing."""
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
        """Whether every required job reported on every test, whatever the outcomes."""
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
            *(f"failed {'/'.join(each.cell)} {each.result.id}" for each in judgement.blocking),
            *(f"lost {'/'.join(each.cell)} {each.id}" for each in judgement.changed(ChangeKind.LOST)),
            *(f"untracked {each.path} {each.test}" for each in self.untracked if self.untracked_blocks),
            *judgement.gaps,
        }
