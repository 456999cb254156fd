"""What a run is about, and what is asked of it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from kernelgate.engine.advance import Request
from kernelgate.engine.state import RunState
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredRun, Task, Urgency

State = RunState[StoredRun]


@dataclass(frozen=True)
class Subject:
    """A pull request or a merge group, as GitHub has it now."""

    task: Task
    head_sha: str
    base_ref: str
    active: bool
    """Open, and not a draft."""
    trusted: bool = False
    """Its code may run without approval, and outside a sandbox."""
    urgency: Urgency = Urgency.NORMAL
    author: str = ""
    claims_fix: bool = False


class Decision(NamedTuple):
    """A request to the engine, and what must be stored in the same transaction so that it is made once."""

    request: Request
    record: Callable[[Transaction], Awaitable[None]] | None = None


Decider = Callable[[State], Awaitable[Decision | None]]
