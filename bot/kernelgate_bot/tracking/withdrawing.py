"""Follow the pull requests that the bot has opened, and close those that no longer hold."""

from collections import defaultdict
from collections.abc import Sequence

from kernelgate.model.markers import UNMARKED
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.services import Services
from kernelgate_bot.store import tracking
from kernelgate_bot.store.tracking_rows import Offer, Stage
from kernelgate_bot.tracking.assessing import Assessed, is_stale_pass
from kernelgate_bot.tracking.offers import WITHDRAWN, is_withdrawn, offer_key, proposals_of, save_offer
from kernelgate_bot.tracking.state import TrackingState
from kernelgate_bot.tracking.text import TEMPLATES


async def review_offers(services: Services, github: RepositoryApi, state: TrackingState) -> None:
    async with services.database.read() as tx:
        offers = await tracking.read(tx, Offer, github.repo.id)
    offered = {each.offer.key for each in await proposals_of(services, state) if each.offered}
    by_key = defaultdict(list)
    for each in state.markers:
        if each.tracked.stage is not Stage.GUARD and each.tracked.marker.form != UNMARKED:
            by_key[offer_key(each.tracked.marker)].append(each)
    for offer in offers:
        markers = by_key[offer.key]
        if offer.number is None or (offer.declined and not markers):
            continue
        pull = await github.pull(offer.number)
        declined = pull.state == "closed" and not (pull.merged_at or is_withdrawn(pull))
        if declined != offer.declined:
            offer = await save_offer(services, offer, declined=declined)
        if pull.state == "open":
            over = pull.head.sha in offer.commits and _is_refuted(markers, state)
            if over:
                why = TEMPLATES.get_template("withdrawn.md.jinja").render(markers=markers)
                closing = {"state": "closed", "body": f"{why}\n\n---\n\n{pull.body or ''}\n\n{WITHDRAWN}"}
                await github.write("patch", f"/pulls/{pull.number}", closing)
        elif pull.merged_at:
            over = offer.key not in offered  # Until then, the scan is from before the merge.
        else:
            over = not declined
        if over:
            await save_offer(services, offer, number=None, digest="", markers=())


def _is_refuted(markers: Sequence[Assessed], state: TrackingState) -> bool:
    """Return whether the markers are gone, or probes are in and fail. A stale pass does not count."""
    return not markers or (
        any(each.failing for each in markers)
        and not any(each.tracked.stage is Stage.READY or _awaits_probe(each, state) for each in markers)
    )


def _awaits_probe(each: Assessed, state: TrackingState) -> bool:
    tracked, config = each.tracked, state.tracker.config
    probes = (
        each.probes.get(place.key)
        for place in state.places
        if place.available and tracked.marker.removal and place.may_hold(tracked.marker, config)
    )
    return any(probe is None or is_stale_pass(probe, tracked, config, state.now) for probe in probes)
