"""The one tracking issue, edited in place."""

from collections.abc import Sequence
from http import HTTPStatus
from urllib.parse import quote

from kernelgate.digest import digest
from kernelgate.disabled.markers.patch import unified_diff
from kernelgate.model.record import Record
from kernelgate_bot.github.repository import RepositoryApi, ignoring
from kernelgate_bot.publish import links
from kernelgate_bot.services import Services
from kernelgate_bot.store import tracking
from kernelgate_bot.store.tracking_rows import Offer
from kernelgate_bot.tracking.offers import Proposal, proposals_of
from kernelgate_bot.tracking.overview import Overview
from kernelgate_bot.tracking.state import TrackingState
from kernelgate_bot.tracking.text import render

TITLE = "Disabled tests"

_SIGNATURE = "<!-- kernelgate tracking issue -->"
_PATCH_BYTES = 25_000


class _Issue(Record):
    number: int
    state: str
    body: str | None = None
    repository_url: str


def render_issue(
    state: TrackingState,
    proposals: Sequence[Proposal],
    offers: Sequence[Offer],
    hindrance: str,
    url: str | None,
) -> str:
    overview = Overview([each.tracked for each in state.markers], offers)
    unoffered = [marker for each in proposals if not each.offered for marker in each.markers]
    patch, whole = _patch(state, state.edited(unoffered))
    return render(
        "issue",
        tracker=state.tracker,
        overview=overview,
        sections=overview.on_one_screen(),
        patch=patch,
        whole=whole,
        hindrance=hindrance,
        url=url,
    )


def _patch(state: TrackingState, edited: dict[str, bytes]) -> tuple[str, bool]:
    """Return a patch of as many files as fit, and whether that is all of them."""
    diffs = [unified_diff(state.contents, {path: edited[path]}) for path in sorted(edited)]
    patch = ""
    for diff in diffs:
        if len((patch + diff).encode()) <= _PATCH_BYTES:
            patch += diff
    return patch, patch == "".join(diffs)


async def publish_issue(
    services: Services, github: RepositoryApi, state: TrackingState, problem: str
) -> None:
    tracker = state.tracker
    if not (state.markers or tracker.issue_number):
        return
    public_url = services.settings.public_url
    url = public_url and f"{public_url}{links.repository_path(github.repo)}/disabled"
    async with services.database.read() as tx:
        offers = await tracking.read(tx, Offer, tracker.repository_id)
    body = f"{render_issue(state, await proposals_of(services, state), offers, problem, url)}\n\n{_SIGNATURE}"
    if digest(body) == tracker.issue_digest:
        return
    number, written = tracker.issue_number, ""
    # The repository may be archived or have its issues turned off.
    with ignoring(HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        issue = await _find(github, number)
        if issue is None:
            number = (await github.write("post", "/issues", {"title": TITLE, "body": body}))["number"]
        else:
            if issue.state == "closed" or not issue.repository_url.endswith(f"/{github.repo.full_name}"):
                return
            number = issue.number
            if issue.body != body:
                await github.write("patch", f"/issues/{number}", {"body": body})
        written = digest(body)
    update = {"issue_number": number, "issue_digest": written, "issue_written_at": services.now()}
    async with services.database.write() as tx:
        await tracking.save(tx, [tracker.model_copy(update=update)])


async def _find(github: RepositoryApi, number: int | None) -> _Issue | None:
    if number:
        with ignoring(HTTPStatus.GONE):  # It was deleted.
            return _Issue.model_validate(await github.get(f"/issues/{number}"))
    # One may have been created just before a crash, or with another database.
    path = f"/issues?state=all&direction=asc&creator={quote(await github.app.login())}"
    async for issue in github.each(_Issue, path):
        if (issue.body or "").rstrip().endswith(_SIGNATURE):
            return issue
    return None
