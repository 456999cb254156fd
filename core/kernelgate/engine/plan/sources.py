"""Keep a commit from the runners that would test it without some of its files."""

import re
from collections.abc import Iterable

from kernelgate.engine.fleet import Fleet
from kernelgate.engine.narrowing import with_spec
from kernelgate.engine.plan.model import Plan
from kernelgate.errors import GitError
from kernelgate.git.submodules import sibling_name, submodules
from kernelgate.git.trees import Tree
from kernelgate.model.jobs import SOURCES

_LFS = re.compile(rb"^(?!\s*#).*\sfilter=lfs\b", re.MULTILINE)
_OLD_RUNNERS = "Runners of release 0.1.0 cannot take these jobs, which need Git LFS files or submodules."


def needing_sources(
    plan: Plan, trees: Iterable[Tree], fleet: Fleet, clone_url: str, *, private: bool
) -> Plan:
    """Mark a plan's jobs if its commits have files that a runner of release 0.1.0 silently goes without."""
    if plan.jobs and any(_has_lfs(tree) or _has_closed_submodule(tree, clone_url, private) for tree in trees):
        jobs = tuple(with_spec(job, sources=True) for job in plan.jobs)
        notes = [_OLD_RUNNERS] * any(SOURCES not in each.capabilities for each in fleet.devices)
        return plan.model_copy(update={"jobs": jobs, "notes": (*plan.notes, *notes)})
    return plan


def _has_lfs(tree: Tree) -> bool:
    paths = [path for path in tree.files if path.rpartition("/")[2] == ".gitattributes"]
    return any(content is None or _LFS.search(content) for _, content in tree.read(paths))


def _has_closed_submodule(tree: Tree, clone_url: str, private: bool) -> bool:
    """Return whether a submodule is on another host, or may be private."""
    try:
        listed = submodules(tree.repository, tree.revision, clone_url) if tree.submodules else []
    except GitError:  # A newer runner says what is wrong with `.gitmodules`.
        return True
    return any(private or not sibling_name(clone_url, each.url) for each in listed)
