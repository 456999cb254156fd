"""What a Python project declares: its tool, its dependencies, and whether its tests need it installed."""

import ast
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, Self

from kernelgate_cli.starter.pytest_settings import Read, ini_section, toml_table

_FOR_TESTS = ("test", "tests", "testing")
_FOR_OPENCL = ("opencl", "pyopencl")
"""CUDA's and ROCm's packages are left to the user, since they install only beside their toolkits."""
_REQUIREMENTS = re.compile(
    r"(tests?/)?((test|dev)[-_])?requirements([-_/](base|tests?|testing|dev))?\.txt", re.I
)
_INCLUDED = re.compile(r"^\s*(?:- +)?(?:-[rc]|--requirement|--constraint)[ =]*([^\s:]+)(?=\s|$)", re.M)
_COMPILES = re.compile(r"scikit.build|meson.?py|maturin|ext.modules|cythonize|rust_extensions")
_GENERATES = re.compile(
    r"write.to\b|version.file\b|entry.points|\[(project|tool\.poetry)\.(scripts|plugins)", re.I
)
_READS_METADATA = re.compile(r"importlib[._]metadata|from importlib import .*metadata|get_distribution")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


class PythonProject:
    """The project in `folder`. Its paths are relative to that."""

    def __init__(self, folder: str, files: Sequence[str], read: Read) -> None:
        self.folder, start = folder, "" if folder == "." else f"{folder}/"
        self.files = [path.removeprefix(start) for path in files if path.startswith(start)]
        self.read: Read = lambda path: read(start + path)

    @classmethod
    def around(cls, tests: str, files: Sequence[str], read: Read) -> Self:
        """Return the innermost project that holds the folder `tests`, or the workspace that it is part of."""
        top = cls(".", files, read)
        for folder in map(str, PurePosixPath(tests, "_").parents):
            inner = cls(folder, files, read)
            is_project = "setup.py" in inner.files or inner.table("project") or inner.table("tool.poetry")
            if is_project and folder not in top.members:
                return inner
        return top

    def table(self, name: str) -> Mapping[str, Any]:
        return toml_table(self.read("pyproject.toml"), name)

    @cached_property
    def conda_file(self) -> str | None:
        return next((name for name in ("environment.yml", "environment.yaml") if name in self.files), None)

    @cached_property
    def tool(self) -> str:
        """The tool whose lock file or settings the project has."""
        if locked := [tool for tool in ("uv", "poetry", "pdm") if f"{tool}.lock" in self.files]:
            return locked[0]
        if self.conda_file:
            return "conda"
        if {"dependencies", "group"} & self.table("tool.poetry").keys():
            return "poetry"
        if {"dev-dependencies", "source"} & self.table("tool.pdm").keys():
            return "pdm"
        return "uv" if self.table("tool.uv") else "pip"

    @cached_property
    def members(self) -> list[str]:
        """The folders of the packages in a uv workspace."""
        globs = self.table("tool.uv.workspace").get("members", ())
        folders = (posixpath.dirname(path) for path in self.files if path.endswith("/pyproject.toml"))
        return [each for each in folders if any(fnmatchcase(each, posixpath.normpath(g)) for g in globs)]

    @cached_property
    def extras(self) -> list[str]:
        return _wanted({**self.table("project.optional-dependencies"), **self.table("tool.poetry.extras")})

    @cached_property
    def groups(self) -> list[str]:
        tables = ("dependency-groups", "tool.poetry.group", "tool.pdm.dev-dependencies")
        names = [name for table in tables for name in self.table(table)]
        return _wanted(names, or_dev=not set(self.extras).intersection(_FOR_TESTS))

    @cached_property
    def requirement_files(self) -> list[str]:
        found = [path for path in self.files if _REQUIREMENTS.fullmatch(path)]
        if any("test" in path.lower() for path in found):
            found = [path for path in found if "dev" not in path.lower()]
        if self.table("project").get("dependencies"):
            # Beside declared releases, a list of git branches is for following their development.
            found = [path for path in found if "git+" not in self.read(path)]
        dynamic = self.table("tool.setuptools.dynamic.dependencies").get("file", [])
        return list(dict.fromkeys([*found, *([dynamic] if isinstance(dynamic, str) else dynamic)]))

    def with_includes(self, paths: Iterable[str]) -> list[str]:
        """Return these files, and those that their `-r` and `-c` lines name."""
        found = list(paths)
        for path in found:
            for name in _INCLUDED.findall(self.read(path)):
                included = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
                if included in self.files and included not in found:
                    found.append(included)
        return found

    @cached_property
    def setuptools_requirements(self) -> list[str]:
        """What `setup.cfg` and `setup.py` list in so many words."""
        config = self.read("setup.cfg")
        extras: dict[str, Any] = dict(ini_section(config, "options.extras_require"))
        lists: list[Any] = [ini_section(config, "options").get("install_requires", "")]
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(ast.parse(self.read("setup.py"))):
                with suppress(ValueError, TypeError):
                    if isinstance(node, ast.keyword) and node.arg == "extras_require":
                        extras |= ast.literal_eval(node.value)
                    elif isinstance(node, ast.keyword) and node.arg in ("install_requires", "setup_requires"):
                        lists.append(ast.literal_eval(node.value))
        lists += (extras[name] for name in _wanted(extras))
        lines = (line for each in lists for line in (each.splitlines() if isinstance(each, str) else each))
        stripped = (str(line).partition(" #")[0].strip() for line in lines)
        return [line for line in stripped if line and not line.startswith("file:")]

    @cached_property
    def is_compiled(self) -> bool:
        return bool(_COMPILES.search(self._settings))

    @cached_property
    def needs_installing(self) -> bool:
        """Whether importing the checkout is not enough, because a build adds files or metadata to it."""
        if not ("setup.py" in self.files or self.table("build-system")):
            return False
        packages = tuple(
            path.removesuffix("__init__.py")
            for path in self.files
            if re.fullmatch(r"(src/)?(?!tests?/)[^/]+/__init__\.py", path)
        )
        code = (path for path in self.files if path.startswith(packages) and path.endswith(".py"))
        return (
            self.is_compiled
            or bool(self.setuptools_requirements or _GENERATES.search(self._settings))
            or any(_READS_METADATA.search(self.read(path)) for path in code)
        )

    @property
    def _settings(self) -> str:
        return "\n".join(map(self.read, _PROJECT_FILES))


def _wanted(names: Iterable[str], *, or_dev: bool = True) -> list[str]:
    """Choose the extras or groups that tests need."""
    names = list(dict.fromkeys(names))
    tests = [name for name in names if name in _FOR_TESTS] or [n for n in names if n == "dev" and or_dev]
    return [*tests, *(name for name in names if name in _FOR_OPENCL)]
