"""The one comment on a blocker that has closed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from http import HTTPStatus

from kernelgate.digest import digest
from kernelgate.disabled.blockers.state import BlockerStatus, State
from kernelgate.model.markers import Marker
from kernelgate_bot.github.repository import RepositoryApi, ignoring
from kernelgate_bot.publish import markdown
from kernelgate_bot.services import Services
from kernelgate_bot.store import repositories, tracking
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.store.tracking import Blocker, TrackedMarker
from kernelgate_bot.tracking.polling import CLOSED
from kernelgate_bot.tracking.text import TEMPLATES


async def publish_notices(
    services: Services, github: RepositoryApi, markers: Sequence[TrackedMarker]
) -> None:
    repo = github.repo
    async with services.database.read() as tx:
        blockers = await tracking.read(tx, Blocker, repo.id)
        homes = {
            each.full_name.lower(): each for each in await repositories.active(tx) if _may_tell(repo, each)
        }
    by_issue = defaultdict(list)
    for blocker in blockers:
        if blocker.status.state in (State.OPEN, *CLOSED):
            by_issue[blocker.answered_by].append(blocker)
    for issue, naming in by_issue.items():
        name, _, number = issue.partition("#")
        if name not in homes or not any(each.close_seen for each in naming):
            continue
        keys = {each.key for each in naming}
        held = [each.marker for each in markers if keys & set(map(str.lower, each.marker.blockers))]
        status = max(naming, key=lambda each: each.checked_at).status
        body = _render(repo, status, held)
        written = digest(issue, body)
        if any(each.notice_digest != written for each in naming):
            await _write(replace(github, repo=homes[name]), int(number), repo, body, status.state in CLOSED)
            async with services.database.write() as tx:
                await tracking.save(tx, [b.model_copy(update={"notice_digest": written}) for b in naming])


def _may_tell(repo: Repo, home: Repo) -> bool:
    """Even two private repositories of one owner can have different readers."""
    return home.id == repo.id or (home.installation_id == repo.installation_id and not repo.private)


def _render(repo: Repo, status: BlockerStatus, held: Sequence[Marker]) -> str:
    template = TEMPLATES.get_template("notice.md.jinja")
    return markdown.fitted(lambda most: template.render(repo=repo, state=status.state, held=held, most=most))


async def _write(home: RepositoryApi, number: int, about: Repo, body: str, closed: bool) -> None:
    signature = f"<!-- kernelgate disables {about.id} -->"
    signed = f"{body}\n\n{signature}"
    with ignoring(
        HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE
    ):  # Locked, archived or deleted.
        own = [each for each in await home.own_comments(number) if each.body.rstrip().endswith(signature)]
        if not own:
            if closed:
                await home.post_comment(number, signed)
        elif own[0].body != signed:
            await home.edit_comment(own[0].id, signed)
