"""Keep what the default branch's runs saw off, and join it with the markers of the tip."""

import asyncio
import logging
from dataclasses import dataclass

from kernelgate.config.models import Config
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.disabled.observed import Since, gone_in, join
from kernelgate.engine.branches.regressions import got_through
from kernelgate.engine.branches.schedule import watched
from kernelgate.engine.observing import after_partial_run, observe
from kernelgate.errors import GitError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree
from kernelgate.model.markers import Kind, Marker
from kernelgate.model.observations import Coverage, Seen
from kernelgate_bot.services import Services
from kernelgate_bot.store import tracking
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.store.tracking_rows import Observed
from kernelgate_bot.subject import State

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Joined:
    seen: dict[Marker, Seen]
    """Everything that is to be tracked."""
    coverage: Coverage | None
    """None when it rests on markers alone."""


async def note_run(services: Services, repo: Repo, state: State) -> None:
    """Take in a branch's run that has ended, if the branch is the default one."""
    run = state.run
    if run.subject != repo.default_branch:
        return
    async with services.database.read() as tx:
        stored = await tracking.observed_on(tx, repo)
    earlier = stored.observation if stored else None
    if run.plan.everything and got_through(state):
        observation = await asyncio.to_thread(observe, state, earlier)
    elif earlier:
        observation = await asyncio.to_thread(after_partial_run, earlier, state)
    else:
        return
    if observation != earlier:
        row = Observed(repository_id=repo.id, branch=run.subject, at=services.now(), observation=observation)
        async with services.database.write() as tx:
            await tracking.save(tx, [row])
            await tracking.wake(tx, [repo.id])


async def joined(
    services: Services, repo: Repo, tip: str, config: Config, markers: list[Marker], settings: ScanSettings
) -> Joined:
    async with services.database.read() as tx:
        stored = await tracking.observed_on(tx, repo)
    alone = Joined({marker: Seen() for marker in markers if marker.kind is Kind.DISABLED}, None)
    if stored is None or repo.default_branch not in watched(config, repo.default_branch):
        return alone
    observation, gone = stored.observation, Since()
    commit = observation.coverage.commit

    def compare(mirror: Repository) -> Since:
        return gone_in(Change(Tree(mirror, commit), Tree(mirror, tip)), settings)

    if observation.tests and commit != tip:
        try:
            gone = await services.mirrors.read(repo, (commit, tip), compare)
        except GitError as error:  # A force push dropped it, and a full run follows.
            log.warning("could not read the commit of the last full run: %s", error)
            return alone
    seen = await asyncio.to_thread(join, markers, observation, config.suites, settings, gone)
    return Joined(seen, observation.coverage)
