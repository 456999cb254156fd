"""What each webhook event means. An event only says what to look at again."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from kernelgate.disabled.blockers.parse import Reference
from kernelgate.model.record import Record
from kernelgate_bot.commands.parsing import find_commands
from kernelgate_bot.commands.registry import COMMANDS
from kernelgate_bot.github.models import Comment, Id, Identified, Issue, Repository, Sha, User
from kernelgate_bot.publish.check import RETEST_FAILED
from kernelgate_bot.store.inbox import Delivery
from kernelgate_bot.store.rows import MergeGroup, Repo, StoredCommand, Task, TaskKind
from kernelgate_bot.store.tracking import News, task_of


@dataclass(frozen=True)
class Click:
    """Re-run, or an action, on the check of a commit."""

    delivery: Delivery
    repository_id: int
    head_sha: str
    author: str
    arguments: str


@dataclass
class Meaning:
    repositories: set[Repo] = field(default_factory=set)
    tasks: set[Task] = field(default_factory=set)
    commands: list[StoredCommand] = field(default_factory=list)
    clicks: list[Click] = field(default_factory=list)
    merge_groups: list[MergeGroup] = field(default_factory=list)
    news: list[News] = field(default_factory=list)


class RepositoryEvent(Record):
    action: str = ""
    repository: Repository
    installation: Identified
    sender: User

    def task(self, kind: TaskKind, subject: object = "") -> Task:
        return Task(kind=kind, repository_id=self.repository.id, subject=str(subject))


E = TypeVar("E", bound=Record)
Reader = Callable[[E, Delivery, Meaning], None]

_READERS: dict[str, tuple[type[Record], Reader[Any]]] = {}


def _reads(model: type[E], *names: str) -> Callable[[Reader[E]], Reader[E]]:
    def register(reader: Reader[E]) -> Reader[E]:
        _READERS.update(dict.fromkeys(names, (model, reader)))
        return reader

    return register


def interpret(delivery: Delivery, meaning: Meaning) -> None:
    """Add what the delivery means to `meaning`."""
    if delivery.event in _READERS:
        model, reader = _READERS[delivery.event]
        event = model.model_validate_json(delivery.body)
        if isinstance(event, RepositoryEvent):
            meaning.repositories.add(event.repository.row(event.installation.id))
        reader(event, delivery, meaning)


class PullRequestEvent(RepositoryEvent):
    number: Id


@_reads(PullRequestEvent, "pull_request")
def _pull_request(event: PullRequestEvent, delivery: Delivery, meaning: Meaning) -> None:
    meaning.tasks.add(event.task(TaskKind.PULL, event.number))
    _note_state(event, event.number, delivery, meaning)


class IssuesEvent(RepositoryEvent):
    issue: Issue


@_reads(IssuesEvent, "issues")
def _issue(event: IssuesEvent, delivery: Delivery, meaning: Meaning) -> None:
    _note_state(event, event.issue.number, delivery, meaning)


def _note_state(event: RepositoryEvent, number: int, delivery: Delivery, meaning: Meaning) -> None:
    if event.action in ("closed", "reopened", "deleted", "transferred"):
        key = Reference(event.repository.full_name, number).key
        meaning.news.append(News(key=key, at=delivery.received_at, closed=event.action == "closed"))


class PushEvent(RepositoryEvent):
    ref: str
    forced: bool = False


@_reads(PushEvent, "push")
def _push(event: PushEvent, delivery: Delivery, meaning: Meaning) -> None:
    if event.ref == f"refs/heads/{event.repository.default_branch}":
        meaning.tasks.add(task_of(event.repository.id))
    if event.forced and event.ref.startswith("refs/heads/"):
        meaning.tasks.add(event.task(TaskKind.OPEN_PULLS, event.ref.removeprefix("refs/heads/")))


class CommentEvent(RepositoryEvent):
    issue: Issue
    comment: Comment


@_reads(CommentEvent, "issue_comment")
def _comment(event: CommentEvent, delivery: Delivery, meaning: Meaning) -> None:
    comment = event.comment
    if event.issue.pull_request is None or comment.user is None:
        return
    task = event.task(TaskKind.PULL, event.issue.number)
    if comment.user.type == "Bot":
        if event.action == "deleted":
            meaning.tasks.add(task)
    elif event.action == "created":
        for index, (name, arguments) in enumerate(find_commands(comment.body, COMMANDS)):
            meaning.tasks.add(task)
            meaning.commands.append(
                StoredCommand(
                    origin=f"comment {comment.id} {index}",
                    comment_id=comment.id,
                    author=comment.user.login,
                    name=name,
                    arguments=arguments,
                    # GitHub's times are cut to whole seconds.
                    written_at=min(delivery.received_at, comment.created_at.timestamp() + 1),
                    **dict(task),
                )
            )


class _Checked(Record):
    head_sha: Sha


class _Action(Record):
    identifier: str


class CheckEvent(RepositoryEvent):
    check_run: _Checked | None = None
    check_suite: _Checked | None = None
    requested_action: _Action | None = None


@_reads(CheckEvent, "check_run", "check_suite")
def _check(event: CheckEvent, delivery: Delivery, meaning: Meaning) -> None:
    checked = event.check_run or event.check_suite
    failed_only = event.requested_action == _Action(identifier=RETEST_FAILED)
    if checked and (failed_only or event.action == "rerequested"):
        scope = "failed" if failed_only else "all"
        meaning.clicks.append(
            Click(delivery, event.repository.id, checked.head_sha, event.sender.login, scope)
        )


class _Group(Record):
    head_sha: Sha
    head_ref: str
    base_ref: str


class MergeGroupEvent(RepositoryEvent):
    merge_group: _Group


@_reads(MergeGroupEvent, "merge_group")
def _merge_group(event: MergeGroupEvent, delivery: Delivery, meaning: Meaning) -> None:
    destroyed = event.action == "destroyed"
    meaning.merge_groups.append(
        MergeGroup(repository_id=event.repository.id, destroyed=destroyed, **dict(event.merge_group))
    )
    meaning.tasks.add(event.task(TaskKind.MERGE_GROUP, event.merge_group.head_sha))


@_reads(Record, "installation", "installation_repositories", "repository")
def _installation(event: Record, delivery: Delivery, meaning: Meaning) -> None:
    meaning.tasks.add(Task(kind=TaskKind.INSTALLATIONS))
