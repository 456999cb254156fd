"""pytest suites."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from kernelgate.selection.entry_points import entry_points
from kernelgate.selection.graph import Role, Use, use_of
from kernelgate.selection.index import FileIndex, name_of
from kernelgate.selection.layouts.model import Layout
from kernelgate.selection.scan_python import scan_python
from kernelgate.selection.scope import Scope

_SETTINGS = (
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
)
_DEFAULT_FILES = ("test_*.py", "*_test.py")
# One reading for INI, TOML and `-o`: a bracketed list, or a line and the indented ones after it.
_PYTHON_FILES = re.compile(
    r"^[^#;\n]*?python_files\s*[=:][ \t]*(\[[^]]*\]|.*(?:\n[ \t].*|\n(?=\n))*)", re.MULTILINE
)
_PLUGIN = re.compile(r"""(?<![\w-])-p[\s"',]*+(?!no:)([\w.]+)""")
_PYTEST_SECTION = re.compile(r"^\s*\[(?:tool[.:])?pytest", re.MULTILINE)


class _Settings(NamedTuple):
    python_files: tuple[str, ...]
    plugins: tuple[str, ...]
    doctests: bool


def pytest_layout(index: FileIndex, scope: Scope) -> Layout:
    def named(*names: str) -> list[str]:
        return [
            path for name in names for path in index.by_name.get(name, ()) if scope.in_or_above_root(path)
        ]

    tree = index.tree
    conftests, settings_files = named("conftest.py"), named(*_SETTINGS)
    read = tree.parse((path for path in settings_files if path in tree.files), _read_settings)
    given = [_settings("\n".join(scope.suite.args))]
    files = [found for found in read.values() if found]
    plugins = [plugin for found in given + files for plugin in found.plugins]
    plugins += [plugin for found in entry_points(index, scope) for plugin in found.plugins]
    config = [*map(use_of, conftests + settings_files), *(Use(plugin, Role.MODULE) for plugin in plugins)]

    hooks = tree.parse((path for path in conftests if path in tree.files), scan_python).values()
    if any(found.doctests for found in given + files) or any(hook and hook.finds_tests for hook in hooks):
        return Layout(config=config)
    # Which settings file wins depends on pytest's arguments, so a test under any of them counts.
    patterns = {pattern for found in files for pattern in found.python_files or _DEFAULT_FILES}
    if not any(found and not scope.in_root(path.rpartition("/")[0]) for path, found in read.items()):
        patterns.update(_DEFAULT_FILES)
    patterns.update(given[0].python_files)
    tests = [
        use_of(path)
        for path in index.under(scope.root) or index.locate(scope.root, "")
        if path.endswith(".py") and name_of(path) != "conftest.py"
        if any(_is_test(path, pattern) for pattern in patterns)
    ]
    return Layout(tests, config)


def _is_test(path: str, pattern: str) -> bool:
    return fnmatchcase(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatchcase(name_of(path), pattern)


def _read_settings(path: str, content: bytes) -> _Settings | None:
    text = "\n".join(content.decode("utf-8-sig", errors="replace").splitlines())
    return _settings(text) if _PYTEST_SECTION.search(text) or "pytest" in name_of(path) else None


def _settings(text: str) -> _Settings:
    patterns = [
        word
        for value in _PYTHON_FILES.findall(text)
        for word in re.findall(r"""[^\s"',]+""", value.strip("[]"))
    ]
    return _Settings(tuple(patterns), tuple(_PLUGIN.findall(text)), "--doctest-" in text)
