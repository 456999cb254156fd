"""pytest suites. An id is `path::Class::function[case]`, with the path from the repository root."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from posixpath import basename, dirname
from typing import NamedTuple

from kernelgate.frameworks.base import Framework, TestName
from kernelgate.frameworks.definitions import Language, Reference
from kernelgate.frameworks.entry_points import entry_points
from kernelgate.frameworks.layout import Layout, Role, SuiteFiles, Use, use_of
from kernelgate.model.results import ListedTest

_PYTEST_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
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


class Pytest(Framework):
    ids_hold_paths = True
    languages = (Language.PYTHON,)

    def layout(self, files: SuiteFiles) -> Layout:
        conftests = files.named(["conftest.py"])
        ini_files = files.named(_PYTEST_FILES + _SHARED_FILES)
        parsed = files.tree.parse((path for path in ini_files if path in files.tree.files), _read_settings)
        by_path = {path: found for path, found in parsed.items() if found}
        from_args = _settings("\n".join(files.suite.args))
        settings = [from_args, *by_path.values()]
        plugins = [plugin for found in settings for plugin in found.plugins]
        plugins += [plugin for project in entry_points(files) for plugin in project.plugins]
        config = [*map(use_of, conftests + ini_files), *(Use(plugin, Role.MODULE) for plugin in plugins)]
        if any(found.doctests for found in settings) or files.with_collection_hooks(conftests):
            return Layout(config=config)

        # Which settings file wins depends on pytest's arguments, so a test under any of them counts.
        patterns = {pattern for found in by_path.values() for pattern in found.python_files or _DEFAULT_FILES}
        if all(files.in_root(dirname(path)) for path in by_path):
            patterns.update(_DEFAULT_FILES)
        patterns.update(from_args.python_files)
        tests = [
            use_of(path)
            for path in files.under_root() or files.root_as_file()
            if path.endswith(".py") and basename(path) != "conftest.py"
            if any(_is_test(path, pattern) for pattern in patterns)
        ]
        return Layout(tests, config)

    def may_define_tests(self, path: str, *, in_suite: bool) -> bool:
        return path.endswith(".py")

    def parse_id(self, test_id: str) -> TestName:
        function, _, case = test_id.partition("[")
        *groups, leaf = function.split("::")[1:] or [""]
        return TestName(tuple(groups), leaf, case)

    def is_whole_file(self, test: ListedTest) -> bool:
        return test.id == test.path  # Importing the file failed or skipped.

    def group(self, test: ListedTest) -> str | None:
        return test.path or test.id.partition("::")[0]  # A file's tests share fixtures.

    def files_matching(self, globs: Sequence[str]) -> list[str] | None:
        paths = sorted({glob.partition("::")[0] for glob in globs})
        return paths if all(re.fullmatch(r"[^*?]*\.py", path) for path in paths) else None

    def references(self, test: ListedTest) -> Iterator[Reference]:
        file, _, name = test.id.partition("[")[0].partition("::")
        yield Reference(Language.PYTHON, name, test.path or file)


def _is_test(path: str, pattern: str) -> bool:
    return fnmatchcase(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatchcase(basename(path), pattern)


def _read_settings(path: str, content: bytes) -> _Settings | None:
    text = "\n".join(content.decode("utf-8-sig", errors="replace").splitlines())
    return _settings(text) if _PYTEST_SECTION.search(text) or basename(path) in _PYTEST_FILES else None


def _settings(text: str) -> _Settings:
    patterns = [
        word
        for value in _PYTHON_FILES.findall(text)
        for word in re.findall(r"""[^\s"',]+""", value.strip("[]"))
    ]
    return _Settings(tuple(patterns), tuple(_PLUGIN.findall(text)), "--doctest-" in text)
