"""One pass over a repository's disabled tests: read GitHub and the store, then write only the difference."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from gidgethub import BadRequest

from kernelgate.errors import GitError
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.services import Services
from kernelgate_bot.store.rows import Task
from kernelgate_bot.tracking.issue import publish_issue
from kernelgate_bot.tracking.notices import publish_notices
from kernelgate_bot.tracking.offers import Proposal, may_push, proposals_of, publish_offer, with_room
from kernelgate_bot.tracking.polling import poll
from kernelgate_bot.tracking.rounds import queue_probes
from kernelgate_bot.tracking.scanning import rescan
from kernelgate_bot.tracking.state import TrackingState, load_state
from kernelgate_bot.tracking.withdrawing import review_offers

log = logging.getLogger(__name__)

_CATCH_UP_SECONDS = 60


async def reconcile(services: Services, task: Task) -> float | None:
    """Scan, poll blockers, queue probes and publish. The sweep of installations wakes this regularly."""
    github = replace(await services.github(task.repository_id), urgent=False)
    tracker = await rescan(services, github)
    if tracker is None:
        return None
    polled = await poll(services, github)
    if polled.changed:  # A merge closes the blocker and moves the tip, and probes must have the fix.
        tracker = await rescan(services, github) or tracker
    state = await load_state(services, task, tracker)
    await review_offers(services, github, state)
    wanted, problem = await _wanted_offers(services, github, state)
    to_offer = {each.tracked.key for proposal in wanted for each in proposal.markers}
    await queue_probes(services.database, task, state, to_offer)

    await publish_notices(services, github, state)
    problem = problem or await _publish_offers(services, github, state, wanted)
    # While a backlog of blockers is read, or GitHub refused the last write, one write a sweep is enough.
    sparing = (polled.behind and not (polled.announced or state.newly_probed)) or not tracker.issue_digest
    if not (sparing and state.now < tracker.issue_written_at + services.settings.sweep_seconds):
        await publish_issue(services, github, state, problem)
    return services.now() + _CATCH_UP_SECONDS if polled.behind else None


async def _wanted_offers(
    services: Services, github: RepositoryApi, state: TrackingState
) -> tuple[list[Proposal], str]:
    """Return the pull requests to open or update, and the reason if none can be."""
    wanted = [each for each in await proposals_of(services, state) if not each.settled]
    if not (wanted and state.tracker.config.disabled.open_pull_requests):
        return [], ""
    if not await may_push(github):
        return [], "the App has no write access to contents"
    return await with_room(github, wanted), ""


async def _publish_offers(
    services: Services, github: RepositoryApi, state: TrackingState, wanted: Sequence[Proposal]
) -> str:
    """Publish the proposals whose passes are confirmed, and return what went wrong, if anything."""
    problem = ""
    for proposal in wanted:
        if not any(each.unconfirmed(state.commits) for each in proposal.markers):
            try:
                await publish_offer(services, github, state, proposal)
            except GitError as error:
                log.warning("could not push a branch that re-enables tests: %s", error)
                problem = "GitHub did not accept the push of a branch under `kernelgate/`"
            except BadRequest as error:
                log.warning("could not open a pull request that re-enables tests: %s", error)
                problem = f"GitHub refused it with status {error.status_code:d}"
    return problem
