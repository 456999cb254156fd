"""One pass over a watched branch, and what its steps share."""

from collections.abc import Iterable
from dataclasses import dataclass

from kernelgate.engine.branches.model import Branch, Regression
from kernelgate.engine.run import Run
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.services import Services
from kernelgate_bot.store import branches, runs, tasks
from kernelgate_bot.store.branch_rows import WatchedBranch
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredRun, Task, TaskKind
from kernelgate_bot.subject import Subject


@dataclass
class Watch:
    services: Services
    github: RepositoryApi
    row: WatchedBranch
    """As stored. Only the branch's own task changes it."""

    @property
    def task(self) -> Task:
        return branches.task_of(self.row.repository_id, self.row.name)

    @property
    def bisection(self) -> Task:
        """The task that owns the runs of its bisections."""
        return branches.task_of(self.row.repository_id, self.row.name, TaskKind.BISECTION)

    def subject(self, run: StoredRun) -> Subject:
        # Only someone with write access can put a commit on a branch of the repository.
        return Subject(run.task, run.head_sha, self.row.name, active=True, trusted=True)

    def stored(self, run: Run, task: Task) -> StoredRun:
        return StoredRun(**dict(run) | dict(task), base_ref=self.row.name, created_at=self.services.now())

    def with_regressions(self, regressions: Iterable[Regression]) -> Branch:
        return self.row.state.model_copy(update={"regressions": tuple(regressions)})

    async def change(self, tx: Transaction, **values: object) -> None:
        self.row = self.row.model_copy(update=values)
        await branches.save(tx, self.row)

    async def save(self, **values: object) -> None:
        """Store the values in a transaction of their own, if they are new."""
        if self.row.model_copy(update=values) != self.row:
            async with self.services.database.write() as tx:
                await self.change(tx, **values)

    async def retire_run(self, tx: Transaction) -> None:
        """End the current run, and leave its commit's check to the pull requests that share it."""
        if run := await runs.current(tx, self.task):
            await runs.retire(tx, self.task)
            await tasks.wake(tx, [each.task for each in await runs.sharing(tx, run) if not each.paused])
