"""The calls that the bot makes on one repository."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from http import HTTPStatus
from typing import Any, Literal
from urllib.parse import quote

from gidgethub import BadRequest

from kernelgate_bot.github.app import App
from kernelgate_bot.github.models import CheckRun, Comment, IssueEvent, Label, PullRequest
from kernelgate_bot.github.pacing import Pacer
from kernelgate_bot.github.transport import M, Transport
from kernelgate_bot.store.rows import Repo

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

    def each(self, model: type[M], path: str, key: str | None = None) -> AsyncIterator[M]:
        return self.transport.each(model, f"/repos/{self.repo.full_name}{path}", key)

    async def write(self, method: Literal["post", "patch", "delete"], path: str, data: object = b"") -> Any:
        await self.pacer.turn(self.repo.installation_id, self.urgent)
        return await getattr(self.transport, method)(f"/repos/{self.repo.full_name}{path}", data=data)

    async def pull(self, number: int) -> PullRequest:
        return PullRequest.model_validate(await self.get(f"/pulls/{number}"))

    async def open_pulls(self, base: str | None = None) -> list[PullRequest]:
        path = "/pulls?state=open" + (f"&base={quote(base, safe='')}" if base else "")
        return [pull async for pull in self.each(PullRequest, path)]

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
        """Return the comments that the App posted. A hidden marker proves nothing: anyone can copy it."""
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

    async def put_comment(self, number: int, existing: Comment | None, body: str) -> None:
        """Edit `existing` to say `body`, or post a new comment if there is none."""
        if existing is None:
            await self.post_comment(number, body)
        elif existing.body != body:
            await self.write("patch", f"/issues/comments/{existing.id}", {"body": body})

    async def react(self, comment_id: int) -> None:
        with ignoring(HTTPStatus.NOT_FOUND):
            await self.write("post", f"/issues/comments/{comment_id}/reactions", {"content": "+1"})

    async def checks(self, sha: str) -> list[CheckRun]:
        """Return the App's own check runs on a commit, oldest first."""
        path = f"/commits/{sha}/check-runs?check_name={CHECK_NAME}&app_id={self.app.id}&filter=all"
        found = [each async for each in self.each(CheckRun, path, "check_runs")]
        return sorted(found, key=lambda run: run.id)

    async def create_check(self, sha: str, fields: Mapping[str, object]) -> None:
        await self.write("post", "/check-runs", {"name": CHECK_NAME, "head_sha": sha, **fields})

    async def update_check(self, check_id: int, fields: Mapping[str, object]) -> None:
        await self.write("patch", f"/check-runs/{check_id}", fields)

    async def label_events(self, number: int) -> list[IssueEvent]:
        events = self.each(IssueEvent, f"/issues/{number}/events")
        found = [each async for each in events if each.event in ("labeled", "unlabeled")]
        return sorted(found, key=lambda each: each.id)

    async def labels(self) -> list[str]:
        return [label.name async for label in self.each(Label, "/labels")]
