"""Find what has become of a run: whether it is still current, and what the check says now."""

from dataclasses import dataclass
from enum import StrEnum

from kernelgate.engine.conclusion import Summary
from kernelgate.engine.run import Conclusion
from kernelgate_bot.publish.check import BREAKDOWN
from kernelgate_bot.store import branches, repositories, runs
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import NextStep, Pull, StoredRun, TaskKind
from kernelgate_bot.store.runs import Brief


class Stage(StrEnum):
    CURRENT = "current"
    ENDED = "ended"
    """The last run of a pull request or a merge group that is over."""
    SHARED = "shared"
    """It passed, but another run of its commit keeps their one check from being green."""
    STUCK = "stuck"
    """The bot keeps failing on its pull request, and has failed the check."""
    SUPERSEDED = "superseded"
    BISECTION = "bisection"


class Ending(StrEnum):
    CLOSED = "closed"
    MERGED = "merged"
    DEQUEUED = "dequeued"


@dataclass(frozen=True)
class Outlook:
    stage: Stage = Stage.CURRENT
    ending: Ending | None = None
    pull: Pull | None = None
    successor: Brief | None = None
    """The run to look at instead."""
    verdict: Summary | None = None
    """What now holds for its pull request, merge group or branch, if that has a run."""
    overruled_by: Summary | None = None
    """What the check says, if this run passed and the check is not green."""


async def outlook_of(tx: Transaction, run: StoredRun, own: Summary | None) -> Outlook:
    """Compare a run, whose verdict is `own`, with the others of its subject and of its commit."""
    if own is None:
        return Outlook()
    if run.kind is TaskKind.BISECTION:
        tip = await runs.current_brief(tx, branches.task_of(run.repository_id, run.subject))
        return Outlook(Stage.BISECTION, successor=tip, verdict=_published(tip) if tip else None)
    pull = None
    if run.kind is TaskKind.PULL:
        pull = await repositories.pull(tx, run.repository_id, int(run.subject))
    current = await runs.current_brief(tx, run.task)
    ending = _ending(run, current, pull)
    if pull and not ending and pull.progress and pull.progress.step is NextStep.SEE_LOG:
        overruled_by = BREAKDOWN if own.conclusion is Conclusion.SUCCESS else None
        stage = Stage.STUCK if run.current else Stage.SUPERSEDED
        return Outlook(stage, None, pull, None if run.current else current, BREAKDOWN, overruled_by)
    if current and current.id == run.id:
        if own.conclusion is Conclusion.SUCCESS and (rival := await _worst(tx, current, [])):
            return Outlook(Stage.SHARED, ending, pull, rival, _published(rival), _published(rival))
        return Outlook(Stage.ENDED if ending else Stage.CURRENT, ending, pull, verdict=own)
    verdict = _published(await _worst(tx, current, [current]) or current) if current else None
    if pull:  # Its check is the one on its latest commit. Any other check stays with its commit.
        check = verdict or Summary(None, "The latest commit has not been tested")
    else:
        repeat = await runs.last_repeat(tx, run)
        rival = await _worst(tx, run, [repeat] if repeat else [])
        check = _published(rival) if rival else own
    overruled = own.conclusion is Conclusion.SUCCESS and check.conclusion is not Conclusion.SUCCESS
    return Outlook(Stage.SUPERSEDED, ending, pull, current, verdict, check if overruled else None)


def _published(run: Brief) -> Summary:
    return Summary(run.conclusion, run.headline or "Testing")


def _ending(run: StoredRun, current: Brief | None, pull: Pull | None) -> Ending | None:
    paused = current is not None and current.paused
    if pull is None:
        return Ending.DEQUEUED if paused and run.kind is TaskKind.MERGE_GROUP else None
    if pull.merged:
        return Ending.MERGED
    # The run pauses at once, while the pull request is stored as open until all is written on GitHub.
    return Ending.CLOSED if not pull.open or (paused and not pull.draft) else None


async def _worst(tx: Transaction, run: StoredRun | Brief, also: list[Brief]) -> Brief | None:
    """Return the run with the worst news, of these and those that share the run's check. None if all pass."""
    sharing = [each for each in await runs.sharing(tx, run) if not each.paused]
    worse = [each for each in (*also, *sharing) if each.conclusion is not Conclusion.SUCCESS]
    return max(worse, key=lambda each: (each.conclusion is not None, each.id), default=None)
