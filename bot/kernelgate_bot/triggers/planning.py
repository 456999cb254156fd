"""Open the run of a commit, with its config and plan read from git."""

from contextlib import suppress

from kernelgate.config.loading import config_at
from kernelgate.config.models import Config
from kernelgate.engine.plan.configs import NO_CONFIG, policy_at, resolve_configs
from kernelgate.engine.plan.model import Plan
from kernelgate.engine.plan.planning import plan_change
from kernelgate.engine.run import PlanError, Purpose
from kernelgate.errors import ConfigError, GitError, KernelgateError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.publish.check import withdraw_green
from kernelgate_bot.services import Services
from kernelgate_bot.store import runs, tasks
from kernelgate_bot.store.rows import Repo, StoredRun, TaskKind
from kernelgate_bot.subject import Subject
from kernelgate_bot.tracking.scanning import scan_settings


async def current_run(
    services: Services, github: RepositoryApi, subject: Subject, *, plan: bool
) -> StoredRun | None:
    """Return the run of the subject's commit, planned if need be. An earlier commit's is cancelled first."""
    async with services.database.read() as tx:
        run = await runs.current(tx, subject.task)
    same_commit = run is not None and run.head_sha == subject.head_sha
    if run and same_commit and await _has_same_base(github, subject, run):
        return run
    if run and same_commit and plan:  # Its check is about another change, and planning takes a while.
        async with services.database.write() as tx:
            await runs.change(tx, run.id, check_open=True, conclusion=None)
        await withdraw_green(github, run)
    if run:
        async with services.database.write() as tx:
            await runs.retire(tx, subject.task)
            if not (same_commit and plan):
                await tasks.wake(tx, [each.task for each in await runs.sharing(tx, run)])
    if not plan:
        return None
    planned = await _plan_run(services, github, subject)
    async with services.database.write() as tx:
        return await runs.add(tx, planned)


async def _has_same_base(github: RepositoryApi, subject: Subject, run: StoredRun) -> bool:
    """Return whether the merge base is still on the base branch. If not, the plan is stale."""
    if run.base_ref != subject.base_ref:
        return False
    if not (subject.active and run.base_sha):
        return True
    return await github.contains(await github.branch_tip(run.base_ref), run.base_sha)


async def _plan_run(services: Services, github: RepositoryApi, subject: Subject) -> StoredRun:
    tip = await github.branch_tip(subject.base_ref)
    base = await github.merge_base(tip, subject.head_sha)

    def read(mirror: Repository) -> tuple[Config, Plan, PlanError | None]:
        return _plan(
            github.repo, Tree(mirror, tip), Change(Tree(mirror, base), Tree(mirror, subject.head_sha))
        )

    config, plan, plan_error = await services.mirrors.read(github.repo, (tip, base, subject.head_sha), read)
    if config.trust.authors and subject.base_ref != github.repo.default_branch:
        config = await _with_authors_still_trusted(services, github, config)
    return StoredRun(
        **dict(subject.task),
        purpose=Purpose.MERGE_GROUP if subject.task.kind is TaskKind.MERGE_GROUP else Purpose.CHANGE,
        head_sha=subject.head_sha,
        base_ref=subject.base_ref,
        base_sha=base,
        claims_fix=subject.claims_fix,
        created_at=services.now(),
        config=config,
        plan=plan,
        plan_error=plan_error,
    )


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


def _plan(repo: Repo, tip: Tree, change: Change) -> tuple[Config, Plan, PlanError | None]:
    unplanned, policy = Plan(files=change.files), None
    try:
        policy = policy_at(tip, change)
        config, base_suites = resolve_configs(change, policy)
        return config, plan_change(change, config, base_suites, scan_settings(repo, config)), None
    except ConfigError as error:
        mistake = PlanError(problem=error.problem, path=error.path, line=error.line, on_base=policy is None)
        return policy or NO_CONFIG, unplanned, mistake
    except GitError:
        raise
    except KernelgateError as error:
        return policy or NO_CONFIG, unplanned, PlanError(problem=str(error))
