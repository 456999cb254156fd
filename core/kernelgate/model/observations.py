"""The tests that a full run saw off. Plain dataclasses, so that a listing need not import pydantic."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sighting:
    """How a test was off on one device in one variant."""

    device: str
    variant: str
    status: str
    """The value of a `Status`."""
    reason: str = ""
    """What the test's tool printed."""

    @property
    def place(self) -> str:
        return self.device + f" in {self.variant}" * (self.variant != "default")


@dataclass(frozen=True)
class OffTest:
    suite: str
    id: str
    sightings: tuple[Sighting, ...]
    path: str = ""
    line: int = 0
    nowhere: bool = False
    """Every device reported, and it ran on none."""


@dataclass(frozen=True)
class Coverage:
    """Which run an observation comes from, and what that run leaves unknown."""

    commit: str
    gaps: tuple[str, ...] = ()
    """Why the run cannot show that a test runs on no device."""


@dataclass(frozen=True)
class Observation:
    coverage: Coverage
    tests: tuple[OffTest, ...] = ()


@dataclass(frozen=True)
class Seen:
    """What a full run saw of one marker's tests."""

    tests: tuple[str, ...] = ()
    """The ids of those that were off."""
    nowhere: tuple[str, ...] = ()
    """The ids of those that ran on no device."""
    sightings: tuple[Sighting, ...] = ()

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(each.place for each in self.sightings))

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(each.reason for each in self.sightings if each.reason))

    @property
    def summary(self) -> str:
        """Say how and where they were off, as in "skipped on cpu, gpu"."""
        places: dict[str, dict[str, None]] = {}
        for each in self.sightings:
            places.setdefault(each.status.replace("expected_failure", "expected to fail"), {})[each.place] = (
                None
            )
        return "; ".join(f"{status} on {', '.join(where)}" for status, where in places.items())
