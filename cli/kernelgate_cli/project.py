"""What a command reads: the repository, a head, maybe a change, and their configs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Project:
    repository: Repository
    """The user's own. A snapshot of the work tree is readable only through `head.repository`."""
    head: Tree
    change: Change | None
    config_file: Path | None

    @cached_property
    def config(self) -> "Config":
        """The head's config, for commands that cannot do without one."""
        from kernelgate.config.loading import check_devices

        if self.optional_config is None:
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
    def base_config(self) -> "Config | None":
        """None without a base, or where it has no valid config: every suite then counts as new."""
        if self.change is None:
            return None
        if self.config_file or self.change.base.files.get(CONFIG_PATH) == self.head.files.get(CONFIG_PATH):
            return self.optional_config
        from kernelgate.config.loading import config_at

        try:
            return config_at(self.change.base)
        except ConfigError:
            return None


@contextmanager
def open_project(
    folder: Path, *, head: str | None = None, base: str | None = None, config_file: Path | None = None
) -> Iterator[Project]:
    """Without `head`, the work tree, or HEAD in a bare repository."""
    repository = open_repository(folder)
    with ExitStack() as stack:
        if head is None and repository.has_work_tree:
            tree = Tree(*stack.enter_context(snapshot_work_tree(repository)))
        else:
            tree = Tree(repository, repository.commit(head or "HEAD"))
        change = None
        if base is not None:
            change = Change(Tree(tree.repository, repository.merge_base(base, head or "HEAD")), tree)
        yield Project(repository, tree, change, config_file)
