"""The interface through which the cases of a test binary are listed, chosen and read."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kernelgate.model.results import Status


@dataclass(frozen=True)
class Case:
    """A case, as its binary lists it."""

    name: str
    source: tuple[str, int] | None = None
    disabled: bool = False
    expected_failures: int = 0


@dataclass(frozen=True)
class CaseRun:
    name: str
    status: Status | None
    """None if the process ended inside the case."""
    output: str = ""
    seconds: float = 0
    in_setup: bool = False


@dataclass
class ProcessOutput:
    """One process's output, divided among its cases."""

    cases: list[CaseRun] = field(default_factory=list)
    between: str = ""
    """What was printed before and between the cases."""
    after: str = ""
    """What was printed after the last case, without the framework's own summary."""


class CaseReader(ABC):
    """What kernelgate knows about one test framework."""

    name: str
    header: re.Pattern[str]
    """Matches the path of a header that its tests include."""
    conflicts: re.Pattern[str] | None = None
    """Matches an argument or a `NAME=value` with which the cases cannot be read or chosen."""
    keeps_output = False
    """Whether `run_arguments` leave the output as it is, so that CTest's expressions match as usual."""
    unsharded: Mapping[str, str] = {}
    """The variables that turn the project's sharding off, for a listing or a run of chosen cases."""
    with_disabled: Sequence[str] = ()
    """The arguments that a disabled case needs to run, besides being chosen."""
    progress: re.Pattern[bytes]
    """Matches a line that says that a case starts or ends."""
    failure_codes: Container[int]
    """The exit codes that mean no more than that some case failed."""

    @abstractmethod
    def list_arguments(self, report: Path) -> Sequence[str]:
        """Return the arguments that list the cases, in the output or in the file `report`."""

    @abstractmethod
    def read_listing(self, output: str, report: bytes) -> list[Case]:
        """Return the listed cases in the order in which they run, or none if this is no listing."""

    def share(self, cases: Sequence[Case], command: Sequence[str], env: Mapping[str, str]) -> list[Case]:
        """Return the listed cases that fall to this command, as it would treat them."""
        return list(cases)

    @abstractmethod
    def run_arguments(self, report: Path) -> Sequence[str]:
        """Return the arguments that make a run readable."""

    @abstractmethod
    def choose(self, names: Sequence[str]) -> Sequence[str]:
        """Return the arguments that run only these cases."""

    @abstractmethod
    def read_run(self, output: str, report: bytes, cases: Sequence[Case]) -> ProcessOutput:
        """Divide a run's output among the cases that started."""
