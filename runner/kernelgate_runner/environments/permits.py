"""What a job's `setup` may use: the network, and other jobs' environments."""

from collections.abc import Sequence
from dataclasses import dataclass

from kernelgate.model.protocol import Lease
from kernelgate_runner.environments.base import Side
from kernelgate_runner.settings import RunnerSettings

_TRUSTED_CHANGES = "trusted changes"


@dataclass(frozen=True)
class Permits:
    repository: str
    scopes: Sequence[str]
    """The cache scopes whose environments it may use. It fills only the first."""
    no_network: str | None
    """Why `setup` has no network, if it has none."""


def permits_of(lease: Lease, side: Side, settings: RunnerSettings) -> Permits:
    """Return what the operator's config allows one side of a leased job."""
    allowed = settings.sandbox.setup_network
    online = settings.sandbox.network or allowed == "all" or (allowed == "trusted" and lease.trusted)
    why = f"the runner's `sandbox.setup_network` is `{allowed}`"
    why += ", and this is an outsider's pull request" if allowed == "trusted" else ""
    return Permits(
        f"{lease.source.repository} {lease.source.clone_url}", _scopes(lease, side), None if online else why
    )


def _scopes(lease: Lease, side: Side) -> tuple[str, ...]:
    """Return the scopes that a side may read, beginning with the one that it fills.

    Trusted pull requests share one scope, since `setup` sees nothing of them but its key.
    """
    scope, head = lease.scopes.get(side), lease.scopes.get("head")
    if scope is None:
        return (lease.id,)
    if not lease.trusted:
        return (*scope.readable, _TRUSTED_CHANGES)
    if scope.branch:
        return (_TRUSTED_CHANGES, scope.branch)
    beside_change = head is not None and head.branch is not None
    return (scope.own, _TRUSTED_CHANGES) if beside_change else (scope.own,)
