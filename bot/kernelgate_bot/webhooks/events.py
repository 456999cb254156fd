"""Interpret webhook events. An event only says what to look at again."""

from dataclasses import dataclass, field

from kernelgate.disabled.blockers.parse import Reference
from kernelgate.model.record import Record
from kernelgate_bot.commands.parsing import find_commands
from kernelgate_bot.commands.registry import COMMANDS
from kernelgate_bot.github.models import Comment, Id, Identified, Issue, Repository, Sha, User
from kernelgate_bot.publish.check import RETEST_FAILED
from kernelgate_bot.store.branch_rows import BRANCH_ISSUE_TITLE
from kernelgate_bot.store.inbox import Delivery
from kernelgate_bot.store.rows import MergeGroup, Repo, StoredCommand, Task, TaskKind
from kernelgate_bot.store.tracking import task_of
from kernelgate_bot.store.tracking_rows import News


@dataclass
class Meaning:
    repositories: set[Repo] = field(default_factory=set)
    tasks: set[Task] = field(default_factory=set)
    commands: list[StoredCommand] = field(default_factory=list)
    clicks: list[StoredCommand] = field(default_factory=list)
    """Retests asked for on a check. Each names a commit, and not yet a pull request or a merge group."""
    merge_groups: list[MergeGroup] = field(default_factory=list)
    news: list[News] = field(default_factory=list)


class Event(Record):
    """A payload. This base stands for events that only say that the App's installations changed."""

    def read(self, delivery: Delivery, meaning: Meaning) -> None:
        """Add what the event means to `meaning`."""
        meaning.tasks.add(Task(kind=TaskKind.INSTALLATIONS))


class RepositoryEvent(Event):
    action: str = ""
    repository: Repository
    installation: Identified
    sender: User

    def task_for(self, kind: TaskKind, subject: object = "") -> Task:
        return Task(kind=kind, repository_id=self.repository.id, subject=str(subject))

    def note_state(self, number: int, delivery: Delivery, meaning: Meaning) -> None:
        if self.action in ("closed", "reopened", "deleted", "transferred"):
            key = Reference(self.repository.full_name, number).key
            meaning.news.append(News(key=key, at=delivery.received_at, closed=self.action == "closed"))


class PullRequestEvent(RepositoryEvent):
    number: Id

    def read(self, delivery: Delivery, meaning: Meaning) -> None:
        meaning.tasks.add(self.task_for(TaskKind.PULL, self.number))
        self.note_state(self.number, delivery, meaning)


class _TitledIssue(Issue):
    title: str = ""


class IssuesEvent(RepositoryEvent):
    issue: _TitledIssue

    def read(self, delivery: Delivery, meaning: Meaning) -> None:
        self.note_state(self.issue.number, delivery, meaning)
        if self.action == "closed" and self.issue.title.startswith(BRANCH_ISSUE_TITLE):
            branch = self.issue.title.removeprefix(BRANCH_ISSUE_TITLE).partition("\0")[0]
            meaning.tasks.add(self.task_for(TaskKind.BRANCH, branch))


class PushEvent(RepositoryEvent):
    ref: str
    forced: bool = False

    def read(self, delivery: Delivery, meaning: Meaning) -> None:
        if (branch := self.ref.removeprefix("refs/heads/")) == self.ref:
            return
        if branch == self.repository.default_branch:  # Its scan reads the config, then wakes the branches.
            meaning.tasks.add(task_of(self.repository.id))
        else:
            meaning.tasks.add(self.task_for(TaskKind.BRANCH, branch))
        if self.forced:
            meaning.tasks.add(self.task_for(TaskKind.OPEN_PULLS, branch))


class CommentEvent(RepositoryEvent):
    issue: Issue
    comment: Comment

    def read(self, delivery: Delivery, meaning: Meaning) -> None:
        comment = self.comment
        if self.issue.pull_request is None or comment.user is None:
            return
        task = self.task_for(TaskKind.PULL, self.issue.number)
        if comment.user.type == "Bot":
            if self.action == "deleted":
                meaning.tasks.add(task)
        elif self.action == "created":
            # GitHub's times are cut to whole seconds.
            written_at = min(delivery.received_at, comment.created_at.timestamp() + 1)
            for index, (name, arguments) in enumerate(find_commands(comment.body, COMMANDS)):
                meaning.tasks.add(task)
                meaning.commands.append(
                    StoredCommand(
                        origin=f"comment {comment.id} {index}",
                        comment_id=comment.id,
                        author=comment.user.login,
                        name=name,
                        arguments=arguments,
                        written_at=written_at,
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

    def read(self, delivery: Delivery, meaning: Meaning) -> None:
        checked = self.check_run or self.check_suite
        failed_only = self.requested_action == _Action(identifier=RETEST_FAILED)
        if checked and (failed_only or self.action == "rerequested"):
            meaning.clicks.append(
                StoredCommand(
                    origin=f"click {delivery.delivery}",
                    head_sha=checked.head_sha,
                    author=self.sender.login,
                    name="retest",
                    arguments="failed" if failed_only else "all",
                    written_at=delivery.received_at,
                    **dict(self.task_for(TaskKind.PULL)),
                )
            )


class _Group(Record):
    head_sha: Sha
    head_ref: str
    base_ref: str


class MergeGroupEvent(RepositoryEvent):
    merge_group: _Group

    def read(self, delivery: Delivery, meaning: Meaning) -> None:
        destroyed = self.action == "destroyed"
        meaning.merge_groups.append(
            MergeGroup(repository_id=self.repository.id, destroyed=destroyed, **dict(self.merge_group))
        )
        meaning.tasks.add(self.task_for(TaskKind.MERGE_GROUP, self.merge_group.head_sha))


_EVENTS: dict[str, type[Event]] = {
    "pull_request": PullRequestEvent,
    "issues": IssuesEvent,
    "push": PushEvent,
    "issue_comment": CommentEvent,
    "merge_group": MergeGroupEvent,
    **dict.fromkeys(("check_run", "check_suite"), CheckEvent),
    **dict.fromkeys(("installation", "installation_repositories", "repository"), Event),
}


def interpret(delivery: Delivery, meaning: Meaning) -> None:
    """Add what the delivery means to `meaning`."""
    if model := _EVENTS.get(delivery.event):
        event = model.model_validate_json(delivery.body)
        if isinstance(event, RepositoryEvent):
            meaning.repositories.add(event.repository.row(event.installation.id))
        event.read(delivery, meaning)
