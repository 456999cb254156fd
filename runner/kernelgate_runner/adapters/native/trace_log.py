"""Reading the log that `tracer.c` writes."""

import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

_ENTRY = re.compile(rb"([A-Z])(\d+) ([^\0]*)\0([^\0]*)\0")


class Process(NamedTuple):
    program: str
    arguments: str


class Address(NamedTuple):
    module: str
    offset: str
    """In hexadecimal."""


@dataclass
class Trace:
    """What some processes did. Paths are absolute, and may lead through links."""

    entered: set[Address] = field(default_factory=set)
    read_by: dict[Process, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The files that each process read or looked for."""
    written: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    loaded: set[str] = field(default_factory=set)
    """The shared libraries that a process held when it closed one or ended."""
    unwatched: set[str] = field(default_factory=set)
    """The programs that ran without the tracer. One whose name is not known is an empty string."""

    @property
    def read(self) -> set[str]:
        return set().union(*self.read_by.values())


def read_trace(log: bytes) -> Trace:
    trace = Trace()
    processes: dict[bytes, Process] = {}
    awaited: Counter[bytes] = Counter()
    names: dict[bytes, str] = {}
    for entry in _ENTRY.finditer(log):
        kind, process, first, second = entry[1], entry[2], os.fsdecode(entry[3]), os.fsdecode(entry[4])
        path = second if second.startswith("/") else f"{first}/{second}"
        match kind:
            case b"F":
                trace.entered.add(Address(first, second))
            case b"M":
                trace.loaded.add(first)
            case b"R":
                trace.read_by[processes.get(process, Process("", ""))].add(path)
            case b"W":
                trace.written.add(path)
            case b"L":
                trace.listed.add(path)
            case b"X":
                awaited[process] += 1
                names[process] = first
            case b"N":
                awaited[process] -= 1
            case b"S":
                awaited[process] -= 1
                processes[process] = Process(first, second)
            case _:
                trace.unwatched.add("")
    trace.unwatched |= {names[process] for process, count in awaited.items() if count > 0}
    if not processes:
        trace.unwatched.add("")
    return trace
