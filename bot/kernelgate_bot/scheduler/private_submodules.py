"""Which other private repositories a job may read."""

from collections.abc import Iterable
from functools import partial
from http import HTTPStatus

from kernelgate.errors import GitError
from kernelgate.git.submodules import MOST_SUBMODULES, sibling_name, submodules
from kernelgate_bot.github.models import Repository
from kernelgate_bot.github.repository import RepositoryApi, ignoring
from kernelgate_bot.services import Services
from kernelgate_bot.store import runs
from kernelgate_bot.store.rows import Repo, StoredJob


async def readable_submodule(services: Services, job: StoredJob, name: str) -> Repo | None:
    """Return the private repository called `name`, if the job may have it as a submodule.

    The job's own repository must be private. An outsider's job gets only what the base branch names today,
    and any other only what its commits name, so that a runner cannot ask for the whole installation.
    """
    github = await services.github(job.repository_id)
    # GitHub is asked, since the event that the repository became public may be late or lost.
    if not github.repo.private or not Repository.model_validate(await github.get("")).private:
        return None
    async with services.database.read() as tx:
        run = await runs.get(tx, job.run_id)
    if run is None:
        return None
    if job.trusted:
        commits = set(filter(None, (job.commit, run.base_sha)))
    else:
        commits = {await github.branch_tip(run.base_ref.removeprefix("refs/heads/"))}
    return await _find(services, github, commits, name.lower())


async def _find(services: Services, github: RepositoryApi, commits: Iterable[str], name: str) -> Repo | None:
    """Look for `name` among the commits' submodules, and then among those of the private ones."""
    queue = [(github.repo, commit) for commit in commits]
    for count, (repo, commit) in enumerate(queue):
        if count > MOST_SUBMODULES:
            break
        read = partial(submodules, commit=commit, url=repo.clone_url)
        try:
            listed = (await services.mirrors.read(repo, [commit], read))[:MOST_SUBMODULES]
        except GitError:  # A commit that is gone, or a broken `.gitmodules`, names nothing.
            continue
        named = [(sibling_name(repo.clone_url, each.url), each.commit) for each in listed]
        if name in dict(named):
            return await _private(github, name)
        for other, pinned in named:
            if other and (inner := await _private(github, other)) and (inner, pinned) not in queue:
                queue.append((inner, pinned))
    return None


async def _private(github: RepositoryApi, name: str) -> Repo | None:
    """Return a private repository of the same installation, whose token sees no others."""
    with ignoring(HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN):
        found = Repository.model_validate(await github.transport.getitem(f"/repos/{name}"))
        if found.private:
            return found.row(github.repo.installation_id)
    return None
