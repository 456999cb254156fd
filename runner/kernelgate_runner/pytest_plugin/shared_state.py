"""Seeing what tests leave changed in their process. It may need only Python 3.9 and pytest 7."""

from __future__ import annotations

import os
import sys
import zlib
from collections import deque
from contextlib import suppress
from functools import _lru_cache_wrapper, cache
from importlib import _bootstrap
from pathlib import Path, PurePath
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

_DEPTH = 4
_PLAIN = (type(None), bool, int, float, complex, str, bytes, bytearray)
_PLUGIN = "kernelgate_runner.pytest_plugin"
"""It keeps the device open. Its modules count as a project's only in kernelgate's own repository."""
_real = cache(lambda file: os.path.realpath(file) if file.startswith("/") else file)


class SharedState:
    """Compares the process with how it began, and each module of the project with how its import left it."""

    def __init__(self, root: Path) -> None:
        self._root = f"{root}{os.sep}"
        self._process = _process_state()
        self._modules: dict[str, dict[str, int]] = {}
        self._test_files: set[str] = set()
        self._in_test_files: dict[str, dict[str, int]] = {}
        self._fixtures: dict[str, tuple[object, int]] = {}
        """The value of each fixture that outlives a test, and its checksum when it was made."""
        self._ended: dict[str, int] = {}
        self._import_folders: set[str] = set()
        self._in_others_import = False
        self._load = vars(_bootstrap)["_load_unlocked"]
        vars(_bootstrap)["_load_unlocked"] = self._load_and_note

    def start(self) -> None:
        """Accept what pytest and its plugins have set up. Call it before any test file is imported."""
        self._process = _process_state()

    def collecting(self, file: Path) -> None:
        """Note a test file. Its variables count only before a gap: its importers are selected with it."""
        self._test_files.add(str(file))
        self._note_import_folder(file)
        for name, module in list(sys.modules.items()):
            if name not in self._modules and self._is_shared(module):
                self._modules[name] = self._variables(module)

    def collected(self) -> None:
        for name, module in list(sys.modules.items()):
            if str(_attributes(module).get("__file__")) in self._test_files:
                self._in_test_files[name] = self._variables(module)

    def fixture_made(self, name: str, value: object) -> None:
        self._fixtures[name] = value, self._checksum(self._describe(value, _DEPTH, {}))

    def fixture_ending(self, name: str) -> None:
        self._ended.update(self._fixture_changes([name]))
        self._fixtures.pop(name, None)

    def changes_before_gap(self) -> dict[str, int]:
        """Return the changes that matter when the next test is left out: also in fixtures and test files."""
        ended, self._ended = self._ended, {}
        found = {**ended, **self._fixture_changes(list(self._fixtures))}
        return {**found, **self._module_changes(self._in_test_files), **self.changes()}

    def changes(self) -> dict[str, int]:
        """Return the name of all that differs now, each with a checksum that another checkout would share."""
        found = {
            name: self._checksum(value or "")
            for name, value in _differing(self._process, _process_state()).items()
            if name != "$PYTEST_CURRENT_TEST" and name not in self._import_folders
        }
        found.update(self._module_changes(self._modules))
        return {name.replace(self._root, ""): checksum for name, checksum in found.items()}

    def _module_changes(self, modules: dict[str, dict[str, int]]) -> dict[str, int]:
        return {
            f"{name}.{key}": value or 0
            for name, before in list(modules.items())
            for key, value in _differing(before, self._variables(sys.modules.get(name))).items()
        }

    def _fixture_changes(self, names: list[str]) -> dict[str, int]:
        found = {}
        for name in self._fixtures.keys() & names:
            value, before = self._fixtures[name]
            if (now := self._checksum(self._describe(value, _DEPTH, {}))) != before:
                found[f"the fixture {name}"] = now
        return found

    def _load_and_note(self, spec: Any) -> Any:
        """Import a module. What a `conftest.py` or an installed package sets up is not a test's doing."""
        __tracebackhide__ = True
        is_conftest = spec.name.rpartition(".")[2] == "conftest"
        if is_conftest and spec.origin:
            self._note_import_folder(Path(spec.origin))
        if self._in_others_import or (self._is_own(spec.origin) and not is_conftest):
            module = self._load(spec)
        else:
            before, self._in_others_import = _process_state(), True
            try:
                module = self._load(spec)
            finally:
                self._in_others_import = False
                self._process.update(_differing(before, _process_state()))
        if self._is_shared(module):
            self._modules.setdefault(spec.name, self._variables(module))
        return module

    def _note_import_folder(self, file: Path) -> None:
        """Note the folder that pytest puts on `sys.path` to import a file."""
        folder = next((each for each in file.parents if not (each / "__init__.py").exists()), file.parent)
        self._import_folders.add(f"sys.path ({folder})")

    def _is_own(self, file: object) -> bool:
        if not isinstance(file, str) or "site-packages" in file:
            return False
        # An editable install knows the checkout by the path at which it was built, which is a link here.
        return file.startswith(self._root) or _real(file).startswith(self._root)

    def _is_shared(self, module: object) -> bool:
        names = _attributes(module)
        file = names.get("__file__")
        is_plugin = str(names.get("__name__")).startswith(_PLUGIN)
        return self._is_own(file) and file not in self._test_files and not is_plugin

    def _variables(self, module: object) -> dict[str, int]:
        seen: dict[tuple[int, int], tuple[object, str]] = {}
        return {
            name: self._checksum(self._describe(value, _DEPTH, seen))
            for name, value in _attributes(module).items()
            if not (name.startswith("__") or issubclass(type(value), ModuleType))
        }

    def _checksum(self, text: str) -> int:
        return zlib.crc32(text.replace(self._root[:-1], "").encode(errors="replace"))

    def _describe(self, value: Any, depth: int, seen: dict[tuple[int, int], tuple[object, str]]) -> str:
        """Describe a value without its address, and without calling the project's code."""
        if (key := (id(value), depth)) not in seen:
            text = type(value).__qualname__
            with suppress(Exception):
                parts = [self._describe(part, depth - 1, seen) for part in self._parts(value) if depth]
                text += f"{_own_text(value)}{sorted(parts) if issubclass(type(value), set) else parts}"
            seen[key] = value, str(self._checksum(text))  # Holding the value keeps its id from reuse.
        return seen[key][1]

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if issubclass(kind, dict):
            return [part for pair in list(dict.items(value)) for part in pair]
        for container in (list, tuple, set, deque):
            if issubclass(kind, container):
                return list(container.__iter__(value))
        owner = value if issubclass(kind, type) or kind is FunctionType else kind
        home = _attributes(sys.modules.get(owner.__module__)).get("__file__")
        if kind is not SimpleNamespace and not self._is_own(home):
            return []
        named = _attributes(value).items()
        return [
            part for n, v in named if not n.startswith("__") or type(v) is FunctionType for part in (n, v)
        ]


def _own_text(value: Any) -> str:
    kind = type(value)
    if kind in _PLAIN or issubclass(kind, PurePath):
        return repr(value)
    if kind is FunctionType or issubclass(kind, type):
        return f"{value.__module__}.{value.__qualname__}"
    if kind is _lru_cache_wrapper:
        return str(value.cache_info().currsize)
    if kind.__module__ == "numpy" and hasattr(kind, "tobytes") and not value.dtype.hasobject:
        return str(zlib.crc32(value.tobytes()))
    return ""


def _attributes(value: object) -> dict[str, Any]:
    """Return an object's own attributes, without waking one that loads itself on first use."""
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return {}


def _process_state() -> dict[str, str | None]:
    state: dict[str, str | None] = {f"${name}": value for name, value in os.environ.copy().items()}
    state.update({f"sys.path ({folder})": "listed" for folder in sys.path})
    with suppress(OSError):
        state["the working folder"] = str(Path.cwd())
    return state


def _differing(before: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    return {name: now.get(name) for name in {*before, *now} if before.get(name) != now.get(name)}
