"""What a language's differ is given, and what it answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kernelgate.git.trees import Change
from kernelgate.model.recording import UNSEEN_KERNEL, Recording, TestSet, Unit, UnitKind


class CannotVouch(Exception):
    """The record cannot tell which tests an edit reaches, so static selection decides for that file.

    The message completes "PATH: ", as in "a macro changed".
    """


@dataclass(frozen=True)
class Edit:
    """A regular file that is in the record's commit and in the tree under test, with other content."""

    path: str
    old: bytes
    new: bytes
    change: Change
    """From the record's commit to the tree under test."""


class Hit(NamedTuple):
    tests: TestSet
    reason: str
    """Such as "executes `Roll.__init__`"."""


Differ = Callable[[Edit, Recording], Iterable[Hit]]
"""Returns the tests that an edit reaches, which are none for comments and formatting, or raises CannotVouch.

It answers for the file alone: no other test is run on its account, whoever read the file.
"""


def executing(recording: Recording, path: str, name: str) -> Hit:
    """Return the tests that execute a function. One that ran outside the tests may reach any."""
    unit = Unit(UnitKind.FUNCTION, path, name)
    if unit in recording.outside:
        raise CannotVouch(f"`{name}` also runs outside the tests")
    return Hit(recording.tests_of(unit), f"executes `{name}`")


def launching(recording: Recording, kernel: str) -> list[Hit]:
    """Return the tests that launch a kernel, and those whose launches were not seen."""
    unit = Unit(UnitKind.KERNEL, name=kernel)
    if unit in recording.outside or UNSEEN_KERNEL in recording.outside:
        raise CannotVouch(f"`{kernel}` may be launched outside the tests")
    return [
        Hit(recording.tests_of(unit), f"launches `{kernel}`"),
        Hit(recording.tests_of(UNSEEN_KERNEL), f"may launch `{kernel}`"),
    ]
