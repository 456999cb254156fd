"""Work out what a commit's check says, which can be worse than what one run of that commit found."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from kernelgate.engine.conclusion import Summary
from kernelgate.engine.run import Conclusion
from kernelgate_bot.publish.check import BREAKDOWN
from kernelgate_bot.publish.shared_check import severity
from kernelgate_bot.store import runs, tasks
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredRun, Task, TaskKind
from kernelgate_bot.store.runs import Brief


@dataclass(frozen=True)
class Checks:
    of_commit: Mapping[str, Sequence[Brief]]
    """The runs that have a say in each commit's check."""
    set_aside: Collection[Task]

    def is_stuck(self, run: StoredRun | Brief) -> bool:
        """Return whether the bot keeps failing on the run's task, so that its `give_up` fails the check."""
        if run.task not in self.set_aside:
            return False
        if run.kind is TaskKind.BRANCH:
            return run.conclusion is None
        return run.kind is TaskKind.MERGE_GROUP or (run.kind is TaskKind.PULL and not run.paused)

    def said_by(self, run: Brief) -> Summary:
        """Return what the run puts on its check."""
        return BREAKDOWN if self.is_stuck(run) else Summary(run.conclusion, run.headline or "Testing")

    def rival(self, run: StoredRun | Brief, conclusion: Conclusion | None) -> Brief | None:
        """Return the other run of this commit with the worst news, if that is worse than `conclusion`."""
        others = (each for each in self.of_commit.get(run.head_sha, ()) if each.id != run.id)
        worst = max(others, key=lambda each: (severity(self.said_by(each).conclusion), each.id), default=None)
        return worst if worst and severity(self.said_by(worst).conclusion) > severity(conclusion) else None

    def shown_for(self, run: Brief) -> Summary:
        """Return what the check on the run's commit says."""
        return self.said_by(self.rival(run, self.said_by(run).conclusion) or run)


async def read_checks(tx: Transaction, repository_id: int, commits: Collection[str]) -> Checks:
    of_commit = defaultdict(list)
    for run in await runs.unpaused_at(tx, repository_id, commits):
        if run.kind.has_check:
            of_commit[run.head_sha].append(run)
    return Checks(dict(of_commit), await tasks.set_aside_in(tx, repository_id))
