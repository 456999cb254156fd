"""Plan a run: read its config, its test merge and its jobs from git."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from kernelgate import limits
from kernelgate.config.loading import config_at
from kernelgate.config.models import Config
from kernelgate.engine.fleet import Fleet
from kernelgate.engine.known_failures import carry_failures
from kernelgate.engine.narrowing import with_spec
from kernelgate.engine.plan.configs import NO_CONFIG, policy_at, resolve_configs
from kernelgate.engine.plan.merging import OLD_RUNNERS, needs_old_runner, unmerged_note
from kernelgate.engine.plan.model import Kept, Plan
from kernelgate.engine.plan.planning import plan_change
from kernelgate.engine.plan.recorded import failed_before, failing_on_branch, keeping, with_recorded_uses
from kernelgate.engine.plan.sources import needing_sources
from kernelgate.engine.run import Conclusion, PlanError, Purpose, Run
from kernelgate.engine.state import RunState
from kernelgate.errors import ConfigError, GitError, KernelgateError
from kernelgate.git.merge import CannotMerge, merge_with_tip, pack_merge
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree
from kernelgate.model.protocol import TestMerge
from kernelgate.model.recording import Recording
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.services import Services
from kernelgate_bot.store import branches, jobs, runners, runs
from kernelgate_bot.store.rows import Repo, StoredRun, TaskKind
from kernelgate_bot.subject import Subject
from kernelgate_bot.tracking.scanning import scan_settings
from kernelgate_bot.triggers.records import records_of


async def plan_run(
    services: Services, github: RepositoryApi, subject: Subject, *, everything: bool = False
) -> StoredRun:
    """Plan the subject's commit, keeping to whatever made its previous run fail."""
    now, task = services.now(), subject.task
    async with services.database.read() as tx:
        fleet = Fleet(await runners.devices_for(tx, task.repository_id))
        earlier = await runs.previous(tx, task)
        branch = await branches.get(tx, task.repository_id, subject.base_ref)
        unsettled = earlier and earlier.conclusion is not Conclusion.SUCCESS
        past = RunState(earlier, await jobs.of_run(tx, earlier.id), now) if earlier and unsettled else None
    purpose = Purpose.MERGE_GROUP if task.kind is TaskKind.MERGE_GROUP else Purpose.CHANGE
    tip = await github.branch_tip(subject.base_ref)
    commits = tip, await github.merge_base(tip, subject.head_sha), subject.head_sha
    everything = everything or bool(past and past.run.plan.everything)
    selects = purpose is Purpose.CHANGE and not everything
    records = await records_of(services, github.repo, subject.base_ref) if branch and selects else []
    failing = list(failing_on_branch(branch.state.regressions)) if branch and records else []
    planner = _Planner(github.repo, purpose, fleet, now, everything, past, records, failing)
    run = await services.mirrors.read(github.repo, commits, lambda mirror: planner.read(mirror, *commits))
    changes: dict[str, Any] = {
        "base_ref": subject.base_ref,
        "claims_fix": subject.claims_fix,
        "created_at": now,
    }
    if run.config.trust.authors and subject.base_ref != github.repo.default_branch:
        changes["config"] = await _with_authors_still_trusted(services, github, run.config)
    return StoredRun(**dict(run) | dict(task) | changes)


async def plan_again(
    services: Services, github: RepositoryApi, subject: Subject, run: StoredRun, *, everything: bool = False
) -> StoredRun:
    """Plan a new run for the same commit, which keeps what maintainers have said of it."""
    planned = await plan_run(services, github, subject, everything=everything or run.plan.everything)
    kept = {"approved_by": run.approved_by, "override": run.override, "retested": run.retested}
    return planned.model_copy(update={**kept, "round": run.round})


