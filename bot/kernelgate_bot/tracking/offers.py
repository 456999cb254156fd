"""Pull requests that re-enable tests: one for each blocker, and for untracked tests one for each file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kernelgate.digest import digest
from kernelgate.engine.places import place_name
from kernelgate.model.markers import Marker
from kernelgate_bot.github.models import PullRequest
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.services import Services
from kernelgate_bot.store import tracking
from kernelgate_bot.store.tracking_rows import Offer, Stage
from kernelgate_bot.tracking import branches
from kernelgate_bot.tracking.assessing import Assessed
from kernelgate_bot.tracking.state import TrackingState
from kernelgate_bot.tracking.text import render

MOST_OPEN = 5
WITHDRAWN = "<!-- kernelgate withdrawn -->"
_WITHHELD = "withheld "


@dataclass(frozen=True)
class Proposal:
    offer: Offer
    markers: Sequence[Assessed]

    @property
    def digest(self) -> str:
        """Return a digest without lines and offsets, so that a change elsewhere causes no new push."""
        return digest(
            *((m.tracked.key, m.tracked.marker.condition, m.decision.condition) for m in self.markers)
        )

    @property
    def offered(self) -> bool:
        return self.offer.declined or self.offer.digest == self.digest

    @property
    def settled(self) -> bool:
        return self.offered or self.offer.digest == _WITHHELD + self.digest

    @property
    def title(self) -> str:
        first = self.markers[0].tracked.marker
        more = len(self.markers) - 1
        # A title has no code spans, so whatever could mention or link is left out.
        name = re.sub(r"[^\w.:/]+", "_", first.test)[-120:]
        return f"Re-enable {name}" + f" and {more:,} more" * bool(more)


def offer_key(marker: Marker) -> str:
    subject = min(map(str.lower, marker.blockers), default=marker.path)
    slug = re.sub(r"[^a-z0-9]+", "-", subject.lower())[-40:].strip("-")
    return f"{slug}-{digest(subject)[:6]}".lstrip("-")


def is_withdrawn(pull: PullRequest) -> bool:
    """Return whether the bot closed the pull request, and not a person."""
    return pull.state == "closed" and (pull.body or "").rstrip().endswith(WITHDRAWN)


async def proposals_of(services: Services, state: TrackingState) -> list[Proposal]:
    repository_id = state.tracker.repository_id
    groups = defaultdict(list)
    for each in state.markers:
        if each.tracked.stage is Stage.READY:
            groups[offer_key(each.tracked.marker)].append(each)
    async with services.database.read() as tx:
        offers = {offer.key: offer for offer in await tracking.read(tx, Offer, repository_id)}
    return [
        Proposal(offers.get(key) or Offer(repository_id=repository_id, key=key), markers)
        for key, markers in groups.items()
    ]


async def may_push(github: RepositoryApi) -> bool:
    installation = await github.app.api.getitem(f"/app/installations/{github.repo.installation_id}")
    return bool(installation["permissions"].get("contents") == "write")


async def with_room(github: RepositoryApi, wanted: Sequence[Proposal]) -> list[Proposal]:
    """Return the proposals whose pull request is open, and as many others as may still be opened."""
    login = await github.app.login()
    numbers = {pull.number for pull in await github.open_pulls() if pull.author == login}
    fresh = [each for each in wanted if each.offer.number not in numbers]
    room = max(MOST_OPEN - len(numbers), 0)
    return [each for each in wanted if each.offer.number in numbers] + fresh[:room]


async def publish_offer(
    services: Services, github: RepositoryApi, state: TrackingState, proposal: Proposal
) -> None:
    """Push a branch and open or update its pull request. A repeat is safe: commits are stored first."""
    offer = proposal.offer
    branch, pull = await _current_branch(github, offer.key)
    if pull and pull.state == "closed":
        await save_offer(services, offer, number=pull.number, declined=True)
        return
    repo, tip = github.repo, state.tracker.head_sha
    head = await services.mirrors.read(repo, (), lambda mirror: branches.branch_head(mirror, branch))
    if head and head not in offer.commits:  # A person has taken the branch over.
        await save_offer(services, offer, number=pull and pull.number, digest=_WITHHELD + proposal.digest)
        return
    files, login = state.edited(proposal.markers), await github.app.login()
    commit = await services.mirrors.read(
        repo, (tip,), lambda mirror: branches.commit_files(mirror, tip, files, proposal.title, login)
    )
    offer = await save_offer(services, offer, commits=(head, commit))
    await github.pacer.turn(repo.installation_id, urgent=False)
    await services.mirrors.read(
        repo, (), lambda mirror: branches.push(mirror, commit, branch, head), write=True
    )
    body = render("offer", markers=proposal.markers, place_name=place_name)
    text = {"title": proposal.title, "body": body}
    if pull:
        written = await github.write("patch", f"/pulls/{pull.number}", text)
    else:
        written = await github.write("post", "/pulls", {**text, "head": branch, "base": repo.default_branch})
    keys = tuple(each.tracked.key for each in proposal.markers)
    await save_offer(services, offer, number=written["number"], digest=proposal.digest, markers=keys)


async def _current_branch(github: RepositoryApi, key: str) -> tuple[str, PullRequest | None]:
    """Return the offer's branch and pull request. After a merge or a withdrawal it takes a new branch."""
    owner, past = github.repo.full_name.partition("/")[0], 0
    while True:
        branch = f"kernelgate/{key}" + f"-{past + 1}" * bool(past)
        pulls = [each async for each in github.each(PullRequest, f"/pulls?state=all&head={owner}:{branch}")]
        if not (pulls and (pulls[0].merged_at or is_withdrawn(pulls[0]))):
            return branch, next(iter(pulls), None)
        past += 1


async def save_offer(services: Services, offer: Offer, **values: object) -> Offer:
    offer = offer.model_copy(update=values)
    async with services.database.write() as tx:
        await tracking.save(tx, [offer])
    return offer
