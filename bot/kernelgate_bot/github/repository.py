"""The calls that the bot makes on one repository."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from http import HTTPStatus
from typing import Any, Literal, TypeVar
from urllib.parse import quote

from gidgethub import BadRequest
from pydantic import BaseModel

from kernelgate_bot.github.app import App
from kernelgate_bot.github.models import CheckRun, Comment, Issue, IssueEvent, Label, PullRequest
from kernelgate_bot.github.pacing import Pacer
from kernelgate_bot.github.transport import Transport
from kernelgate_bot.store.rows import Repo

M = TypeVar("M", bound=BaseModel)

CHECK_NAME = "kernelgate"


class Access(IntEnum):
    NONE = 0
    WRITE = 1
    MAINTAIN = 2


@contextmanager
def ignoring(*statuses: HTTPStatus) -> Iterator[None]:
    try:
        yield
    except BadRequest as error:
        if error.status_code not in statuses:
            raise


@dataclass(frozen=True)
class RepositoryApi:
    app: App
    pacer: Pacer
    repo: Repo
    urgent: bool = True
    """False while only reporting progress, which gives way to verdicts."""

    @property
    def transport(self) -> Transport:
        return self.app.installation(self.repo.installation_id)

    async def get(self, path: str) -> Any:
        return await self.transport.getitem(f"/repos/{self.repo.full_name}{path}")

    async def each(self, model: type[M], path: str, key: str | None = None) -> AsyncIterator[M]:
        url = f"/repos/{self.repo.full_name}{path}{'&' if '?' in path else '?'}per_page=100"
        async for item in self.transport.getiter(url, iterable_key=key):
            yield model.model_validate(item)

    async def write(self, method: Literal["post", "patch", "delete"], path: str, data: object = b"") -> Any:
        await self.pacer.turn(self.repo.installation_id, self.urgent)
        return await getattr(self.transport, method)(f"/repos/{self.repo.full_name}{path}", data=data)

    async def pull(self, number: int) -> PullRequest:
        return PullRequest.model_validate(await self.get(f"/pulls/{number}"))

    async def open_pulls(self, base: str | None = None) -> list[PullRequest]:
        path = "/pulls?state=open" + (f"&base={quote(base, safe='')}" if base else "")
        return [pull async for pull in self.each(PullRequest, path)]

    async def issue(self, number: int) -> Issue | None:
        with ignoring(HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            return Issue.model_validate(await self.get(f"/issues/{number}"))
        return None

    async def branch_tip(self, branch: str) -> str:
        return str((await self.get(f"/branches/{quote(branch)}"))["commit"]["sha"])

    async def merge_base(self, base: str, head: str) -> str:
        return str((await self.get(f"/compare/{base}...{head}?per_page=1"))["merge_base_commit"]["sha"])

    async def contains(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or await self.merge_base(commit, ancestor) == ancestor

    async def access(self, login: str) -> Access:
        with ignoring(HTTPStatus.NOT_FOUND):
            found = await self.get(f"/collaborators/{quote(login, safe='')}/permission")
            if found["permission"] == "admin" or found.get("role_name") == "maintain":
                return Access.MAINTAIN
            if found["permission"] == "write":
                return Access.WRITE
        return Access.NONE

    async def own_comments(self, number: int) -> list[Comment]:
        """Anyone can copy a hidden marker, but only the App can post as the App's bot."""
        return [
            comment
            async for comment in self.each(Comment, f"/issues/{number}/comments")
            if comment.performed_via_github_app
            and comment.performed_via_github_app.id == self.app.id
            and comment.user
            and comment.user.type == "Bot"
        ]

    async def post_comment(self, number: int, body: str) -> None:
        await self.write("post", f"/issues/{number}/comments", {"body": body})

    async def edit_comment(self, comment_id: int, body: str) -> None:
        await self.write("patch", f"/issues/comments/{comment_id}", {"body": body})

    async def delete_comment(self, comment_id: int) -> None:
        with ignoring(HTTPStatus.NOT_FOUND):
            await self.write("delete", f"/issues/comments/{comment_id}")

    async def react(self, comment_id: int) -> None:
        with ignoring(HTTPStatus.NOT_FOUND):
            await self.write("post", f"/issues/comments/{comment_id}/reactions", {"content": "+1"})

    async def checks(self, sha: str) -> list[CheckRun]:
        """The App's own check runs on a commit, oldest first."""
        path = f"/commits/{sha}/check-runs?check_name={CHECK_NAME}&app_id={self.app.id}&filter=all"
        return sorted(
            [each async for each in self.each(CheckRun, path, "check_runs")], key=lambda run: run.id
        )

    async def create_check(self, sha: str, fields: Mapping[str, object]) -> None:
        await self.write("post", "/check-runs", {"name": CHECK_NAME, "head_sha": sha, **fields})

    async def update_check(self, check_id: int, fields: Mapping[str, object]) -> None:
        await self.write("patch", f"/check-runs/{check_id}", fields)

    async def label_events(self, number: int) -> list[IssueEvent]:
        events = [each async for each in self.each(IssueEvent, f"/issues/{number}/events")]
        return sorted(
            (each for each in events if each.event in ("labeled", "unlabeled")), key=lambda each: each.id
        )

    async def labels(self) -> list[str]:
        return [label.name async for label in self.each(Label, "/labels")]

    async def create_label(self, name: str, color: str, description: str) -> None:
        with ignoring(HTTPStatus.UNPROCESSABLE_ENTITY):  # Someone else has just created it.
            await self.write("post", "/labels", {"name": name, "color": color, "description": description})

    async def add_labels(self, number: int, names: Sequence[str]) -> None:
        await self.write("post", f"/issues/{number}/labels", {"labels": list(names)})

    async def remove_label(self, number: int, name: str) -> None:
        with ignoring(HTTPStatus.NOT_FOUND):
            await self.write("delete", f"/issues/{number}/labels/{quote(name, safe='')}")