async def _with_authors_still_trusted(services: Services, github: RepositoryApi, config: Config) -> Config:
    """Drop the trusted authors that the default branch no longer lists, since an author chooses the base."""
    tip = await github.branch_tip(github.repo.default_branch)

    def listed(mirror: Repository) -> set[str]:
        with suppress(ConfigError):
            return {name.lower() for name in (config_at(Tree(mirror, tip)) or NO_CONFIG).trust.authors}
        return set()

    still = await services.mirrors.read(github.repo, (tip,), listed)
    authors = tuple(name for name in config.trust.authors if name.lower() in still)
    return config.model_copy(update={"trust": config.trust.model_copy(update={"authors": authors})})


@dataclass(frozen=True)
class _Planner:
    repo: Repo
    purpose: Purpose
    fleet: Fleet
    now: float
    everything: bool
    past: RunState[Run] | None
    """The previous run, unless it passed."""
    records: Sequence[Recording]
    failing: Sequence[Kept]
    """This and `records` are the base branch's."""

    def read(self, mirror: Repository, tip_sha: str, base_sha: str, head_sha: str) -> Run:
        """Plan the merged change where that is wanted and possible, and otherwise the head."""
        tip, change = Tree(mirror, tip_sha), Change(Tree(mirror, base_sha), Tree(mirror, head_sha))
        notes: tuple[str, ...] = ()
        if self.purpose is Purpose.CHANGE and tip_sha != base_sha and _wants_merge(tip):
            try:
                return self._merged(tip, change)
            except CannotMerge as why:
                notes = (unmerged_note(str(why)),)
        run = self._planned(tip, change, head_sha)
        return run.model_copy(
            update={"plan": run.plan.model_copy(update={"notes": (*notes, *run.plan.notes)})}
        )

    def _merged(self, tip: Tree, change: Change) -> Run:
        merged = merge_with_tip(change, tip)
        run = self._planned(tip, merged, change.head.revision)
        if needs_old_runner(run.plan.jobs, self.fleet, self.now):
            raise CannotMerge(OLD_RUNNERS)
        commit, pack = pack_merge(merged, run.head_sha)
        if len(pack) > limits.MERGE_BYTES:
            raise CannotMerge(
                f"the files that both change come to over {limits.MERGE_BYTES // limits.MIB} MiB"
            )
        plan = run.plan.model_copy(
            update={"jobs": tuple(with_spec(job, merged=True) for job in run.plan.jobs)}
        )
        merge = TestMerge(commit=commit, pack=base64.b64encode(pack).decode())
        return run.model_copy(update={"plan": plan, "merge": merge})

    def _planned(self, tip: Tree, change: Change, head_sha: str) -> Run:
        policy, plan, error = None, Plan(files=change.files), None
        try:
            policy = policy_at(tip, change)
            config, base_suites = resolve_configs(change, policy)
            settings = scan_settings(self.repo, config)
            plan, policy = (
                plan_change(
                    change, config, base_suites, settings, everything=self.everything, records=self.records
                ),
                config,
            )
        except ConfigError as mistake:
            error = PlanError(
                problem=mistake.problem, path=mistake.path, line=mistake.line, on_base=policy is None
            )
        except GitError:
            raise
        except KernelgateError as refusal:
            error = PlanError(problem=str(refusal))
        trees = change.head, change.base
        plan = needing_sources(plan, trees, self.fleet, self.repo.clone_url, private=self.repo.private)
        if self.past:
            plan = carry_failures(plan, self.past, self.fleet, same_commit=self.past.run.head_sha == head_sha)
        plan = keeping(plan, [*self.failing, *(failed_before(self.past) if self.past else ())])
        plan = with_recorded_uses(plan, change.head, self.records)
        return Run(
            purpose=self.purpose,
            head_sha=head_sha,
            base_sha=change.base.revision,
            config=policy or NO_CONFIG,
            plan=plan.model_copy(update={"everything": self.everything}),
            plan_error=error,
        )


def _wants_merge(tip: Tree) -> bool:
    with suppress(ConfigError):
        return (config_at(tip) or NO_CONFIG).verdict.merge
    return NO_CONFIG.verdict.merge
