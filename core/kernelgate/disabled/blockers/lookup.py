"""Asking GitHub for the state of an issue or a pull request."""

import asyncio
from collections.abc import Iterable
from http import HTTPStatus

import gidgethub
from gidgethub.abc import GitHubAPI

from kernelgate.disabled.blockers.parse import Reference
from kernelgate.disabled.blockers.state import BlockerStatus, State
from kernelgate.model.record import Record

_MOST_DUPLICATES = 8
_CONCURRENCY = 8
_DUPLICATE_OF = (
    "query($owner:String!,$name:String!,$number:Int!){repository(owner:$owner,name:$name)"
    "{issue(number:$number){duplicateOf{number repository{nameWithOwner}}}}}"
)
# One wording for both, so that it does not tell whether a private repository exists.
_HIDDEN = "private or missing"


class _Pull(Record):
    merged_at: str | None = None


class _Issue(Record):
    number: int
    repository_url: str
    html_url: str
    title: str
    state: str
    state_reason: str | None = None
    pull_request: _Pull | None = None

    @property
    def reference(self) -> Reference:
        """Return its present name, which a transfer or a rename may have changed."""
        return Reference("/".join(self.repository_url.split("/")[-2:]), self.number)

    @property
    def blocker_state(self) -> State:
        if self.state != "closed":
            return State.OPEN
        if self.pull_request:
            return State.MERGED if self.pull_request.merged_at else State.CLOSED_UNMERGED
        if self.state_reason in (None, "completed"):  # Issues closed before there were reasons have none.
            return State.COMPLETED
        return State.DUPLICATE if self.state_reason == "duplicate" else State.NOT_PLANNED


class _PrivateError(Exception):
    pass


async def look_up(github: GitHubAPI, reference: Reference, *, public_only: bool = False) -> BlockerStatus:
    """Ask GitHub for a reference's status, following transfers and duplicates. Never raises.

    With `public_only`, a private repository anywhere along the way reads exactly as a missing one.
    """
    if not reference.repository:
        return BlockerStatus(str(reference), State.UNREADABLE, detail="its repository is not known")
    try:
        return await _follow(github, reference, public_only)
    except Exception as error:  # Each HTTP client has errors of its own, and none may stop other look-ups.
        detail, transient = _explain(error)
        return BlockerStatus(str(reference), State.UNREADABLE, detail=detail, transient=transient)


async def look_up_all(
    github: GitHubAPI, references: Iterable[Reference], *, public_only: bool = False
) -> dict[str, BlockerStatus]:
    """Look up each reference once, a few at a time, and return the statuses by `Reference.key`."""
    distinct = {reference.key: reference for reference in references}
    slots = asyncio.Semaphore(_CONCURRENCY)

    async def one(reference: Reference) -> BlockerStatus:
        async with slots:
            return await look_up(github, reference, public_only=public_only)

    return dict(zip(distinct, await asyncio.gather(*map(one, distinct.values())), strict=True))


def graphql_endpoint(api: str) -> str:
    """Return an API's GraphQL URL. Enterprise Server has `/api/graphql` beside `/api/v3`."""
    return api.rstrip("/").removesuffix("/v3") + "/graphql"


async def _follow(github: GitHubAPI, start: Reference, public_only: bool) -> BlockerStatus:
    trail: list[str] = []
    reference = start
    while True:
        issue = await _read(github, reference, public_only)
        if issue is None:
            return BlockerStatus(str(start), State.DELETED, trail=(*trail, str(reference)))
        seen = str(issue.reference) in trail
        trail.append(str(issue.reference))
        follow = issue.blocker_state is State.DUPLICATE and not seen and len(trail) <= _MOST_DUPLICATES
        original = await _original(github, issue.reference) if follow else None
        if original is None:
            return BlockerStatus(str(start), issue.blocker_state, issue.title, issue.html_url, tuple(trail))
        reference = original


async def _read(github: GitHubAPI, reference: Reference, public_only: bool) -> _Issue | None:
    """Fetch an issue, or return None if it was deleted."""
    if public_only:
        await _require_public(github, reference.repository)
    try:
        answer = await github.getitem(f"/repos/{reference.repository}/issues/{reference.number}")
    except gidgethub.BadRequest as error:
        # A repository that has turned its issues off answers 410 too.
        if error.status_code == HTTPStatus.GONE and "disabled" not in str(error).lower():
            return None
        raise
    issue = _Issue.model_validate(answer)
    if public_only and issue.reference.repository.lower() != reference.repository.lower():
        await _require_public(github, issue.reference.repository)
    return issue


async def _require_public(github: GitHubAPI, repository: str) -> None:
    if (await github.getitem(f"/repos/{repository}"))["private"]:
        raise _PrivateError


async def _original(github: GitHubAPI, duplicate: Reference) -> Reference | None:
    """Return the issue that a duplicate repeats. Only GraphQL names it, and only with a token."""
    owner, name = duplicate.repository.split("/")
    endpoint = graphql_endpoint(github.base_url)
    try:
        answer = await github.graphql(
            _DUPLICATE_OF, endpoint=endpoint, owner=owner, name=name, number=duplicate.number
        )
    except gidgethub.BadGraphQLRequest as error:
        # With no token the quota is zero, so the refusal can look like a rate limit.
        anonymous = not github.oauth_token and error.status_code != HTTPStatus.TOO_MANY_REQUESTS
        if anonymous or not _explain(error)[1]:
            return None
        raise
    except gidgethub.QueryError as error:
        if _is_rate_limit(error):
            raise
        return None
    original = answer["repository"]["issue"]["duplicateOf"]
    return Reference(original["repository"]["nameWithOwner"], original["number"]) if original else None


def _is_rate_limit(error: Exception) -> bool:
    return (
        isinstance(error, gidgethub.RateLimitExceeded)
        or getattr(error, "status_code", None) == HTTPStatus.TOO_MANY_REQUESTS
        or "retry-after" in getattr(error, "headers", ())
        or "rate limit" in str(error).lower()
    )


def _explain(error: Exception) -> tuple[str, bool]:
    """Return why a reference is unreadable, and whether the cause is temporary."""
    if isinstance(error, _PrivateError):
        return _HIDDEN, False
    if not isinstance(error, gidgethub.GitHubException):
        return "no usable answer from GitHub", True
    if isinstance(error, gidgethub.GitHubBroken):
        return "GitHub is failing", True
    if _is_rate_limit(error):
        return "GitHub's rate limit was reached", True
    if not isinstance(error, gidgethub.BadRequest | gidgethub.BadGraphQLRequest):
        return "no usable answer from GitHub", True
    if error.status_code == HTTPStatus.UNAUTHORIZED:
        return "GitHub refused the token", True
    return _HIDDEN, False
