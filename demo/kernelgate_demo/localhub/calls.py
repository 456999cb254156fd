"""Route declarations, and the request object that a route's handler gets."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import TypeVar

from aiohttp import web
from yarl import URL

from kernelgate_demo.localhub.access import Caller
from kernelgate_demo.localhub.quota import Quota
from kernelgate_demo.localhub.refusals import ApiError, Fields, found
from kernelgate_demo.localhub.shapes import Shapes
from kernelgate_demo.localhub.state import Account, App, Issue, Pull, Repo, Role, State
from kernelgate_demo.localhub.webhooks import Webhooks

T = TypeVar("T")


@dataclass(frozen=True)
class World:
    state: State
    shapes: Shapes
    webhooks: Webhooks
    intercept: Callable[[Caller, str, str], AbstractAsyncContextManager[None]]
    quota: Quota


WORLD = web.AppKey("world", World)


@dataclass
class Call:
    world: World
    caller: Caller
    method: str
    url: URL
    body: Fields
    params: Mapping[str, str] = field(default_factory=dict)
    target: Repo | None = None
    status: int | None = None  # Overrides the route's usual status.
    headers: dict[str, str] = field(default_factory=dict)

    @property
    def shapes(self) -> Shapes:
        return self.world.shapes

    @property
    def query(self) -> Mapping[str, str]:
        return self.url.query

    @property
    def repo(self) -> Repo:
        return found(self.target)

    @property
    def actor(self) -> Account:
        if self.caller.account is None:
            raise ApiError(401, "Requires authentication")
        return self.caller.account

    @property
    def app(self) -> App:
        if self.caller.app is None:
            raise ApiError(401, "A JSON web token could not be decoded")
        return self.caller.app

    def number(self, name: str, default: int) -> int:
        text = self.query.get(name, "")
        return int(text) if text.isdecimal() and int(text) > 0 else default

    def issue(self) -> Issue:
        issue = found(self.repo.issues.get(int(self.params["number"])))
        moved = issue
        while moved.moved_to:
            moved = moved.moved_to
        if not self.caller.sees(self.world.state, moved.repo):
            raise ApiError(404, "Not Found")
        if moved.deleted:
            raise ApiError(410, "This issue was deleted")
        if moved is not issue:
            below = self.url.raw_path.partition(f"/issues/{issue.number}")[2]
            raise self.redirect(moved.repo, f"/issues/{moved.number}{below}")
        return issue

    def pull(self) -> Pull:
        issue = self.repo.issues.get(int(self.params["number"]))
        return found(issue if isinstance(issue, Pull) else None)

    def may_change(self, issue: Issue, role: Role = "read", *, author: Account | None = None) -> None:
        """Refuse unless the caller may change this issue or pull request. Its `author` needs no role."""
        needs = "issues|pull_requests:write" if isinstance(issue, Pull) else "issues:write"
        self.caller.require(issue.repo, needs, "read" if author is self.actor else role)

    def redirect(self, repo: Repo, below: str) -> ApiError:
        url = f"{self.world.state.api}/repositories/{repo.id}{below}"
        url += f"?{self.url.raw_query_string}" if self.url.query else ""
        return ApiError(301 if self.method == "GET" else 307, "Moved Permanently", {"Location": url}, url=url)

    def page(self, items: Sequence[T]) -> Sequence[T]:
        size, page = min(self.number("per_page", 30), 100), self.number("page", 1)
        last = max(1, -(-len(items) // size))
        before = {"prev": page - 1, "first": 1} if page > 1 else {}
        after = {"next": page + 1, "last": last} if page < last else {}
        self.link({rel: {"page": str(number)} for rel, number in (after | before).items()})
        return items[(page - 1) * size : page * size]

    def link(self, queries: Mapping[str, Mapping[str, str]]) -> None:
        path = self.url.raw_path
        if self.target:
            path = re.sub(r"^/api/v3/repos/[^/]+/[^/]+", f"/api/v3/repositories/{self.target.id}", path)
        url = URL(self.world.state.url + path, encoded=True).with_query(self.query)
        if queries:
            self.headers["Link"] = ", ".join(
                f'<{url.update_query(query)}>; rel="{rel}"' for rel, query in queries.items()
            )


Handler = Callable[[Call], Awaitable[object]]


@dataclass(frozen=True)
class Route:
    method: str
    pattern: re.Pattern[str]
    handler: Handler
    status: int
    needs: str | None
    role: Role


class Routes(list[Route]):
    def __call__(
        self, line: str, needs: str | None = None, *, role: Role = "read", status: int = 200
    ) -> Callable[[Handler], Handler]:
        """Declare a route. `~` is a repository; `{id}` and `{number}` are digits; `{ref}` takes slashes."""
        method, path = line.split()
        kinds = {"id": r"\d{1,18}", "number": r"\d{1,18}", "ref": ".+"}
        pattern = re.sub(r"\{(\w+)\}", lambda it: f"(?P<{it[1]}>{kinds.get(it[1], '[^/]+')})", path)

        def add(handler: Handler) -> Handler:
            self.append(Route(method, re.compile(pattern), handler, status, needs, role))
            return handler

        return add
