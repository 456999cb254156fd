"""Find what a checkout is to be compared with, and fetch as much history as that takes."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from kernelgate.errors import GitError, KernelgateError
from kernelgate.git.environment import config_variables, token_config
from kernelgate.git.repository import Repository
from kernelgate_cli.action.job import Job, MergeGroup, PullRequest
from kernelgate_cli.project import Project

_COMMITS_FOR_RECORDS = 100


def fetch_base(job: Job, change: PullRequest | MergeGroup) -> str:
    """Return the tip of the base branch. Refuse a checkout of anything else than the change."""
    git = Repository(job.workspace)
    head = git.commit("HEAD")
    # Unlike `rev-parse`, the commit's own text has its parents in a shallow clone too.
    header = git.line("cat-file", "commit", head).partition("\n\n")[0].splitlines()
    parents = [line.removeprefix("parent ") for line in header if line.startswith("parent ")]
    if isinstance(change, MergeGroup) and head == change.head_sha:
        base = change.base_sha
    elif isinstance(change, PullRequest) and head == change.head.sha:
        _fetch(job, git, f"refs/heads/{change.base.ref}")
        base = git.commit("FETCH_HEAD")
    elif isinstance(change, PullRequest) and parents[1:] == [change.head.sha]:
        base = parents[0]  # GitHub's own merge, whose base may be newer than the event's.
    else:
        raise KernelgateError(
            f"the checkout ({head[:7]}) is not the commit of this event; use actions/checkout with no `ref`"
        )
    for depth in (f"--deepen={_COMMITS_FOR_RECORDS if job.run_tests else 1}", "--unshallow"):
        if git.line("rev-parse", "--is-shallow-repository") == "true":
            _fetch(job, git, depth, head)
        if base in git.line("rev-list", head).split():
            break
    return base


def fetch_submodules(job: Job, project: Project) -> None:
    """Fetch the submodules' commits at the base, since actions/checkout brings only those of the head."""
    for submodule, commit in project.missing_submodule_commits():
        with suppress(GitError):  # The report names a commit that is still missing.
            _fetch(job, submodule, "--depth=1", commit)


def _fetch(job: Job, repository: Repository, *arguments: str) -> None:
    """Fetch from origin with the job's token, in place of any that actions/checkout has left."""
    server = f"{job.server.rstrip('/')}/"
    # An empty value drops the earlier headers. GitHub refuses a request that has two.
    config = {f"http.{server}.extraheader": "", **token_config(server, job.token)} if job.token else {}
    config[f"url.{server}.insteadOf"] = f"git@{urlsplit(server).hostname}:"  # As actions/checkout does.
    git = replace(repository, env=config_variables(config))
    git.run(
        "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", *arguments[:-1], "origin", arguments[-1]
    )
