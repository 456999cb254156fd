"""Where a project's own pytest settings say that its tests are, and are not."""

import configparser
import posixpath
import re
import shlex
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

Read = Callable[[str], str]

_NOT_ENTERED = ("*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}")
"""pytest's default for `norecursedirs`."""
_SECTIONS = {
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}


def toml_table(text: str, name: str = "") -> Mapping[str, Any]:
    """Return the table with this dotted name, or an empty one if it is absent or the file is broken."""
    with suppress(tomllib.TOMLDecodeError, KeyError, TypeError):
        table = tomllib.loads(text)
        for key in filter(None, name.split(".")):
            table = table[key]
        return table if isinstance(table, dict) else {}
    return {}


def ini_section(text: str, name: str) -> Mapping[str, str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error, KeyError):
        parser.read_string(text)
        return dict(parser[name])
    return {}


class PytestSettings:
    def __init__(self, read: Read) -> None:
        self._read = read
        tables = (
            (toml_table if name.endswith(".toml") else ini_section)(read(name), section)
            for name, section in _SECTIONS.items()
        )
        table: Mapping[str, Any] = next(filter(None, tables), {})
        self._values = table.get("ini_options", table)

    def words(self, key: str) -> list[str]:
        value = self._values.get(key, [])
        with suppress(ValueError):
            return list(map(str, value)) if isinstance(value, list) else shlex.split(str(value))
        return []

    def ignores(self, path: str) -> bool:
        """Return whether a plain `pytest` at the repository's root leaves this file out."""
        folders = [str(folder) for folder in PurePosixPath(path).parents]
        entered = {posixpath.normpath(each) for each in self.words("testpaths")}
        patterns = self.words("norecursedirs") if "norecursedirs" in self._values else _NOT_ENTERED
        for folder in folders[:-1]:
            if folder in entered:
                break
            if any(fnmatchcase(f"/{folder}", f"*/{each}") for each in patterns if "/" in each) or any(
                fnmatchcase(posixpath.basename(folder), each) for each in patterns
            ):
                return True
        options = "\0".join(self.words("addopts"))
        ignored = re.findall(r"--ignore(?:-glob)?[=\0]([^\0]+)", options)
        for folder in folders:
            lists = re.findall(
                r"^collect_ignore(?:_glob)? *= *\[(.*?)\]", self._conftest(folder), re.M | re.S
            )
            code = re.sub(r"#.*", "", "\n".join(lists))
            ignored += (f"{folder}/{name}" for name in re.findall(r"""["']([^"'\n]+)["']""", code))
        return any(
            fnmatchcase(each, posixpath.normpath(glob)) for glob in ignored for each in (path, *folders[:-1])
        )

    def _conftest(self, folder: str) -> str:
        return self._read(posixpath.normpath(f"{folder}/conftest.py"))
