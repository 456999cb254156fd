"""Which config applies to a change: suites come from its head, and all else from the base branch."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from kernelgate.config import CONFIG_PATH
from kernelgate.config.loading import check_devices, config_at
from kernelgate.config.models import Config, Suite
from kernelgate.errors import ConfigError, KernelgateError
from kernelgate.git.trees import Change, Tree

NO_CONFIG = Config(suites={})


class Configs(NamedTuple):
    config: Config
    """The head's suites with the base branch's other settings."""
    base_suites: Mapping[str, Suite]


def policy_at(tip: Tree, change: Change) -> Config:
    """Read the base branch's config. A change that may be its repair is tested under the defaults."""
    try:
        return config_at(tip) or NO_CONFIG
    except ConfigError:
        if CONFIG_PATH in change.paths:
            return NO_CONFIG
        raise


def resolve_configs(change: Change, policy: Config) -> Configs:
    """Combine `policy` with the suites of both sides. Raises KernelgateError when the head's are unusable."""
    head, base = config_at(change.head), policy
    if head is None and CONFIG_PATH not in change.base.files:
        if policy is NO_CONFIG:
            raise KernelgateError(f"this repository has no {CONFIG_PATH}; `kernelgate init` writes one")
        head = policy  # The branch is older than the config.
    else:
        with suppress(ConfigError):
            base = config_at(change.base) or NO_CONFIG
    head = head or NO_CONFIG
    check_devices(head, policy.device_rules)
    return Configs(policy.model_copy(update={"suites": head.suites}), base.suites)
