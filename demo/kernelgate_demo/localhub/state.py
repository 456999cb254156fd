"""The local GitHub's data, held in memory."""

import itertools
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from kernelgate_demo.localhub.gitdir import Commit, GitDir

Json = dict[str, Any]
Permissions = dict[str, str]
Role = Literal["none", "read", "triage", "write", "maintain", "admin"]
ROLES: tuple[Role, ...] = ("none", "read", "triage", "write", "maintain", "admin")

_ids = itertools.count(1001)


@dataclass(eq=False, kw_only=True)
class Record:
    id: int = field(default_factory=lambda: next(_ids))
    created: float = field(default_factory=time.time)
    updated: float = field(default_factory=time.time)

    def touch(self) -> None:
        self.updated = time.time()


@dataclass(eq=False)
class Account(Record):
    login: str
    type: Literal["User", "Organization", "Bot"] = "User"
    token: str = field(default="", repr=False)
    app: "App | None" = field(default=None, repr=False)


@dataclass(eq=False)
class App(Record):
    slug: str
    owner: Account
    bot: Account
    pem: str = field(repr=False)
    public_pem: bytes = field(repr=False)
    permissions: Permissions
    events: list[str]
    webhook_url: str | None
    webhook_secret: str = field(repr=False)
    callback_urls: list[str] = field(default_factory=list)
    client_id: str = field(default_factory=lambda: f"Iv23{secrets.token_hex(8)}")
    client_secret: str = field(default_factory=lambda: secrets.token_hex(20), repr=False)


@dataclass(eq=False)
class Label(Record):
    name: str
    color: str = "ededed"
    description: str | None = None


@dataclass(eq=False)
class Reaction(Record):
    user: Account
    content: str


@dataclass(eq=False)
class Comment(Record):
    issue: "Issue" = field(repr=False)
    user: Account
    body: str
    reactions: list[Reaction] = field(default_factory=list)


@dataclass(eq=False)
class IssueEvent(Record):
    event: str
    actor: Account
    label: Label | None = None


@dataclass(eq=False)
class Issue(Record):
    repo: "Repo" = field(repr=False)
    number: int
    user: Account
    title: str
    body: str | None
    state: str = "open"
    state_reason: str | None = None
    closed: float | None = None
    labels: list[Label] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    events: list[IssueEvent] = field(default_factory=list)
    deleted: bool = False
    moved_to: "Issue | None" = None
    duplicate_of: "Issue | None" = None


@dataclass(eq=False, kw_only=True)
class Pull(Issue):
    head_repo: "Repo" = field(repr=False)
    head_ref: str
    base_ref: str
    draft: bool
    head_sha: str = ""
    base_sha: str = ""  # As on GitHub, this does not follow the base branch until the PR itself changes.
    commits: int = 0
    merged_by: Account | None = None
    merge_sha: str | None = None

    @property
    def unmet_requirement(self) -> str | None:
        """Return why the check that the base branch requires holds up a merge, if it does."""
        name = self.repo.required_check
        if name is None or self.base_ref != self.repo.default_branch:
            return None
        conclusions = {run.conclusion for run in self.repo.latest_runs(self.head_sha) if run.name == name}
        if conclusions and conclusions <= {"success", "neutral", "skipped"}:
            return None
        state = "expected" if not conclusions else "in progress" if None in conclusions else "failing"
        return f'Required status check "{name}" is {state}'


@dataclass(frozen=True)
class Annotation:
    path: str
    start_line: int
    end_line: int
    annotation_level: str
    message: str
    title: str | None


@dataclass(frozen=True)
class Action:
    label: str
    identifier: str
    description: str


@dataclass(eq=False)
class CheckSuite(Record):
    repo: "Repo" = field(repr=False)
    app: App
    commit: Commit
    branch: str | None
    runs: "list[CheckRun]" = field(default_factory=list)

    def latest(self) -> "list[CheckRun]":
        return list({run.name: run for run in self.runs}.values())


