"""CTest's own list of its tests: `ctest --show-only=json-v1`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from pydantic import Field

from kernelgate.model.record import Record
from kernelgate_runner.adapters.ctest.cases.base import Case, CaseReader


class Frame(NamedTuple):
    file: str
    line: int | None
    command: str


@dataclass(frozen=True, eq=False)
class CTest:
    """A test that CTest can run. Names can repeat across folders, so tests compare by identity."""

    id: str
    name: str
    command: tuple[str, ...] = ()
    """The command, which is empty when the executable is missing."""
    properties: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each property's value as a CMake list."""
    backtrace: tuple[Frame, ...] = ()
    """The CMake calls that added it, innermost first."""
    source: tuple[str, int] | None = None
    """The file and line of the one case that it runs."""
    reader: CaseReader | None = None
    """Its binary's test framework, if that listed cases."""
    cases: tuple[Case, ...] = ()
    """The cases into which it is split. Each is then a test for kernelgate."""
    by_name: bool = False
    """Its cases are chosen by name even when all are wanted, since a plain run would leave some out."""

    def __getitem__(self, name: str) -> tuple[str, ...]:
        return self.properties.get(name, ())

    @property
    def disabled(self) -> bool:
        return self["DISABLED"] == ("True",)

    @property
    def will_fail(self) -> bool:
        return self["WILL_FAIL"] == ("True",)

    @property
    def timeout(self) -> float:
        """Return its own limit in seconds, or 0 if it has none."""
        return float("".join(self["TIMEOUT"]) or 0)

    @property
    def ids(self) -> list[str]:
        """Return the ids of its cases or, if it is not split, its own."""
        return [self.case_id(case.name) for case in self.cases] or [self.id]

    def case_id(self, name: str) -> str:
        return f"{self.name}::{name.strip()}"

    def environment(self, inherited: Mapping[str, str]) -> dict[str, str]:
        """Return `inherited` with the variables that its properties set."""
        changes = [
            each.replace("=set:", "=", 1) for each in self["ENVIRONMENT_MODIFICATION"] if "=set:" in each
        ]
        return {**inherited, **dict(each.partition("=")[::2] for each in (*self["ENVIRONMENT"], *changes))}

    def extended(self, arguments: Sequence[str], env: Mapping[str, str]) -> Self:
        """Return it with more arguments, ahead of any `--`, and with variables that override its own."""
        end = self.command.index("--") if "--" in self.command else len(self.command)
        properties = {**self.properties, "ENVIRONMENT": (*self["ENVIRONMENT"], *map("=".join, env.items()))}
        if changes := self["ENVIRONMENT_MODIFICATION"]:
            properties["ENVIRONMENT_MODIFICATION"] = tuple(
                c for c in changes if c.partition("=")[0] not in env
            )
        return replace(
            self, command=(*self.command[:end], *arguments, *self.command[end:]), properties=properties
        )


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
