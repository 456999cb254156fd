"""Which files of a suite are tests and which are config, as far as can be told without running code."""

from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple, Protocol

from kernelgate.config.models import Suite
from kernelgate.git.trees import Tree
from kernelgate.syntax import suffixes

CYTHON = (".pyx", ".pxd", ".pxi")


class Role(IntEnum):
    """How a file is read. The roles from NAME on stand for groups of files, which keeps the graph linear."""

    DATA = auto()
    C = auto()
    PYTHON = auto()
    LIT_TEST = auto()
    LIT_CONFIG = auto()
    BUILD = auto()
    NAME = auto()
    MODULE = auto()
    FOLDER = auto()
    PATTERN = auto()
    MENTIONS = auto()
    """What a manifest or a script mentions. From this role on, a link is no evidence of use."""
    TARGETS = auto()
    """The files that a build file may compile, or give to a test."""
    FOLDER_DATA = auto()
    """The files of a folder that a string names, except code, which is reached by its own name."""
    GUESS = auto()
    """A pattern as wide as `*.cl`."""
    ANY_INCLUDE = auto()
    ANYTHING = auto()


class Use(NamedTuple):
    """A file or a group of files, and how it is read: one node of the dependency graph."""

    path: str
    role: Role

    @property
    def is_file(self) -> bool:
        return self.role < Role.NAME


def use_of(path: str) -> Use:
    """Return a file's node, with the role that its suffix implies."""
    if path.endswith((".py", *CYTHON)):
        return Use(path, Role.PYTHON)
    return Use(path, Role.C if path.lower().endswith(suffixes.C_FAMILY) else Role.DATA)


class Layout(NamedTuple):
    tests: Sequence[Use] | None = None
    """None when only running the suite's own tool would tell."""
    config: Sequence[Use] = ()
    """A change to one of these, or to what it uses, may change any test."""
    tests_by_content: bool = False
    """Editing a file can turn it into a test, or out of one."""
    is_traced: bool = False
    """The build system can say which tests use a file."""
    config_reads_patterns: bool = True
    """A pattern such as `*.cl` in the config may load files, as a fixture does, and not just pick tests."""


class SuiteFiles(Protocol):
    """The files of one commit, with those that the change deleted, as a framework may search them."""

    suite: Suite
    root: str
    """The suite's root; empty for the repository's."""
    tree: Tree
    paths: Sequence[str]
    file_names: Iterable[str]

    def in_root(self, path: str) -> bool: ...

    def under_root(self) -> list[str]:
        """List the files under the root."""

    def root_as_file(self) -> list[str]:
        """List the file that the root names, if it is no folder, and the symlinks that lead to it."""

    def named(self, names: Iterable[str]) -> list[str]:
        """List the files with these names that lie under the root or in a folder above it."""

    def with_run_lines(self, paths: Iterable[str]) -> list[str]:
        """Keep the files that hold a `RUN:` line."""

    def with_collection_hooks(self, paths: Iterable[str]) -> list[str]:
        """Keep the Python files that change what counts as a test."""


def is_cmake(path: str) -> bool:
    return f"/{path}".endswith(("/CMakeLists.txt", "/CMakePresets.json", ".cmake", ".cmake.in"))
