"""The local GitHub with what only tests need: faults, Actions, merge queues, and admins' actions."""

import textwrap
import time
from dataclasses import dataclass, field, replace

from kernelgate.config import CONFIG_PATH
from kernelgate_demo.localhub import Installation, LocalGitHub, Person, Repo
from kernelgate_demo.localhub.changes import refs_moved, set_state
from kernelgate_demo.localhub.gitdir import Commit
from kernelgate_demo.localhub.installing import announce_installation
from kernelgate_demo.localhub.refusals import found
from kernelgate_demo.localhub.routes.checks import request_action, rerun, rerun_suite
from kernelgate_demo.localhub.shapes import simple_commit
from kernelgate_demo.localhub.state import Account, Issue, Json
from tests.support.github import actions, oidc
from tests.support.github.faults import Faults
from tests.support.github.workflow_runs import ActionsWorld, WorkflowRun

UNWATCHED = "branches:\n  watch: []\n"
"""Keeps the default branch's runs out of a test's queue."""


class _UnwatchingPerson(Person):
    """Adds `UNWATCHED` to each config that it pushes, unless that has the key already."""

    async def push(self, branch, files, *args, **options):
        config = files.get(CONFIG_PATH)
        if isinstance(config, str) and "branches:" not in config and not config.startswith("{"):
            files = {**files, CONFIG_PATH: f"{textwrap.dedent(config).rstrip()}\n{UNWATCHED}"}
        return await super().push(branch, files, *args, **options)


@dataclass(eq=False)
class MergeGroup:
    repo: Repo = field(repr=False)
    head: Commit
    head_ref: str
    base_sha: str
    base_ref: str


class FullGitHub(LocalGitHub):
    world_type = ActionsWorld
    person_type = _UnwatchingPerson
    api_routes = [*LocalGitHub.api_routes, *actions.routes]
    web_modules = (oidc, *LocalGitHub.web_modules)

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.faults = Faults()

    def intercept(self, caller, method, path):
        return self.faults.around(caller, method, path)

    async def __aexit__(self, *error):
        self.faults.clear()
        await super().__aexit__(*error)

    def workflow_runs(self, repo):
        return self._world.workflow_runs[repo]

    def rename_repo(self, repo: Repo, name: str) -> None:
        changes = {"repository": {"name": {"from": repo.name}}}
        repo.name = name
        self.state.names[repo.full_name.lower()] = repo
        self.webhooks.emit(repo, "repository", "renamed", repo.owner, changes=changes)

    def suspend(self, installation: Installation) -> None:
        installation.suspended = time.time()
        announce_installation(self._world, installation, "suspend")

    def unsuspend(self, installation: Installation) -> None:
        installation.suspended = None
        announce_installation(self._world, installation, "unsuspend")

    def uninstall(self, installation: Installation) -> None:
        del self.state.installations[installation.id]
        announce_installation(self._world, installation, "deleted")

    def expire_tokens(self) -> None:
        """Expire every token that an App was given. People's own stay valid."""
        for token in self.state.tokens.values():
            if token.installation or token.via:
                token.expires = 0

    def transfer_issue(self, repo: Repo, number: int, to: Repo) -> int:
        old = repo.issues[number]
        new = Issue(
            to, len(to.issues) + 1, old.user, old.title, old.body, old.state, old.state_reason, old.closed
        )
        new.comments = [replace(comment, issue=new) for comment in old.comments]
        to.issues[new.number] = old.moved_to = new
        changes = {"new_issue": self._shapes.issue(new), "new_repository": self._shapes.repo(to)}
        self.webhooks.emit_about(old, "transferred", repo.owner, changes=changes)
        return new.number

    def delete_issue(self, repo: Repo, number: int) -> None:
        issue = repo.issues[number]
        issue.deleted = True
        self.webhooks.emit_about(issue, "deleted", repo.owner)

    def mark_duplicate(self, repo: Repo, number: int, of_repo: Repo, of_number: int) -> None:
        set_state(self._world, repo.issues[number], "closed", repo.owner, "duplicate")
        repo.issues[number].duplicate_of = of_repo.issues[of_number]

    async def create_merge_group(self, repo: Repo, number: int) -> MergeGroup:
        pull = next(each for each in repo.pulls() if each.number == number)
        async with repo.git.lock:
            base = found(repo.git.branch(pull.base_ref))
            sha = await repo.git.merge(base, pull.head_sha, f"{pull.title} (#{number})", pull.user.login)
            ref = f"refs/heads/gh-readonly-queue/{pull.base_ref}/pr-{number}-{base}"
            await repo.git.run("update-ref", ref, sha)
            await refs_moved(self._world, repo, pull.user)
        group = MergeGroup(repo, found(await repo.git.commit(sha)), ref, base, f"refs/heads/{pull.base_ref}")
        self.webhooks.emit(repo, "merge_group", "checks_requested", pull.user, merge_group=_group(group))
        return group

    async def destroy_merge_group(self, group: MergeGroup, reason: str = "dequeued") -> None:
        repo = group.repo
        async with repo.git.lock:
            await repo.git.run("update-ref", "-d", group.head_ref)
            await refs_moved(self._world, repo, repo.owner)
        self.webhooks.emit(
            repo, "merge_group", "destroyed", repo.owner, merge_group=_group(group), reason=reason
        )

    async def land_merge_group(self, group: MergeGroup) -> None:
        """Make the group's commit the head of its base branch."""
        async with group.repo.git.lock:
            await group.repo.git.run("update-ref", group.base_ref, group.head.sha)
        await self.destroy_merge_group(group, "merged")

    def click_rerun(self, repo: Repo, run_id: int, user: Account, *, whole_suite: bool = False) -> None:
        (rerun_suite if whole_suite else rerun)(self._world, repo.check_runs[run_id], user)

    def click_action(self, repo: Repo, run_id: int, user: Account, label: str) -> None:
        run = repo.check_runs[run_id]
        (identifier,) = (action.identifier for action in run.actions if action.label == label)
        request_action(self._world, run, user, identifier)

    async def dispatched(self) -> WorkflowRun:
        """Wait for the next dispatched run. The caller plays the runner: `start()`, then `complete()`."""
        return await self._world.dispatched.get()


def _group(group: MergeGroup) -> Json:
    return {
        "head_sha": group.head.sha,
        "head_ref": group.head_ref,
        "base_sha": group.base_sha,
        "base_ref": group.base_ref,
        "head_commit": simple_commit(group.head),
    }
