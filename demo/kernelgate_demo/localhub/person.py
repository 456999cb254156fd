"""A client that acts as one user, through the REST API and real git."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import aiohttp

from kernelgate.git.environment import config_variables, token_config
from kernelgate_demo.localhub.gitdir import git
from kernelgate_demo.localhub.shapes import REACTIONS
from kernelgate_demo.localhub.state import Json

Files = Mapping[str, str | bytes | None]


class Refused(Exception):
    def __init__(self, status: int, body: object) -> None:
        super().__init__(f"{status}: {body}")
        self.status = status


@dataclass(frozen=True)
class SeenComment:
    id: int
    author: str
    body: str
    app_id: int | None
    reactions: tuple[str, ...]


@dataclass(frozen=True)
class SeenIssue:
    number: int
    author: str
    title: str
    body: str
    state: str


@dataclass(frozen=True)
class SeenCheck:
    id: int
    head_sha: str
    status: str
    conclusion: str | None
    title: str
    summary: str
    text: str
    details_url: str


def _commit_script(author: str, message: str, parent: str | None, files: Files) -> bytes:
    """Return the input with which `git fast-import` makes one commit and prints its SHA."""

    def data(content: str | bytes) -> bytes:
        raw = content.encode() if isinstance(content, str) else content
        return b"data %d\n%b" % (len(raw), raw)

    header = f"commit refs/heads/work\nmark :1\ncommitter {author} <{author}@example.invalid> now"
    lines = [header.encode(), data(f"{message}\n"), *([f"from {parent}".encode()] if parent else [])]
    for name, content in files.items():
        path = b'"%b"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(name))  # Octal suits any name.
        lines.append(b"D " + path if content is None else b"M 644 inline %b\n%b" % (path, data(content)))
    return b"\n".join([*lines, b"", b"get-mark :1\n"])


class Person:
    def __init__(
        self, session: aiohttp.ClientSession, url: str, repo: str, login: str, token: str, folder: Path
    ) -> None:
        self.repo, self.login, self.token = repo, login, token
        self._session, self._url, self._folder = session, url, folder
        self._fork: str | None = None
        self._commits: set[str] = set()  # Those that need no fetch.
        self._lock = asyncio.Lock()

    async def _send(self, method: str, url: str, body: Json | None) -> tuple[Any, str | None]:
        headers = {"Authorization": f"Bearer {self.token}"}
        async with self._session.request(method, url, json=body, headers=headers) as response:
            reply = await response.json(content_type=None)
            if response.status >= 400:
                raise Refused(response.status, reply)
            following = response.links.get("next")
            return reply, str(following["url"]) if following else None

    async def request(self, method: str, path: str = "", body: Json | None = None) -> Any:
        """Call a route below the repository, and return its JSON. A list is read to its last page."""
        reply, following = await self._send(method, f"{self._url}/api/v3/repos/{self.repo}{path}", body)
        while following and isinstance(reply, list):
            more, following = await self._send(method, following, body)
            reply += more
        return reply

    async def fork(self) -> None:
        """Fork the repository. Later pushes go to the fork, and pull requests come from it."""
        self._fork = (await self.request("POST", "/forks"))["full_name"]

    async def _git(self, *args: str, stdin: bytes = b"") -> str:
        config = token_config(self._url, self.token) | {"maintenance.auto": "false", "core.fsync": "none"}
        return (await git(self._folder, *args, stdin=stdin, **config_variables(config))).strip()

    async def _tip(self, repo: str, branch: str) -> str | None:
        url = f"{self._url}/api/v3/repos/{repo}/git/ref/heads/{quote(branch)}"
        try:
            return str((await self._send("GET", url, None))[0]["object"]["sha"])
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return None

    async def push(
        self,
        branch: str,
        files: Files,
        message: str = "Change",
        *,
        force: bool = False,
        base: str | None = None,
    ) -> str:
        """Commit on the branch (None deletes a file) and push. Return the SHA.

        A new branch starts from `base`, by default the default branch. So does a forced push, which
        drops the branch's earlier commits.
        """
        target = self._fork or self.repo
        async with self._lock:
            if not self._folder.exists():
                self._folder.mkdir(parents=True)
                await self._git("init", "-q", "--bare", "--template=")
            source, start = target, None if force else await self._tip(target, branch)
            if start is None:
                base = base or (await self.request("GET"))["default_branch"]
                source, start = self.repo, await self._tip(self.repo, base)
            if start and start not in self._commits:
                await self._git("fetch", "-q", f"{self._url}/{source}.git", start)
            script = _commit_script(self.login, message, start, files)
            sha = await self._git("fast-import", "--quiet", "--force", "--date-format=now", stdin=script)
            self._commits |= {sha, start or sha}
            refspec = f"{'+' * force}{sha}:refs/heads/{branch}"
            await self._git("push", "-q", f"{self._url}/{target}.git", refspec)
            return sha

    async def open_pull(
        self,
        branch: str,
        title: str = "Change",
        body: str = "",
        *,
        draft: bool = False,
        base: str | None = None,
    ) -> int:
        head = f"{self.login}:{branch}" if self._fork else branch
        base = base or (await self.request("GET"))["default_branch"]
        fields = {"title": title, "body": body, "head": head, "base": base, "draft": draft}
        return int((await self.request("POST", "/pulls", fields))["number"])

    async def merge(self, number: int) -> str:
        return str((await self.request("PUT", f"/pulls/{number}/merge", {}))["sha"])

    async def set_draft(self, number: int, draft: bool) -> None:
        name = "convertPullRequestToDraft" if draft else "markPullRequestReadyForReview"
        query = (
            f"mutation($id: ID!) {{ {name}(input: {{pullRequestId: $id}}) {{ pullRequest {{ isDraft }} }} }}"
        )
        variables = {"id": (await self.request("GET", f"/pulls/{number}"))["node_id"]}
        reply, _ = await self._send(
            "POST", f"{self._url}/api/graphql", {"query": query, "variables": variables}
        )
        if "errors" in reply:
            raise Refused(403, reply["errors"])

    async def open_issue(self, title: str, body: str = "") -> int:
        return int((await self.request("POST", "/issues", {"title": title, "body": body}))["number"])

    async def close(self, number: int, reason: str = "completed") -> None:
        """Close an issue or a pull request."""
        await self.request("PATCH", f"/issues/{number}", {"state": "closed", "state_reason": reason})

    async def reopen(self, number: int) -> None:
        await self.request("PATCH", f"/issues/{number}", {"state": "open"})

    async def comment(self, number: int, body: str) -> int:
        return int((await self.request("POST", f"/issues/{number}/comments", {"body": body}))["id"])

    async def delete_comment(self, comment_id: int) -> None:
        await self.request("DELETE", f"/issues/comments/{comment_id}")

    async def label(self, number: int, *names: str) -> None:
        await self.request("POST", f"/issues/{number}/labels", {"labels": names})

    async def unlabel(self, number: int, name: str) -> None:
        await self.request("DELETE", f"/issues/{number}/labels/{quote(name, safe='')}")

    async def labels(self, number: int) -> list[str]:
        return sorted(label["name"] for label in await self.request("GET", f"/issues/{number}/labels"))

    async def comments(self, number: int) -> list[SeenComment]:
        return [
            SeenComment(
                it["id"],
                it["user"]["login"],
                it["body"],
                (it["performed_via_github_app"] or {}).get("id"),
                tuple(name for name in REACTIONS if it["reactions"][name]),
            )
            for it in await self.request("GET", f"/issues/{number}/comments")
        ]

    async def issues(self, state: str = "open", *, pulls: bool = False) -> list[SeenIssue]:
        """Return the issues, or the pull requests, oldest first."""
        return [
            SeenIssue(it["number"], it["user"]["login"], it["title"], it["body"] or "", it["state"])
            for it in await self.request("GET", f"/issues?state={state}&direction=asc&per_page=100")
            if ("pull_request" in it) == pulls
        ]

    async def head_sha(self, number: int) -> str:
        return str((await self.request("GET", f"/pulls/{number}"))["head"]["sha"])

    async def check(self, pull_or_sha: int | str) -> SeenCheck | None:
        """Return the latest kernelgate check run on a pull request's head, or on a commit."""
        sha = pull_or_sha if isinstance(pull_or_sha, str) else await self.head_sha(pull_or_sha)
        listed = await self.request("GET", f"/commits/{sha}/check-runs?check_name=kernelgate")
        if not listed["check_runs"]:
            return None
        run = listed["check_runs"][0]
        title, summary, text = (run["output"][key] or "" for key in ("title", "summary", "text"))
        return SeenCheck(
            run["id"], sha, run["status"], run["conclusion"], title, summary, text, run["details_url"]
        )
