"""Whose caches a job may use. Trust flows one way: from a branch to its pull requests."""

from kernelgate.engine.run import Purpose
from kernelgate.model.files import CacheScope


def head_scope(purpose: Purpose, subject: str, base_ref: str, *, trusted: bool) -> CacheScope:
    """Return the scope of a run's own code. `subject` is its pull request's number or its merge group."""
    branch = CacheScope.of_branch(base_ref)
    if trusted and purpose in (Purpose.BRANCH, Purpose.PROBE):
        return branch
    return CacheScope(own=f"{purpose if trusted else 'outsider'} {subject}", branch=branch.own)


def base_scope(head: CacheScope, *, beside_outsider: bool) -> CacheScope:
    """Return the scope of the base's code. It is the branch's, unless an outsider's code runs in the job."""
    if beside_outsider:
        return CacheScope(own=f"base of {head.own}", branch=head.branch)
    return CacheScope(own=head.branch or head.own)
