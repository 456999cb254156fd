"""The commands and pytest plugins that installing a Python project adds. Tests use them without an import."""

import re
from typing import NamedTuple

from kernelgate.frameworks.layout import SuiteFiles

PACKAGING = ("pyproject.toml", "setup.cfg", "setup.py")
# One reading for TOML, INI and Python, which all write `name = module:function`.
_ENTRY = r"""(?<![\w.-])([\w.-]++)["']?[ \t]*+=[ \t]*+["']?([\w.]++)"""
_PLUGINS = re.compile(rf"""pytest11\W++((?:{_ENTRY}[\w.:]*+["',\s]*+)++)""")


class EntryPoints(NamedTuple):
    commands: list[tuple[str, str]]
    """Each name with its module."""
    plugins: list[str]


def entry_points(files: SuiteFiles) -> list[EntryPoints]:
    """Read the entry points of every Python project in or above the suite's root."""
    paths = [path for path in files.named(PACKAGING) if path in files.tree.files]
    return [found for found in files.tree.parse(paths, _read).values() if found]


def _read(path: str, content: bytes) -> EntryPoints:
    text = re.sub("#.*", "", content.decode(errors="replace"))
    plugins = [module for block in _PLUGINS.finditer(text) for _, module in re.findall(_ENTRY, block[1])]
    return EntryPoints(re.findall(rf"{_ENTRY}:\w", text), plugins)
