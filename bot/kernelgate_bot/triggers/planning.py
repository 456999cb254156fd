"""Reading a commit's config and plan from git."""

from contextlib import suppress
from urllib.parse import urlsplit

from kernelgate.config import CONFIG_PATH
from kernelgate.config.loading import check_devices, config_at
from kernelgate.config.models import Config
from kernelgate.disabled.markers.scan import ScanSettings
from kernelgate.engine.plan.model import Plan
from kernelgate.engine.plan.planning import plan_change
from kernelgate.engine.state import Subject
from kernelgate.errors import ConfigError, GitError, KernelgateError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.services import Services
from kernelgate_bot.store.rows import PlanError, Repo, Run

NO_CONFIG = Config(suites={})


def scan_settings(repo: Repo, config: Config) -> ScanSettings:
    policy = config.disabled
    return ScanSettings(
        policy.tracker or repo.full_name, policy.macros, policy.lists, urlsplit(repo.html_url).netloc
    )


async def plan_run(services: Services, github: RepositoryApi, subject: Subject) -> Run:
    tip = await github.branch_tip(subject.base_ref)
    base = await github.merge_base(tip, subject.head_sha)

    def read(mirror: Repository) -> tuple[Config, Plan, PlanError | None]:
        return _plan(
            github.repo, Tree(mirror, tip), Change(Tree(mirror, base), Tree(mirror, subject.head_sha))
        )

    config, plan, obstacle = await services.mirrors.read(github.repo, (tip, base, subject.head_sha), read)
    if config.trust.authors and subject.base_ref != github.repo.default_branch:
        config = await _with_authors_still_trusted(services, github, config)
    return Run(
        **dict(subject.task),
        head_sha=subject.head_sha,
        base_ref=subject.base_ref,
        base_sha=base,
        claims_fix=subject.claims_fix,
        created_at=services.now(),
        config=config,
        plan=plan,
        obstacle=obstacle,
    )


async def _with_authors_still_trusted(services: Services, github: RepositoryApi, config: Config) -> Config:
    """An author chooses the base branch, and an old one may list someone who has since been struck off."""
    tip = await github.branch_tip(github.repo.default_branch)

    def listed(mirror: Repository) -> set[str]:
        with suppress(ConfigError):
            return {name.lower() for name in (config_at(Tree(mirror, tip)) or NO_CONFIG).trust.authors}
        return set()

    still = await services.mirrors.read(github.repo, (tip,), listed)
    authors = tuple(name for name in config.trust.authors if name.lower() in still)
    return config.model_copy(update={"trust": config.trust.model_copy(update={"authors": authors})})


def _plan(repo: Repo, tip: Tree, change: Change) -> tuple[Config, Plan, PlanError | None]:
    unplanned = Plan(files=change.files)
    policy = NO_CONFIG
    try:
        policy = config_at(tip) or NO_CONFIG
    except ConfigError as error:
        if CONFIG_PATH not in change.paths:  # Otherwise this may be the repair, tested under the defaults.
            return (
                policy,
                unplanned,
                PlanError(problem=error.problem, path=error.path, line=error.line, on_base=True),
            )
    try:
        head, base = _suite_configs(change, policy)
        check_devices(head, policy.device_rules)
        config = policy.model_copy(update={"suites": head.suites})
        return config, plan_change(change, config, base.suites, scan_settings(repo, config)), None
    except ConfigError as error:
        return policy, unplanned, PlanError(problem=error.problem, path=error.path, line=error.line)
    except GitError:
        raise
    except KernelgateError as error:
        return policy, unplanned, PlanError(problem=str(error))


def _suite_configs(change: Change, policy: Config) -> tuple[Config, Config]:
    """The configs whose suites hold at the head and at the merge base."""
    head = config_at(change.head)
    if head is None and CONFIG_PATH not in change.base.files:
        if policy is NO_CONFIG:
            raise KernelgateError(f"this repository has no {CONFIG_PATH}; `kernelgate init` writes one")
        return policy, policy  # The branch is older than the config.
    with suppress(ConfigError):
        return head or NO_CONFIG, config_at(change.base) or NO_CONFIG
    return head or NO_CONFIG, policy
