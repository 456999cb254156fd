"""What a command reads: the repository, a head, maybe a change, and their configs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kernelgate import limits
from kernelgate.config import CONFIG_PATH
from kernelgate.errors import ConfigError, KernelgateError
from kernelgate.git.repository import Repository, open_repository, snapshot_work_tree
from kernelgate.git.trees import Change, Tree

if TYPE_CHECKING:
    from kernelgate.config.models import Config
    from kernelgate.engine.plan.configs import Configs


@dataclass(frozen=True)
class Project:
    repository: Repository
    """The user's own. A snapshot of the work tree is readable only through `head.repository`."""
    head: Tree
    change: Change | None
    base_tip: Tree | None
    config_file: Path | None
    merged: bool = False
    """`head` is a merge, which the work tree does not hold."""
    notes: tuple[str, ...] = ()
    own_devices: bool = True
    """Whether the head's config may define devices. A pull request's may not."""

    def with_tip_merged(self) -> "Project":
        """Return the project with the base's tip merged in. Failing that, note why."""
        from kernelgate.engine.plan.merging import unmerged_note
        from kernelgate.git.merge import CannotMerge, merge_with_tip

        if self.change is None or self.base_tip is None:
            raise KernelgateError("--merge needs --base REV, to merge with")
        if self.base_tip.revision == self.change.base.revision:
            return self
        try:
            change = merge_with_tip(self.change, self.base_tip)
        except CannotMerge as why:
            return replace(self, notes=(unmerged_note(str(why)),))
        return replace(self, head=change.head, change=change, merged=True)

    def missing_submodule_commits(self) -> Iterator[tuple[Repository, str]]:
        """Yield each checked-out submodule that lacks its commit at the merge base, or in the merge."""
        if self.change:
            yield from _missing_commits(self.change.base)
        if self.merged:
            yield from _missing_commits(self.head)

    @cached_property
    def config(self) -> "Config":
        """The head's config, for commands that cannot do without one."""
        from kernelgate.config.loading import check_devices

        if self.optional_config is None:
            ignored = self.repository.run("check-ignore", CONFIG_PATH, ok=(0, 1, 128))
            if ignored and (self.repository.path / CONFIG_PATH).exists():
                raise KernelgateError(f"git ignores {CONFIG_PATH}; run `git add --force {CONFIG_PATH}`")
            raise KernelgateError(
                f"{self.repository.path} has no {CONFIG_PATH}; run `kernelgate init`, or pass --config FILE"
            )
        check_devices(self.optional_config, self.optional_config.device_rules)
        return self.optional_config

    @cached_property
    def optional_config(self) -> "Config | None":
        if self.config_file is None and CONFIG_PATH not in self.head.files:
            return None
        from kernelgate.config.loading import config_at, parse_config  # pydantic is slow to import.

        if self.config_file is None:
            return config_at(self.head)
        try:
            with self.config_file.open("rb") as file:
                content = file.read(limits.CONFIG_BYTES + 1)
        except OSError as error:
            raise KernelgateError(f"cannot read {self.config_file}: {error.strerror}") from None
        return parse_config(content, str(self.config_file))

    @cached_property
    def configs(self) -> "Configs":
        """The configs as the bot resolves them, except for `own_devices`."""
        from kernelgate.engine.plan.configs import NO_CONFIG, Configs, policy_at, resolve_configs

        if self.change is None or self.base_tip is None or self.config_file:
            return Configs(self.config, self.config.suites)
        if not self.own_devices:
            return resolve_configs(self.change, policy_at(self.base_tip, self.change))
        policy = NO_CONFIG
        with suppress(ConfigError):
            policy = policy_at(self.base_tip, self.change)
        devices = policy.devices | self.config.devices
        return resolve_configs(self.change, policy.model_copy(update={"devices": devices}))


def _missing_commits(tree: Tree) -> Iterator[tuple[Repository, str]]:
    """Search nested submodules too, even within a commit that the caller has just fetched."""
    for path, entry in tree.submodules.items():
        inner = Repository(tree.repository.path / path)
        if not (inner.path / ".git").exists():
            continue
        if not _has_commit(inner, entry.blob):
            yield inner, entry.blob
            if not _has_commit(inner, entry.blob):
                continue
        yield from _missing_commits(Tree(inner, entry.blob))


def _has_commit(repository: Repository, commit: str) -> bool:
    return bool(repository.run("rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}", ok=(0, 1)))


@contextmanager
def open_project(
    folder: Path, *, head: str | None = None, base: str | None = None, config_file: Path | None = None
) -> Iterator[Project]:
    """Open the repository at `head`. The default is the work tree, or HEAD in a bare repository."""
    repository = open_repository(folder)
    with ExitStack() as stack:
        if head is None and repository.has_work_tree:
            tree = Tree(*stack.enter_context(snapshot_work_tree(repository)))
        else:
            tree = Tree(repository, repository.commit(head or "HEAD"))
        change = tip = None
        if base is not None:
            change = Change(Tree(tree.repository, repository.merge_base(base, head or "HEAD")), tree)
            tip = Tree(tree.repository, repository.commit(base))
        yield Project(repository, tree, change, tip, config_file)
