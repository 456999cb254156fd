"""The one comment on a blocker that has closed."""

from collections import defaultdict
from dataclasses import replace
from http import HTTPStatus

from kernelgate.digest import digest
from kernelgate.disabled.blockers.state import State
from kernelgate_bot.github.repository import RepositoryApi, ignoring
from kernelgate_bot.services import Services
from kernelgate_bot.store import repositories, tracking
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.store.tracking_rows import Blocker
from kernelgate_bot.tracking.polling import CLOSED
from kernelgate_bot.tracking.state import TrackingState
from kernelgate_bot.tracking.text import render


async def publish_notices(services: Services, github: RepositoryApi, state: TrackingState) -> None:
    repo, markers = github.repo, [each.tracked for each in state.markers]
    async with services.database.read() as tx:
        blockers = await tracking.read(tx, Blocker, repo.id)
        active = await repositories.active(tx)
    homes = {each.full_name.lower(): each for each in active if _may_tell(repo, each)}
    by_issue = defaultdict(list)
    for blocker in blockers:
        if blocker.status.state in (State.OPEN, *CLOSED):
            by_issue[blocker.answered_by].append(blocker)
    for issue, naming in by_issue.items():
        name, _, number = issue.partition("#")
        if name not in homes or not any(each.close_seen for each in naming):
            continue
        keys = {each.key for each in naming}
        held = [each for each in markers if keys & set(map(str.lower, each.marker.blockers))]
        status = max(naming, key=lambda each: each.checked_at).status
        body = render("notice", repo=repo, state=status.state, held=held)
        written = digest(issue, body)
        if any(each.notice_digest != written for each in naming):
            await _write(replace(github, repo=homes[name]), int(number), repo, body, status.state in CLOSED)
            async with services.database.write() as tx:
                await tracking.save(tx, [b.model_copy(update={"notice_digest": written}) for b in naming])


def _may_tell(repo: Repo, home: Repo) -> bool:
    """Return whether `home` may name the tests of `repo`. Private repositories' readers can differ."""
    return home.id == repo.id or (home.installation_id == repo.installation_id and not repo.private)


async def _write(home: RepositoryApi, number: int, about: Repo, body: str, closed: bool) -> None:
    signature = f"<!-- kernelgate disables {about.id} -->"
    # The issue may be locked, archived or deleted.
    with ignoring(HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        own = [each for each in await home.own_comments(number) if each.body.rstrip().endswith(signature)]
        if own or closed:
            await home.put_comment(number, next(iter(own), None), f"{body}\n\n{signature}")
