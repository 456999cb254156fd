"""The parts of GitHub's objects that the bot reads."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from kernelgate.model.record import Record
from kernelgate_bot.store.rows import Repo

Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
Id = Annotated[int, Field(ge=0, lt=2**63)]


class Identified(Record):
    id: Id


class User(Record):
    login: str
    type: str = "User"


class Repository(Record):
    id: Id
    full_name: str
    private: bool
    default_branch: str
    clone_url: str
    html_url: str

    def row(self, installation_id: int) -> Repo:
        return Repo(installation_id=installation_id, **dict(self))


class Installation(Record):
    id: Id
    suspended_at: str | None = None


class Label(Record):
    name: str


class HeadRepository(Record):
    id: Id
    owner: User | None = None


class Head(Record):
    sha: Sha
    repo: HeadRepository | None = None


class Base(Record):
    ref: str
    repo: Repository


class PullRequest(Record):
    number: Id
    title: str
    body: str | None = None
    state: str
    draft: bool = False
    user: User | None = None
    head: Head
    base: Base
    labels: tuple[Label, ...] = ()
    updated_at: str
    merged_at: str | None = None

    @property
    def author(self) -> str:
        return self.user.login if self.user else "ghost"

    @property
    def active(self) -> bool:
        return self.state == "open" and not self.draft

    @property
    def label_names(self) -> tuple[str, ...]:
        return tuple(sorted(label.name for label in self.labels))

    @property
    def version(self) -> str:
        """Return a value that changes with it. A label can be renamed or deleted without updating it."""
        return f"{self.updated_at} {self.head.sha} {self.base.ref} {self.active} {self.label_names}"


class Issue(Record):
    number: Id
    labels: tuple[Label, ...] = ()
    pull_request: Record | None = None


class Comment(Record):
    id: Id
    body: str = ""
    user: User | None = None
    created_at: datetime
    performed_via_github_app: Identified | None = None


class IssueEvent(Record):
    id: Id
    event: str
    actor: User | None = None
    label: Label | None = None


class CheckOutput(Record):
    title: str | None = None
    summary: str | None = None
    annotations_count: int = 0


class CheckRun(Record):
    id: Id
    external_id: str | None = None
    status: str
    conclusion: str | None = None
    output: CheckOutput


class HookDelivery(Record):
    id: Id
    guid: str
    status: str
    delivered_at: datetime
