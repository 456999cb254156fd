"""The cache scopes of a stored job."""

from kernelgate.engine.scopes import base_scope, head_scope
from kernelgate.model.files import CacheScope
from kernelgate.model.jobs import BuildSpec
from kernelgate_bot.store.rows import StoredJob
from kernelgate_bot.store.runs import Brief


def scope_of(job: StoredJob, run: Brief) -> CacheScope:
    """Return the scope of the commit that a job is about. The base's build takes nothing from the change."""
    scope = head_scope(run.purpose, run.subject, run.base_ref, trusted=job.trusted)
    if run.private:  # Its builds may hold private submodules, so none serves it once it is public.
        scope = CacheScope(own=f"private {scope.own}", branch=scope.branch and f"private {scope.branch}")
    if isinstance(job.spec, BuildSpec) and job.spec.of_base:
        return base_scope(scope, beside_outsider=False)
    return scope
