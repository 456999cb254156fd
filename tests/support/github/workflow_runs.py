"""The workflow runs of each repository."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field

from kernelgate_demo.localhub.calls import World
from kernelgate_demo.localhub.gitdir import Commit
from kernelgate_demo.localhub.state import Record, Repo


@dataclass(eq=False)
class WorkflowRun(Record):
    repo: Repo = field(repr=False)
    path: str
    ref: str
    commit: Commit
    inputs: dict[str, str]
    env: dict[str, str] = field(default_factory=dict, repr=False)  # What a step of the run would be given.
    status: str = "queued"
    conclusion: str | None = None

    def start(self) -> None:
        self.status = "in_progress"
        self.touch()

    def complete(self, conclusion: str = "success") -> None:
        self.status, self.conclusion = "completed", self.conclusion or conclusion
        self.touch()


@dataclass(frozen=True)
class ActionsWorld(World):
    workflow_runs: dict[Repo, dict[int, WorkflowRun]] = field(default_factory=lambda: defaultdict(dict))
    dispatched: asyncio.Queue[WorkflowRun] = field(default_factory=asyncio.Queue)
