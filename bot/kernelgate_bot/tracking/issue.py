"""The one tracking issue, edited in place."""

from collections import defaultdict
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
from kernelgate_bot.store.tracking_rows import Stage
from kernelgate_bot.tracking.offers import Proposal, proposals_of
from kernelgate_bot.tracking.state import TrackingState
from kernelgate_bot.tracking.text import render

TITLE = "Disabled tests"

_SIGNATURE = "<!-- kernelgate tracking issue -->"
_PATCH_BYTES = 25_000
_MOST_LISTED = 400


class _Issue(Record):
    number: int
    state: str
    body: str | None = None
    repository_url: str


def render_issue(state: TrackingState, proposals: Sequence[Proposal], hindrance: str, url: str | None) -> str:
    groups = defaultdict(list)  # Markers with the same blockers stay together, oldest first.
    for tracked in sorted((each.tracked for each in state.markers), key=lambda each: each.first_seen):
        groups[tracked.stage, tracked.statuses].append(tracked)
    listed = [tracked for group in groups.values() for tracked in group]
    offers = {m.tracked.key: each.offer for each in proposals if each.offered for m in each.markers}
    unoffered = [m for each in proposals for m in each.markers if m.tracked.key not in offers]
    patch, whole = _patch(state, state.edited(unoffered))
    return render(
        "issue",
        _MOST_LISTED,
        tracker=state.tracker,
        markers=[each.tracked.marker for each in state.markers],
        stages={stage: [each for each in listed if each.stage is stage] for stage in Stage},
        offers=offers,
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
    body = f"{render_issue(state, await proposals_of(services, state), problem, url)}\n\n{_SIGNATURE}"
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
