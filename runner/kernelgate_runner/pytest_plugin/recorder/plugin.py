"""The pytest plugin that writes, for each test, a line with all that it used.

`adapters/pytest_footprints.py` reads the lines. Work that only the first test does leaves something behind:
a fixture, a changed variable or a file. A line names these stores, so that later tests inherit the work.
"""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import _bootstrap
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import pytest

from .children import CODE, Children, Log
from .device import device_work
from .disk import Disk
from .heap import Heap, Key
from .packages import Packages, variables
from .sources import ANYWHERE, MODULE, Sources, names_in, variables_of
from .tracer import (
    BLIND,
    FORKED,
    FOUND,
    KEYED_BY_INPUT,
    LISTED,
    MADE,
    PACKAGE,
    PROBED,
    READ,
    VARIABLE,
    WRITTEN,
    Tracer,
)

Unit = tuple[str, str, str]
_BLIND = (BLIND, "", "")
_TEMPLATES = (".mako", ".j2", ".jinja", ".jinja2", ".tmpl")


class Uses:
    """What was used over some stretch of time."""

    def __init__(self) -> None:
        self.units: set[Unit] = set()
        self.reads: set[Key] = set()
        self.writes: set[Key] = set()

    def add(self, other: Uses) -> None:
        self.units |= other.units
        self.reads |= other.reads
        self.writes |= other.writes