@dataclass(eq=False)
class CheckRun(Record):
    suite: CheckSuite = field(repr=False)
    name: str
    status: str = "queued"
    conclusion: str | None = None
    completed: float | None = None
    external_id: str = ""
    details_url: str | None = None
    title: str | None = None
    summary: str | None = None
    text: str | None = None
    annotations: tuple[Annotation, ...] = ()
    actions: tuple[Action, ...] = ()


@dataclass(eq=False)
class Repo(Record):
    owner: Account
    name: str
    git: GitDir = field(repr=False)
    default_branch: str
    private: bool = False
    open_pushes: bool = False  # Not on GitHub: any signed-in user may push all but the default branch.
    required_check: str | None = None  # For merging into the default branch. Admins may bypass it.
    parent: "Repo | None" = field(default=None, repr=False)
    roles: dict[Account, Role] = field(default_factory=dict, repr=False)
    issues: dict[int, Issue] = field(default_factory=dict, repr=False)
    labels: dict[str, Label] = field(default_factory=dict, repr=False)  # By lower-case name.
    suites: dict[str, list[CheckSuite]] = field(default_factory=dict, repr=False)  # By commit.
    check_runs: dict[int, CheckRun] = field(default_factory=dict, repr=False)

    @property
    def full_name(self) -> str:
        return f"{self.owner.login}/{self.name}"

    def role(self, user: Account | None) -> Role:
        if user is self.owner:
            return "admin"
        return (self.roles.get(user) if user else None) or ("none" if self.private else "read")

    def listed(self) -> Iterator[Issue]:
        return (issue for issue in self.issues.values() if not issue.deleted and not issue.moved_to)

    def pulls(self) -> Iterator[Pull]:
        return (issue for issue in self.issues.values() if isinstance(issue, Pull))

    def latest_runs(self, sha: str) -> list[CheckRun]:
        return [run for suite in self.suites.get(sha, []) for run in suite.latest()]


@dataclass(eq=False)
class Installation(Record):
    app: App
    account: Account
    repos: list[Repo]
    permissions: Permissions
    suspended: float | None = None


@dataclass(eq=False)
class Token:
    """A person's own token, an App user's (`via`), or an installation's."""

    account: Account
    expires: float = float("inf")
    via: App | None = None
    installation: Installation | None = None
    repos: list[Repo] | None = None
    permissions: Permissions = field(default_factory=dict)


@dataclass(frozen=True)
class Code:
    """A one-time code of the manifest flow or, with a user, of the sign-in flow."""

    app: App
    expires: float
    user: Account | None = None


@dataclass
class State:
    folder: Path
    url: str = ""
    accounts: dict[str, Account] = field(default_factory=dict)  # By lower-case login.
    apps: list[App] = field(default_factory=list)
    installations: dict[int, Installation] = field(default_factory=dict)
    repos: dict[int, Repo] = field(default_factory=dict)
    names: dict[str, Repo] = field(default_factory=dict)  # By lower-case full name, former ones too.
    tokens: dict[str, Token] = field(default_factory=dict)
    codes: dict[str, Code] = field(default_factory=dict)
    registrations: dict[str, str] = field(default_factory=dict)  # Where each form sent the browser.

    @property
    def api(self) -> str:
        return f"{self.url}/api/v3"

    def owner(self, login: str) -> Account:
        """Return the account of that name, creating an organisation if there is none."""
        return self.accounts.setdefault(login.lower(), Account(login, "Organization"))

    def users(self) -> dict[str, Account]:
        return {user.login: user for user in self.accounts.values() if user.type == "User"}

    def installed_on(self, repo: Repo) -> list[Installation]:
        return [each for each in self.installations.values() if repo in each.repos]

    async def add_repo(self, owner: Account, name: str, source: Path | None, *, private: bool) -> Repo:
        full_name = f"{owner.login}/{name}".lower()
        if full_name in self.names and self.names[full_name].full_name.lower() == full_name:
            raise ValueError(f"{full_name} exists already")
        git = GitDir(self.folder / "repos" / f"{secrets.token_hex(8)}.git")
        repo = Repo(owner, name, git, await git.create(source), private)
        self.repos[repo.id] = self.names[full_name] = repo
        return repo
