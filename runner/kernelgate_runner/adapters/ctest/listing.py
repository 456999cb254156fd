"""CTest's own list of its tests: `ctest --show-only=json-v1`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import Field

from kernelgate.model.record import Record


class Frame(NamedTuple):
    file: str
    line: int | None
    command: str


@dataclass(frozen=True, eq=False)
class CTest:
    """A test that CTest can run. Names can repeat across folders, so tests compare by identity."""

    id: str
    name: str
    """CTest's name, which the cases of one GoogleTest binary share."""
    command: tuple[str, ...] = ()
    """The command, which is empty when the executable is missing."""
    properties: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each property's value as a CMake list."""
    backtrace: tuple[Frame, ...] = ()
    """The CMake calls that added it, innermost first."""
    source: tuple[str, int] | None = None
    """The file and line of a GoogleTest case."""
    googletest: bool = False
    """Whether its binary listed GoogleTest cases."""

    def __getitem__(self, name: str) -> tuple[str, ...]:
        return self.properties.get(name, ())

    @property
    def disabled(self) -> bool:
        return self["DISABLED"] == ("True",)

    @property
    def will_fail(self) -> bool:
        return self["WILL_FAIL"] == ("True",)


class _Requirement(Record):
    type: str = Field(alias=".type")
    slots: int


class _ResourceGroup(Record):
    requirements: tuple[_Requirement, ...]


class _Property(Record):
    name: str
    value: object


class _Test(Record):
    name: str
    command: tuple[str, ...] = ()
    backtrace: int | None = None
    properties: tuple[_Property, ...] = ()


class _Node(Record):
    file: int
    line: int | None = None
    command: int | None = None
    parent: int | None = None


class _Graph(Record):
    commands: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    nodes: tuple[_Node, ...] = ()

    def frames(self, index: int | None) -> Iterator[Frame]:
        while index is not None and (node := self.nodes[index]).command is not None:
            yield Frame(self.files[node.file], node.line, self.commands[node.command])
            index = node.parent if node.parent is not None and node.parent < index else None


class _Listing(Record):
    tests: tuple[_Test, ...]
    graph: _Graph = Field(alias="backtraceGraph")


def parse_listing(content: bytes) -> list[CTest]:
    """Parse CTest's list of tests. Raise ValueError or IndexError for anything else."""
    listing = _Listing.model_validate_json(content)
    return [
        CTest(
            id=test.name,
            name=test.name,
            command=test.command,
            properties={p.name: _as_list(p.value) for p in test.properties},
            backtrace=tuple(listing.graph.frames(test.backtrace)),
        )
        for test in listing.tests
    ]


def _as_list(value: object) -> tuple[str, ...]:
    match value:
        case {"timeout": seconds, "regex": [*patterns]}:
            return tuple(map(str, (seconds, *patterns)))
        case [{"requirements": _}, *_]:
            groups = map(_ResourceGroup.model_validate, value)
            return tuple(",".join(f"{r.type}:{r.slots}" for r in group.requirements) for group in groups)
        case list():
            return tuple(map(str, value))
    return (str(value),)
