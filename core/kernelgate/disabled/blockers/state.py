"""A blocker's status, as plain dataclasses: pydantic can store them, and a scan need not import it."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    OPEN = "open"
    COMPLETED = "completed"
    MERGED = "merged"
    NOT_PLANNED = "not_planned"
    CLOSED_UNMERGED = "closed_unmerged"
    DUPLICATE = "duplicate"
    DELETED = "deleted"
    UNREADABLE = "unreadable"
    NOT_CHECKED = "not_checked"
    DATE_PASSED = "date_passed"
    DATE_NOT_YET = "date_not_yet"
    DRIVER_REACHED = "driver_reached"
    DRIVER_NOT_REACHED = "driver_not_reached"
    NO_RUNNER = "no_runner"
    OUTSIDE = "outside"

    @property
    def cleared(self) -> bool:
        return self in (State.COMPLETED, State.MERGED, State.DATE_PASSED, State.DRIVER_REACHED)

    @property
    def wording(self) -> str:
        return _WORDING[self]


_WORDING = {
    State.OPEN: "open",
    State.COMPLETED: "closed as completed",
    State.MERGED: "merged",
    State.NOT_PLANNED: "closed as not planned, so no fix is coming",
    State.CLOSED_UNMERGED: "closed without being merged",
    State.DUPLICATE: "closed as a duplicate of an unknown issue",
    State.DELETED: "deleted",
    State.UNREADABLE: "unreadable, so its state is unknown",
    State.NOT_CHECKED: "not checked",
    State.DATE_PASSED: "the date has passed",
    State.DATE_NOT_YET: "the date has not passed yet",
    State.DRIVER_REACHED: "every device concerned has this driver version",
    State.DRIVER_NOT_REACHED: "not every device concerned has this driver version",
    State.NO_RUNNER: "no device with this driver is known",
    State.OUTSIDE: "tracked elsewhere, and cannot be checked",
}


@dataclass(frozen=True)
class BlockerStatus:
    blocker: str
    state: State
    title: str = ""
    """The issue's title, which anyone may have written: escape it."""
    url: str = ""
    trail: tuple[str, ...] = ()
    """The issues that were read, under their present names. Each but the last is a duplicate of the next."""
    detail: str = ""
    """Why it is unreadable, or which drivers hold it back."""
    transient: bool = False
    """Whether it is unreadable because of a rate limit or an outage, so the last status still holds."""

    @property
    def answered_by(self) -> str | None:
        """Return the issue whose state this is, after transfers and duplicates."""
        return self.trail[-1] if self.trail else None

    @property
    def repository(self) -> str | None:
        """Return the repository of `answered_by`."""
        return self.answered_by and self.answered_by.partition("#")[0]

    @property
    def wording(self) -> str:
        """Describe the status in plain text. It may name issues and quote runners, so escape it."""
        text = f"{self.state.wording} ({self.detail})" if self.detail else self.state.wording
        if len(self.trail) > 1:
            return f"duplicate of {self.answered_by}: {text}"
        if self.answered_by and self.answered_by.lower() != self.blocker.lower():
            return f"moved to {self.answered_by}: {text}"
        return text
