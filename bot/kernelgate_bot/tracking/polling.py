"""Ask GitHub about blockers: first those that a webhook named, then a few of the others in turn."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from kernelgate.disabled.blockers.lookup import look_up_all
from kernelgate.disabled.blockers.parse import Reference
from kernelgate.disabled.blockers.state import BlockerStatus, State
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.services import Services
from kernelgate_bot.store import tracking
from kernelgate_bot.store.tracking_rows import Blocker, News

CLOSED = (State.COMPLETED, State.MERGED, State.NOT_PLANNED, State.CLOSED_UNMERGED, State.DUPLICATE)

LOOK_UPS_PER_PASS = 40
"""At up to two reads each, this stays inside the burst that the transport allows."""
_QUOTA_LEFT_FOR_PULLS = 1500


@dataclass(frozen=True)
class Polled:
    changed: bool
    announced: bool
    """Whether one changed that a webhook had named."""
    behind: bool
    """Whether some were never read, or not since a webhook named them."""


async def poll(services: Services, github: RepositoryApi) -> Polled:
    repo, now = github.repo, services.now()
    async with services.database.read() as tx:
        known = await tracking.read(tx, Blocker, repo.id)
        news = await tracking.news_for(tx, repo.id)
    due = [each for each in known if _is_announced(each, news)]
    if (quota := github.transport.quota) is None or quota > _QUOTA_LEFT_FOR_PULLS:
        others = [each for each in known if not _is_announced(each, news)]
        others.sort(key=lambda each: each.tried_at)
        # Passes come with every push and job, but the round of polls moves on only once a period.
        since = now - services.settings.sweep_seconds
        turn = max(0, LOOK_UPS_PER_PASS - sum(each.tried_at > since for each in known))
        due += [each for each in others if not each.checked_at]
        due += [each for each in others if each.checked_at and each.tried_at <= since][:turn]
    references = [_reference(each.status) for each in due[:LOOK_UPS_PER_PASS]]
    answers = await look_up_all(github.transport, references, public_only=not repo.private)
    if repo.private:  # Its readers may have no access to the repository that answered.
        for key, each in answers.items():
            if each.repository != repo.full_name:
                answers[key] = replace(each, title="")
    updated = [_updated(each, answers.get(each.key), news, now) for each in known]
    pairs = [(old, new) for old, new in zip(known, updated, strict=True) if old != new]
    if pairs:
        async with services.database.write() as tx:
            await tracking.save(tx, [new for _, new in pairs])
    return Polled(
        changed=any(old.status.state is not new.status.state for old, new in pairs),
        announced=any(
            old.status.state is not new.status.state and _is_announced(old, news) for old, new in pairs
        ),
        behind=any(not each.checked_at or _is_announced(each, news) for each in updated),
    )


def _reference(status: BlockerStatus) -> Reference:
    repository, _, number = status.blocker.partition("#")
    return Reference(repository, int(number))


def _news_of(blocker: Blocker, news: Mapping[str, News]) -> list[News]:
    return [news[key] for key in (blocker.key, blocker.answered_by) if key in news]


def _is_announced(blocker: Blocker, news: Mapping[str, News]) -> bool:
    return any(each.at >= blocker.checked_at for each in _news_of(blocker, news))


def _updated(old: Blocker, answer: BlockerStatus | None, news: Mapping[str, News], now: float) -> Blocker:
    if answer is None:
        return old
    if answer.transient:
        return old.model_copy(update={"tried_at": now})
    answered_by = (answer.answered_by or "").lower()
    new = old.model_copy(
        update={"status": answer, "answered_by": answered_by, "checked_at": now, "tried_at": now}
    )
    watched = old.status.state is State.OPEN or any(each.closed for each in _news_of(new, news))
    return new.model_copy(update={"close_seen": old.close_seen or (watched and answer.state in CLOSED)})
