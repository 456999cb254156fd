"""A marker and a change to one. Plain dataclasses, so that a scan need not import pydantic."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

UNMARKED = "unmarked"
"""The form of a test that is off with no marker. See `disabled/unmarked.py`."""


class Kind(StrEnum):
    DISABLED = "disabled"
    GUARD = "guard"
    INTENDED = "intended"


class Scope(StrEnum):
    TEST = "test"
    """The tests that `Marker.test` names."""
    FILE = "file"
    FOLDER = "folder"
    CHECK = "check"
    """An assertion or a command inside a test that still runs."""


@dataclass(frozen=True)
class Edit:
    """Replace bytes `start` to `end` of the marker's file."""

    start: int
    end: int
    text: str = ""


@dataclass(frozen=True)
class Marker:
    path: str
    line: int
    end_line: int
    test: str
    kind: Kind
    form: str
    """How it is written, such as `lit-xfail`."""
    scope: Scope
    condition: str = ""
    """Where it applies, as written; empty for everywhere."""
    blockers: tuple[str, ...] = ()
    reason: str = ""
    removal: tuple[Edit, ...] = ()
    """Takes out the marker and its comment; empty when that cannot be done mechanically."""
    subject: str = ""
    """The part of the test that is off: a parameter's id, a command, a commented-out assertion."""
    reaches: tuple[str, ...] = ()
    """For a marker in a shared function or a list, the tests or patterns that it switches off."""
    seen: tuple[str, ...] = field(default=(), compare=False)
    """In a probe job, for a marker that names no test: the ids of those that a full run saw it hold."""

    @property
    def tests(self) -> tuple[str, ...]:
        """The names or patterns of all the tests that it switches off."""
        return self.reaches or (self.test,)


@dataclass(frozen=True)
class MarkerChange:
    change: Literal["added", "removed"]
    marker: Marker


@dataclass(frozen=True)
class LeftOut:
    path: str
    reason: str


@dataclass(frozen=True)
class Scan:
    markers: tuple[Marker, ...]
    left_out: tuple[LeftOut, ...] = ()
