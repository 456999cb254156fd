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
from kernelgate_bot.web.checks import read_checks


class Stage(StrEnum):
    CURRENT = "current"
    ENDED = "ended"
    """The last run of a pull request or a merge group that is over."""
    SHARED = "shared"
    """Another run of its commit has worse news, which their one check shows."""
    STUCK = "stuck"
    """The bot keeps failing on its pull request, merge group or branch, and has failed the check."""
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

    @property
    def needs_approval(self) -> bool:
        """Return whether the run is a pull request's latest, and waits for `/ok-to-test`."""
        progress = self.pull and self.pull.progress
        is_latest = self.stage in (Stage.CURRENT, Stage.SHARED)
        return bool(is_latest and not self.ending and progress and progress.step is NextStep.APPROVE)


async def outlook_of(tx: Transaction, run: StoredRun, own: Summary | None) -> Outlook:
    """Compare a run, whose verdict is `own`, with the others of its subject and of its commit."""
    if own is None:
        return Outlook()
    bisection = run.kind is TaskKind.BISECTION
    task = branches.task_of(run.repository_id, run.subject) if bisection else run.task
    current = await runs.current_brief(tx, task)
    checks = await read_checks(tx, run.repository_id, {run.head_sha, (current or run).head_sha})
    verdict = checks.shown_for(current) if current else None
    if bisection:
        return Outlook(Stage.BISECTION, successor=current, verdict=verdict)
    pull = None
    if run.kind is TaskKind.PULL:
        pull = await repositories.pull(tx, run.repository_id, int(run.subject))
    ending = _ending(run, current, pull)
    # A pull request can be stuck before its latest commit has a run.
    stuck = bool(pull and not ending and pull.progress and pull.progress.step is NextStep.SEE_LOG)
    if current and current.id == run.id:
        if stuck or checks.is_stuck(current):
            return Outlook(Stage.STUCK, ending, pull, None, BREAKDOWN, _overruling(own, BREAKDOWN))
        if rival := checks.rival(current, own.conclusion):
            check = checks.said_by(rival)
            return Outlook(Stage.SHARED, ending, pull, rival, check, _overruling(own, check))
        return Outlook(Stage.ENDED if ending else Stage.CURRENT, ending, pull, verdict=own)
    if stuck:
        verdict = BREAKDOWN
    if pull:  # Its check is the one on its latest commit. Any other check stays with its commit.
        check = verdict or Summary(None, "The latest commit has not been tested")
    elif repeat := await runs.last_repeat(tx, run):
        check = checks.shown_for(repeat)
    else:
        rival = checks.rival(run, own.conclusion)
        check = checks.said_by(rival) if rival else BREAKDOWN if checks.is_stuck(run) else own
    return Outlook(Stage.SUPERSEDED, ending, pull, current, verdict, _overruling(own, check))


def _overruling(own: Summary, check: Summary) -> Summary | None:
    """Return the check's verdict if only the run's own is green."""
    overruled = own.conclusion is Conclusion.SUCCESS and check.conclusion is not Conclusion.SUCCESS
    return check if overruled else None


def _ending(run: StoredRun, current: Brief | None, pull: Pull | None) -> Ending | None:
    paused = current is not None and current.paused
    if pull is None:
        return Ending.DEQUEUED if paused and run.kind is TaskKind.MERGE_GROUP else None
    if pull.merged:
        return Ending.MERGED
    # The run pauses at once, while the pull request is stored as open until all is written on GitHub.
    return Ending.CLOSED if not pull.open or (paused and not pull.draft) else None
