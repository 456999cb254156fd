"""The record of one cell: what each test executed, read and launched at one commit."""

import zlib
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, Self

from kernelgate.model.record import Record

FORMAT = 1
"""Raised whenever the meaning of a record changes. One of another format is not used."""

TestSet = int
"""A set of one record's tests, as a bit for each index."""


class UnitKind(StrEnum):
    FUNCTION = "function"
    FILE = "file"
    """A path that was read, or looked for."""
    FOLDER = "folder"
    """A folder that was listed."""
    LEFT = "left"
    """The name of a Python variable that a test left changed, or of a function that reads it."""
    KERNEL = "kernel"
    SOURCE = "source"
    """A file of declarations that the instrumented build compiled. Its users load it as part of a plugin.

    In `outside`, it is a file that was compiled without instrumentation.
    """
    INCLUDED = "included"
    """A file that a function `#include`s. In `outside`, it is part of some other declaration."""
    PROGRAM = "program"
    """An OpenCL program that was built or launched, by a hash of its text and options."""
    BUILT = "built"
    """A function, by name, of such a program."""
    REACHED = "reached"
    """A function, by name, that a launched kernel is or may call."""
    PROCESS = "process"
    """A test, by name, whose cases share one process."""
    STATE = "state"
    SYMBOL = "symbol"
    """In `outside`, a name whose use may decide which initialisers and symbols a program has."""


class Unit(NamedTuple):
    """Something that a test can use."""

    kind: UnitKind
    path: str = ""
    """From the repository root. A kernel has none."""
    name: str = ""
    """A function's or kernel's name, as its language's recorder and differ agree to spell it."""


UNSEEN_KERNEL = Unit(UnitKind.KERNEL)
"""Used by each test whose launches could not all be seen, so that it may have launched any kernel."""

UNSEEN_PROGRAM = Unit(UnitKind.PROGRAM)
"""Used by each test with an OpenCL program whose text is not known, such as one made from a binary."""

USES_VARIABLES = Unit(UnitKind.STATE, name="variables")
"""Used by each native test whose code may name a global or static variable."""

USES_PROCESS = Unit(UnitKind.STATE, name="process")
"""Used by each native test whose code may call what the project does not define, such as `setenv`."""

SHARES_STATE = Unit(UnitKind.STATE, name="shared")
"""Used by each Python test that was also given another test's units, since they share a store."""

NOT_RECORDED = " was not made: "
"""What comes before the reason in a report's note on a missing record."""

NATIVE = "native"
"""The language of a record whose build was instrumented, and whose programs' reads were all watched."""


class RecordedTest(NamedTuple):
    id: str
    path: str
    """The file that defines it, or empty."""
    status: str
    """The value of a `Status`."""
    seconds: float


class Recording(Record):
    format: int
    commit: str = ""
    """Set by whoever keeps the record, since a job does not know its commit's id."""
    cell: tuple[str, str, str]
    suite: str
    """The `suite_key` of the suite's definition."""
    device: str
    """The `device_key` of the device and driver."""
    environment: dict[str, str] = {}
    """What else has to be equal for the record to fit, by name: see `Adapter.environment`."""
    languages: tuple[str, ...] = ()
    """The languages whose functions were watched, such as `python`. Of any other it says nothing."""
    tests: tuple[RecordedTest, ...] = ()
    sets: tuple[str, ...] = ()
    """Each distinct set of tests, packed."""
    units: dict[str, dict[str, dict[str, int]]] = {}
    """By kind, path and name: the index in `sets` of the tests that used the unit."""
    outside: tuple[Unit, ...] = ()
    """What was used outside any one test, as on import, so that any test may depend on it."""
    blind: str = ""
    """The packed set of the tests that did something which could not be watched."""

    def tests_of(self, unit: Unit) -> TestSet:
        """Return the tests that used a unit. Ask `outside` too."""
        index = self.units.get(unit.kind, {}).get(unit.path, {}).get(unit.name)
        return 0 if index is None else unpack(self.sets[index])

    def units_in(self, kind: UnitKind, path: str = "") -> list[Unit]:
        """List the units of one path that some test used."""
        return [Unit(kind, path, name) for name in self.units.get(kind, {}).get(path, ())]

    def with_uses(self, uses: Mapping[Unit, TestSet]) -> Self:
        """Return the record with these as its units."""
        indexes: dict[str, int] = {}
        units: dict[str, dict[str, dict[str, int]]] = {}
        for (kind, path, name), tests in sorted(uses.items()):
            index = indexes.setdefault(pack(tests), len(indexes))
            units.setdefault(kind.value, {}).setdefault(path, {})[name] = index
        return self.model_copy(update={"sets": tuple(indexes), "units": units})

    def uses(self) -> Iterator[tuple[Unit, TestSet]]:
        for kind, paths in self.units.items():
            for path, names in paths.items():
                for name, index in names.items():
                    yield Unit(UnitKind(kind), path, name), unpack(self.sets[index])


def merge_shards(shards: Sequence[Recording]) -> Recording:
    """Join the records of one cell's shards. Raise ValueError if they were not made alike."""
    environment = {name: value for shard in shards for name, value in shard.environment.items()}
    kinds = {(s.format, s.commit, s.cell, s.suite, s.device, s.languages) for s in shards}
    if len(kinds) != 1 or not all(shard.environment.items() <= environment.items() for shard in shards):
        raise ValueError("the shards' records come from different commits, cells or environments")
    uses: dict[Unit, TestSet] = defaultdict(int)
    tests: list[RecordedTest] = []
    blind = 0
    for shard in shards:
        for unit, users in shard.uses():
            uses[unit] |= users << len(tests)
        blind |= unpack(shard.blind) << len(tests)
        tests += shard.tests
    outside = tuple(sorted({unit for shard in shards for unit in shard.outside}))
    joined = {"tests": tuple(tests), "outside": outside, "blind": pack(blind), "environment": environment}
    return shards[0].model_copy(update=joined).with_uses(uses)


def set_of(indexes: Iterable[int]) -> TestSet:
    listed = list(indexes)
    bits = bytearray(max(listed, default=0) // 8 + 1)
    for index in listed:
        bits[index >> 3] |= 1 << (index & 7)
    return int.from_bytes(bits, "little")


def members(tests: TestSet) -> Iterator[int]:
    bits, index = f"{tests:b}"[::-1], -1
    while (index := bits.find("1", index + 1)) >= 0:
        yield index


def pack(tests: TestSet) -> str:
    bits = tests.to_bytes((tests.bit_length() + 7) // 8, "little")
    return b64encode(zlib.compress(bits)).decode() if tests else ""


def unpack(packed: str) -> TestSet:
    return int.from_bytes(zlib.decompress(b64decode(packed)), "little") if packed else 0
