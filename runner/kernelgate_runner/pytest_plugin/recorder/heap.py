"""Seeing which global variables and fixtures a test changed, at any depth, as when it fills a cache."""

from __future__ import annotations

import gc
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from logging import Handler, Logger
from operator import is_
from types import CodeType, FrameType, ModuleType
from typing import Any

Key = tuple[str, str]
"""A variable's file and name. A fixture's file is empty."""

_OPAQUE = (ModuleType, CodeType, FrameType, Logger, Handler, str, bytes, int, float, complex, type(None))
_SELF_CONTAINED = (
    "_abc.",
    "typing.",
    "mako.template.",
    "mako.runtime.",
    "grunnur._template.",
    "_pytest.",
    "pluggy.",
)
"""What these modules' objects keep follows from their own input, and not from a test's work."""
_HOLD_DATA = {"numpy.ndarray", "builtins.bytearray", "array.array", "mmap.mmap", "sqlite3.Connection"}
_MOST_BYTES = 1 << 24
"""A larger buffer is not read, and counts as changed by every test."""
_MOST_OBJECTS = 500_000


class Heap:
    """The objects that can be reached from some namespaces, each with what it last referred to."""

    def __init__(self, is_own_class: Callable[[type], bool]) -> None:
        self._is_own_class = is_own_class
        self._spaces: dict[int, tuple[str, dict[str, Any], dict[str, Any]]] = {}
        self._objects: dict[int, object] = {}
        self._parts: dict[int, list[object]] = {}
        self._holders: dict[int, set[int | Key]] = defaultdict(set)
        self._contents: dict[int, object] = {}
        """For each object that holds data rather than references, a value that changes with the data."""
        self._flat: list[object] | None = None
        self.overflowed = False

    def watch(self, file: str, namespace: dict[str, Any]) -> None:
        if id(namespace) not in self._spaces:
            self._spaces[id(namespace)] = file, namespace, {}
            self.accept(namespace)

    def accept(self, namespace: dict[str, Any]) -> set[Key]:
        """Take a namespace's variables as they are now, and return those that were bound anew."""
        file, _, before = self._spaces[id(namespace)]
        now = namespace.copy()
        if len(now) == len(before) and all(map(is_, now.values(), before.values())):
            return set()
        self._spaces[id(namespace)] = file, namespace, now
        changed = set()
        for name in {*before, *now}:
            old, new = before.get(name), now.get(name)
            is_submodule = name not in before and issubclass(type(new), ModuleType)
            if (old is not new or name not in before) and not (_is_pythons(name) or is_submodule):
                self._link((file, name), [new])
                self._unlink((file, name), [old])
                changed.add((file, name))
        return changed

    def changes(self) -> set[Key]:
        """Return the variables from which something can be reached that changed since the last call."""
        moved: list[int] = []
        flat = gc.get_referents(*self._objects.values())
        if self._flat is None or not _same(flat, self._flat):
            moved = [
                address
                for address, each in self._objects.items()
                if not _same(gc.get_referents(each), self._parts[address])
            ]
        self._flat = flat
        before = self._contents
        self._contents = {address: _content(self._objects[address]) for address in before}
        filled = [address for address, content in self._contents.items() if content != before[address]]
        changed = self._keys_above([*filled, *(each for each in moved if not self._is_bookkeeping(each))])
        for address in moved:
            if address in self._objects:
                old, new = self._parts[address], gc.get_referents(self._objects[address])
                self._parts[address], kept = new, set(map(id, new))
                self._link(address, new)
                self._unlink(address, [part for part in old if id(part) not in kept])
        for _, namespace, _ in list(self._spaces.values()):
            changed |= self.accept(namespace)
        return changed

    def _is_bookkeeping(self, address: int) -> bool:
        """Return whether all that changed is the list of slots that `copy` leaves on a class."""
        each = self._objects[address]
        if type(each) is not dict or "__slotnames__" not in each:
            return False
        return _same([value for name, value in each.items() if name != "__slotnames__"], self._parts[address])

    def _keys_above(self, addresses: list[int]) -> set[Key]:
        pending, seen = list(addresses), set[Any](addresses)
        while pending:
            holders = self._holders.get(pending.pop(), set()) - seen
            seen |= holders
            pending += (holder for holder in holders if isinstance(holder, int))
        return {holder for holder in seen if isinstance(holder, tuple)}

    def _link(self, first: int | Key, parts: Iterable[object]) -> None:
        self._flat = None
        pending = [(first, part) for part in parts]
        while pending:
            holder, each = pending.pop()
            if id(each) in self._objects:
                self._holders[id(each)].add(holder)
            elif len(self._objects) >= _MOST_OBJECTS:
                self.overflowed = True
            elif self._may_hold_state(each):
                self._holders[id(each)].add(holder)
                self._objects[id(each)], self._parts[id(each)] = each, gc.get_referents(each)
                pending += ((id(each), part) for part in self._parts[id(each)])
                if _holds_data(type(each)):
                    self._contents[id(each)] = _content(each)

    def _unlink(self, first: int | Key, parts: Iterable[object]) -> None:
        """Let go of what only this held, which may be a device's memory."""
        pending = [(first, id(part)) for part in parts]
        while pending:
            holder, address = pending.pop()
            if address in self._objects:
                self._holders[address].discard(holder)
                if not self._holders[address]:
                    del self._objects[address], self._holders[address]
                    self._contents.pop(address, None)
                    pending += ((address, id(part)) for part in self._parts.pop(address))

    def _may_hold_state(self, value: object) -> bool:
        kind = type(value)
        if issubclass(kind, type):
            return self._is_own_class(value)  # type: ignore[arg-type]
        if type(value) is dict and ("__builtins__" in value or "__build_class__" in value):
            return False  # A module's variables, which each function refers to.
        home = str(getattr(kind, "__module__", ""))
        is_closed = f"{home}.".startswith(_SELF_CONTAINED) and not home.startswith("_pytest.mark")
        return not (is_closed or issubclass(kind, _OPAQUE))


def _holds_data(kind: type) -> bool:
    return any(f"{each.__module__}.{each.__name__}" in _HOLD_DATA for each in kind.__mro__)


def _content(value: Any) -> object:
    """Return a checksum of a buffer, or a database's count of changes. What cannot be read equals nothing."""
    with suppress(Exception):
        if hasattr(type(value), "total_changes"):
            return value.total_changes
        with memoryview(value) as view:
            if view.nbytes <= _MOST_BYTES:
                return zlib.crc32(view if view.c_contiguous else view.tobytes())
    return object()


def _same(one: list[object], other: list[object]) -> bool:
    return len(one) == len(other) and all(map(is_, one, other))


def _is_pythons(name: object) -> bool:
    return name in ("__builtins__", "__spec__", "__loader__", "__warningregistry__", "__annotations__")
