"""State changes that several routes cause, and their webhooks: moved refs and closed issues."""

import time

from kernelgate_demo.localhub.access import grants
from kernelgate_demo.localhub.calls import World
from kernelgate_demo.localhub.gitdir import ZERO, Commit
from kernelgate_demo.localhub.refusals import found
from kernelgate_demo.localhub.shapes import simple_commit
from kernelgate_demo.localhub.state import Account, App, CheckSuite, Issue, IssueEvent, Pull, Repo


def set_state(world: World, issue: Issue, state: str, actor: Account, reason: str | None = None) -> None:
    closing = state == "closed"
    if not isinstance(issue, Pull) and (state != issue.state or (closing and reason)):
        issue.state_reason = (reason or "completed") if closing else "reopened"
    if state == issue.state:
        return
    action = "closed" if closing else "reopened"
    issue.state, issue.closed, issue.duplicate_of = state, time.time() if closing else None, None
    issue.touch()
    issue.events.append(IssueEvent(action, actor))
    world.webhooks.emit_about(issue, action, actor)


def suite_for(repo: Repo, app: App, commit: Commit, branch: str | None = None) -> CheckSuite:
    suites = repo.suites.setdefault(commit.sha, [])
    if not any(suite.app is app for suite in suites):
        suites.append(CheckSuite(repo, app, commit, branch))
    return next(suite for suite in suites if suite.app is app)


async def follow_head(pull: Pull, head: str) -> None:
    """Point `refs/pull/N/head` at a commit of the head repository, and count the commits."""
    git, ref = pull.repo.git, f"refs/pull/{pull.number}/head"
    if pull.head_repo is not pull.repo:
        await git.run("fetch", "-q", "--no-tags", "--no-auto-gc", pull.head_repo.git.path, head)
    await git.run("update-ref", ref, head)
    base = git.branch(pull.base_ref) or pull.base_sha
    pull.commits = len(await git.between(base, head))
    pull.head_sha, pull.base_sha = head, base
    pull.touch()


async def refs_moved(world: World, repo: Repo, actor: Account) -> None:
    """Send webhooks for the refs that changed on disk. The caller holds `repo.git.lock`."""
    old, repo.git.refs = repo.git.refs, await repo.git.read_refs()
    for ref in sorted(old | repo.git.refs):
        before, after = old.get(ref, ZERO), repo.git.refs.get(ref, ZERO)
        if before != after:
            repo.touch()
            await _announce_push(world, repo, ref, before, after, actor)
            await _update_pulls(world, repo, ref, after, actor)


async def _announce_push(world: World, repo: Repo, ref: str, before: str, after: str, actor: Account) -> None:
    installations = world.state.installed_on(repo)
    if not installations:
        return
    git, page = repo.git, world.shapes.web(repo)
    known = before if before != ZERO else git.branch(repo.default_branch) or after
    commits = [] if after == ZERO else await git.between(known, after)
    head = None if after == ZERO else found(await git.commit(after))
    forced = ZERO not in (before, after) and not any(before in commit.parents for commit in commits)

    def shape(commit: Commit) -> dict[str, object]:
        return {**simple_commit(commit), "distinct": True, "url": f"{page}/commit/{commit.sha}"}

    world.webhooks.emit(
        repo, "push", None, actor, ref=ref, before=before, after=after, created=before == ZERO,
        deleted=after == ZERO, forced=forced, base_ref=None, compare=f"{page}/compare/{before}...{after}",
        commits=[shape(commit) for commit in commits[-2048:]], head_commit=shape(head) if head else None,
        pusher={"name": actor.login},
    )  # fmt: skip
    if head and ref.startswith("refs/heads/") and head.sha not in repo.suites:
        for app in [each.app for each in installations if grants(each.permissions, "checks", "write")]:
            suite = world.shapes.suite(suite_for(repo, app, head, ref.removeprefix("refs/heads/")))
            world.webhooks.emit(repo, "check_suite", "requested", actor, only=app, check_suite=suite)


async def _update_pulls(world: World, repo: Repo, ref: str, after: str, actor: Account) -> None:
    branch = ref.removeprefix("refs/heads/")
    for pull in [*repo.pulls(), *(repo.parent.pulls() if repo.parent else ())]:
        if pull.state != "open":
            continue
        is_head = pull.head_repo is repo and pull.head_ref == branch
        if after == ZERO and (is_head or (pull.repo is repo and pull.base_ref == branch)):
            set_state(world, pull, "closed", actor)
        elif is_head and pull.head_sha != after:
            before = pull.head_sha
            await follow_head(pull, after)
            world.webhooks.emit_about(pull, "synchronize", actor, before=before, after=after)
