"""Read from git the plan of a watched branch's run, or of a step of a bisection."""

from collections.abc import Callable
from contextlib import suppress

from kernelgate.config.loading import check_devices, config_at
from kernelgate.config.models import Config
from kernelgate.engine.branches.bisection import Trial, plan_trial
from kernelgate.engine.branches.planning import for_branch, plan_full
from kernelgate.engine.branches.schedule import Due
from kernelgate.engine.fleet import Fleet
from kernelgate.engine.plan.configs import NO_CONFIG
from kernelgate.engine.plan.model import Plan
from kernelgate.engine.plan.planning import plan_change
from kernelgate.engine.plan.sources import needing_sources
from kernelgate.engine.run import PlanError, Purpose, Run
from kernelgate.errors import ConfigError, GitError, KernelgateError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree
from kernelgate_bot.store import runners
from kernelgate_bot.store.rows import StoredRun
from kernelgate_bot.tracking.scanning import scan_settings
from kernelgate_bot.triggers.branches.watch import Watch
from kernelgate_bot.triggers.records import records_of


class NotConfigured(Exception):
    """The branch has no config, so there is nothing to watch."""


async def plan_push(watch: Watch, commit: str, due: Due) -> StoredRun:
    """Plan a commit against the last one that was tested."""
    fleet, branch, repo = await _fleet(watch), watch.row.state, watch.github.repo
    base = None if branch.tested == commit else branch.tested
    records = [] if due.full_because else await records_of(watch.services, repo, watch.row.name)

    def read(mirror: Repository) -> Run:
        head = Tree(mirror, commit)

        def planner(config: Config | None) -> Plan:
            if config is None:
                raise NotConfigured
            change = Change(Tree(mirror, base), head) if base else None
            given = (
                config,
                _usable_config(change.base if change else None).suites,
                scan_settings(repo, config),
            )
            plan = (
                plan_change(change, *given, records=records)
                if change and not due.full_because
                else plan_full(change, *given)
            )
            return for_branch(plan, config, due, branch.regressions, fleet, watch.services.now())

        run = _run(head, planner)[0]
        plan = needing_sources(run.plan, [head], fleet, repo.clone_url, private=repo.private)
        return run.model_copy(update={"base_sha": base, "plan": plan})

    run = await watch.services.mirrors.read(repo, {commit, base or commit}, read)
    return watch.stored(run, watch.task)


async def plan_step(watch: Watch, trial: Trial) -> StoredRun | None:
    """Plan a step of a bisection. Return None while its device is away."""
    fleet, now = await _fleet(watch), watch.services.now()

    def read(mirror: Repository) -> tuple[Run, bool]:
        return _run(
            Tree(mirror, trial.commit), lambda config: plan_trial(trial, config or NO_CONFIG, fleet, now)
        )

    run, possible = await watch.services.mirrors.read(watch.github.repo, (trial.commit,), read)
    return watch.stored(run, watch.bisection) if possible else None


async def _fleet(watch: Watch) -> Fleet:
    async with watch.services.database.read() as tx:
        return Fleet(await runners.devices_for(tx, watch.row.repository_id))


def _usable_config(tree: Tree | None) -> Config:
    with suppress(ConfigError):
        return (config_at(tree) if tree else None) or NO_CONFIG
    return NO_CONFIG


def _run(head: Tree, planner: Callable[[Config | None], Plan | None]) -> tuple[Run, bool]:
    """Plan a commit under its own config. Also return False if the planner has no plan yet."""
    run = Run(purpose=Purpose.BRANCH, head_sha=head.revision, config=NO_CONFIG)
    try:
        if config := config_at(head):
            check_devices(config, config.device_rules)
        plan = planner(config)
        return run.model_copy(
            update={"config": config or NO_CONFIG, "plan": plan or Plan()}
        ), plan is not None
    except ConfigError as mistake:
        error = PlanError(problem=mistake.problem, path=mistake.path, line=mistake.line)
    except GitError:
        raise
    except KernelgateError as refusal:
        error = PlanError(problem=str(refusal))
    return run.model_copy(update={"plan_error": error}), True