class Recorder:
    def __init__(self, folder: Path, lines: Path, running: Callable[[], str]) -> None:
        self._root, self._running = f"{Path.cwd()}{os.sep}", running
        self._lines = lines.open("a", buffering=1)
        self._children = Children(folder / f"{os.getpid()}.children", self._root)
        self._sources, self._heap = Sources(self._root), Heap(self._is_own_class)
        self._disk, self._packages = Disk(folder, self._root), Packages()
        self._process: object = None
        self._codes: dict[int, CodeType] = {}
        self._events: set[tuple[str, str]] = set()
        self._known: dict[int, tuple[CodeType, Unit, set[Key]]] = {}
        self._outside, self._sent = Uses(), set[Unit]()
        self._open = [self._outside]
        """What is under way, outermost first: the session, a test, fixtures and imports."""
        self._fixtures: dict[str, Uses] = {}
        self._teardowns: dict[str, Uses] = {}
        """What the fixtures that ended during this test did to end. That belongs to their own users."""
        self._values: dict[str, Any] = {}
        self._set_up: list[str] = []
        self._written: set[Key] = set()
        self._templates: dict[Key, set[str]] = {}
        """The templates that modules read into a variable on import."""
        self._imported = False
        """Whether an import used the device during this test."""
        self._log: Log | None = None
        self._lock = threading.RLock()
        self._heap.watch("", self._values)
        self._start()

    def _start(self) -> None:
        def forked() -> None:
            self._log, self._lock = Log(str(self._children.folder), self._root), threading.RLock()
            self._log.on_event(FORKED, "")

        self._load = vars(_bootstrap)["_load_unlocked"]
        vars(_bootstrap)["_load_unlocked"] = self._import
        os.register_at_fork(after_in_child=forked)
        self._tracer = Tracer(self._root, self._on_code, self._on_event)
        self._tracer.start()

    def _on_code(self, code: CodeType) -> None:
        if self._log:
            self._log.on_code(code)
        else:
            self._codes[id(code)] = code

    def _on_event(self, kind: str, path: str) -> None:
        if self._log:
            self._log.on_event(kind, path)
        elif not (kind == READ and path.endswith(_TEMPLATES) and self._note_template(path)):
            self._events.add((kind, path))

    def _note_template(self, file: str) -> bool:
        """Charge a template to the variable that a module reads it into. Return whether there is one."""
        with self._unwatched():
            frame: FrameType | None = sys._getframe()
            while frame and self._sources.path(frame.f_code.co_filename) is None:
                frame = frame.f_back
            if frame is None or frame.f_code.co_name != MODULE:
                return False
            module, template = self._sources.path(frame.f_code.co_filename), self._sources.path(file)
            name = module and self._sources.variable_set_at(module, frame.f_lineno)
        if module and template and name:
            self._templates.setdefault((module, name), set()).add(template)
            self._outside.units.add(("file", template, "in a variable"))
        return bool(template and name)

    def _add_templates(self, uses: Uses) -> None:
        for variable, templates in self._templates.items():
            if _may_read(uses.reads, variable):
                uses.units.update(("file", template, "") for template in templates)

    def _is_own_class(self, kind: type) -> bool:
        module = str(vars(kind).get("__module__"))
        return self._path_of(sys.modules.get(module)) is not None or self._packages.has(module)

    def _path_of(self, module: object) -> str | None:
        file = variables(module).get("__file__")
        return self._sources.path(file) if isinstance(file, str) else None

    def _import(self, spec: Any) -> Any:
        """Import a module. That happens once, so what it does belongs to no one test."""
        __tracebackhide__ = True
        is_own = isinstance(spec.origin, str) and self._sources.path(spec.origin) is not None
        if self._log or not (is_own or len(self._open) > 1):
            return self._load(spec)
        in_test = any(each is not self._outside for each in self._open)
        before = self._device_work() if is_own and in_test else None
        # What these set up for themselves, as pyopencl does `PYOPENCL_HOME`, any later test would set up too.
        is_harmless = spec.name in KEYED_BY_INPUT and not is_own and self._process == _process_state()
        with self._during(self._outside):
            module = self._load(spec)
        if is_harmless:
            self._process = _process_state()
        if (path := self._path_of(module)) is not None:
            self._imported |= before is not None and before != self._device_work()
            self._watch(path, module)
        elif self._packages.has(spec.name):
            self._watch_package(spec.name)
        return module

    def _watch(self, path: str, module: object) -> None:
        """Watch one of the repository's modules, and the packages that it imports."""
        with self._unwatched():
            self._heap.watch(path, variables(module))
            if self._packages.note_imports(self._sources.text(path)):
                for name in self._packages.modules():
                    self._watch_package(name)

    def _watch_package(self, name: str) -> None:
        with self._unwatched():
            if self._path_of(module := sys.modules.get(name)) is None:
                self._heap.watch(f"<{name.partition('.')[0]}>", variables(module))

    def _device_work(self) -> object:
        with self._unwatched():
            return device_work()

    @contextmanager
    def _unwatched(self) -> Iterator[None]:
        """Keep the recorder's own work out of the record."""
        with self._lock, self._tracer.paused():
            yield

    @contextmanager
    def _during(self, uses: Uses) -> Iterator[None]:
        self._enter(uses)
        try:
            yield
        finally:
            self._leave(uses)

    def _enter(self, uses: Uses) -> None:
        self._flush()
        self._open.append(uses)

    def _leave(self, uses: Uses) -> None:
        self._flush()
        del self._open[max(index for index, each in enumerate(self._open) if each is uses)]

    def _flush(self) -> None:
        """Charge all since the last call to what is under way."""
        if self._log:
            return
        with self._unwatched():
            # Another thread may be importing, so an import outranks what began after it.
            uses = self._outside if self._outside in self._open[1:] else self._open[-1]
            for address in list(self._codes):
                self._add_code(uses, self._codes.pop(address))
            entries: list[tuple[bool, list[Any]]]
            entries = [(False, [*self._events.pop()]) for _ in range(len(self._events))]
            entries += self._children.take()
            self._disk.made.update(entry[1] for _, entry in entries if entry[0] == MADE)
            for lasting, (kind, path, *rest) in entries:
                target = self._outside if lasting else uses
                if kind != CODE:
                    self._add_event(target, kind, path)
                elif (own := self._sources.path(path)) is not None:
                    target.units.add(("function", own, self._sources.function(own, rest[0])))
            self._tracer.forget_packages()
            if not self._tracer.is_intact():
                uses.units.add(_BLIND)

    def _add_code(self, uses: Uses, code: CodeType) -> None:
        if (path := self._sources.path(code.co_filename)) is None:
            uses.reads |= names_in(code)
            return
        if id(code) not in self._known:
            name = MODULE if code.co_name == MODULE else self._sources.function(path, code.co_firstlineno)
            # A function also reaches its own defaults, closure and class.
            reads = variables_of(code, path) | {(path, name.partition(".")[0])}
            self._known[id(code)] = code, ("function", path, name), reads
        _, unit, reads = self._known[id(code)]
        uses.units.add(unit)
        uses.reads |= reads

    def _add_event(self, uses: Uses, kind: str, path: str) -> None:
        if kind == BLIND:
            uses.units.add(_BLIND)
        elif kind in (MADE, FOUND):
            uses.units.update([_BLIND] if self._disk.is_unexplained(path) else [])
        elif kind == FORKED:
            uses.reads.add((ANYWHERE, ANYWHERE))  # It has its parent's variables.
        elif kind == PACKAGE:
            uses.reads.add((f"<{path}>", ANYWHERE))
        elif kind == VARIABLE:
            name, _, file = path.partition("=")
            own = self._sources.path(file)
            if own and os.fsencode(name) in self._sources.text(own):  # Not a copy of all variables.
                self._outside.units.add((VARIABLE, "", name))
        elif kind == WRITTEN:
            uses.writes.update([] if path.startswith("/dev/") else [(path, "")])
        else:
            uses.reads.add((path, ""))
            unit, how = {READ: ("file", ""), PROBED: ("file", PROBED), LISTED: ("folder", "")}[kind]
            places = {self._sources.relative(path), self._sources.path(path)}
            uses.units.update((unit, place, how) for place in places if place is not None)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Iterator[None]:
        if fixturedef.scope == "function" or self._log:
            yield
            return
        uses = self._fixtures.setdefault(fixturedef.argname, Uses())
        before = self._device_work()
        with self._during(uses):
            yield
        uses.reads.update(("", name) for name in request._fixture_defs)
        self._set_up += [fixturedef.argname] if before != self._device_work() else []
        with self._unwatched():
            self._values[fixturedef.argname] = (fixturedef.cached_result or [None])[0]
            self._heap.accept(self._values)
        fixturedef.addfinalizer(lambda: self._enter(self._teardowns.setdefault(fixturedef.argname, Uses())))

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        if (teardown := self._teardowns.get(fixturedef.argname)) and teardown in self._open:
            self._leave(teardown)
            self._open[-1].add(teardown)  # Later tests may rely on what it restores.
        if fixturedef.scope != "function" and self._values.pop(fixturedef.argname, None) is not None:
            with self._unwatched():
                self._heap.accept(self._values)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self, item: Any) -> Iterator[None]:
        asked = getattr(getattr(item, "_request", None), "_fixture_defs", ())
        self._open[-1].reads.update(("", name) for name in (*getattr(item, "fixturenames", ()), *asked))
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self) -> Iterator[None]:
        if not self._sent:
            self._watch_modules()
        uses = Uses()
        self._imported, self._set_up = False, []
        with self._during(uses):
            self._note_threads()
            yield
        with self._unwatched():
            self._report(self._running(), uses)

    def pytest_unconfigure(self) -> None:
        self._flush()
        self._send()

    def _watch_modules(self) -> None:
        """Take the modules as collection left them, among them those that were loaded by hand."""
        with self._unwatched():
            for module in list(sys.modules.values()):
                if (path := self._path_of(module)) is not None:
                    self._watch(path, module)
            for name in self._packages.modules():
                self._watch_package(name)
            self._heap.changes()
            self._process = _process_state()

    def _note_threads(self) -> None:
        """Count the functions that earlier tests left running in threads."""
        for top in sys._current_frames().values():
            frame: FrameType | None = top
            while frame:
                self._on_code(frame.f_code)
                frame = frame.f_back

    def _report(self, test: str, uses: Uses) -> None:
        added: set[str] = set()
        while new := {name for name in self._fixtures if ("", name) in uses.reads} - added:
            added |= new
            for name in new:
                uses.add(self._fixtures[name])
        self._add_templates(uses)
        reads = [store for store in self._written if _may_read(uses.reads, store)]
        changed = self._heap.changes()
        before, self._process = self._process, _process_state()
        affects_all = self._heap.overflowed or before != self._process
        writes = changed | uses.writes | ({(ANYWHERE, ANYWHERE)} if affects_all else set())
        uses.units.update(("left", "", name) for name in self._ways_to(changed, uses))
        set_up = [("", name) for name in self._set_up]
        self._written.update(writes, set_up)
        self._send(
            test=test,
            units=list(uses.units),
            reads=reads,
            writes=list(writes),
            set_up=set_up,
            imported=self._imported,
            fixtures=list(added),
        )

    def _ways_to(self, changed: set[Key], uses: Uses) -> set[str]:
        """Return the names of some variables, and of the functions through which a test reached them."""
        names = {name for file, name in changed if file}
        for _, unit, reads in list(self._known.values()) if names else ():
            if unit in uses.units and any(_may_read(reads, store) for store in changed):
                names.update(unit[2].split("."))
        return names

    def _send(self, **line: object) -> None:
        ended, self._teardowns = self._teardowns, {}
        line["teardowns"] = {name: list(uses.units) for name, uses in ended.items()}
        self._add_templates(self._outside)
        outside, self._sent = self._outside.units - self._sent, set(self._outside.units)
        self._lines.write(json.dumps({**line, "outside": list(outside)}) + "\n")


def _process_state() -> object:
    """Return what any code may read without naming a variable of the repository."""
    environ = {name: value for name, value in vars(os.environ)["_data"].items() if name[:7] != b"PYTEST_"}
    return environ, os.path.realpath("/proc/self/cwd"), list(sys.path)


def _may_read(reads: set[Key], store: Key) -> bool:
    file, name = store
    if store in reads or file == ANYWHERE:
        return True
    if not (file and name):
        return False
    module = file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
    ways = ((ANYWHERE, name), (file, ANYWHERE), (ANYWHERE, f"{module}.{ANYWHERE}"), (ANYWHERE, ANYWHERE))
    return not reads.isdisjoint(ways)
