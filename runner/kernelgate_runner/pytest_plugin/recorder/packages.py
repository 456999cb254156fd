"""Finding the installed packages in which a test may leave the project's results for a later one."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from .tracer import KEYED_BY_INPUT, LIBRARY, RUNNERS

_IMPORT = re.compile(rb"\bfrom\s+(\w+)[\w.]*\s+import\b|\bimport[ \t]+([\w., \t]+)")


class Packages:
    """The packages that the repository's code imports, apart from Python's own."""

    def __init__(self) -> None:
        self._names: set[str] = set()

    def note_imports(self, code: bytes) -> bool:
        """Return whether code imports a package that no earlier code did."""
        found = {
            word.decode()
            for one, several in _IMPORT.findall(code)
            for word in re.findall(rb"(?<![\w.])\w+", one or several)
        }
        new = found.difference(self._names, KEYED_BY_INPUT, RUNNERS)
        self._names |= new
        return bool(new)

    def has(self, module: str) -> bool:
        """Return whether a module belongs to one of them."""
        if module.partition(".")[0] not in self._names:
            return False
        file = variables(sys.modules.get(module)).get("__file__")
        return isinstance(file, str) and ("-packages" in file or not file.startswith(LIBRARY))

    def modules(self) -> Iterator[str]:
        return filter(self.has, list(sys.modules))


def variables(module: object) -> dict[str, Any]:
    """Return a module's namespace, without waking one that loads itself on first use."""
    is_module = issubclass(type(module), ModuleType)
    return object.__getattribute__(module, "__dict__") if is_module else {}
