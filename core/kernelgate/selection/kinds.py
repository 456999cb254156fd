"""Kinds of file, by the endings of their names."""

from kernelgate.frameworks.layout import CYTHON, is_cmake
from kernelgate.syntax.suffixes import C_FAMILY, COMPILED, KERNELS

HOST_SOURCES = tuple(suffix for suffix in COMPILED if suffix not in KERNELS)
CODE = (*C_FAMILY, ".py", *CYTHON)
UNSCANNED_CODE = (".rs", ".go", ".zig", ".java", ".kt", ".cs", ".swift", ".jl", ".f", ".F", ".ispc", ".proto")
"""Languages whose tools find their sources without a list."""
BUILD_FILES = ("Makefile", "makefile", "GNUmakefile", "meson.build", "setup.py", "SConstruct", "build.ninja")
SCRIPTS = (".sh", ".bash", ".mk", "Makefile", "makefile")
TASK_SCRIPTS = ("noxfile.py", "toxfile.py", "dodo.py")
"""Python files that a task runner loads by their name."""
MANIFESTS = (".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".xml", ".txt", ".csv", ".list", ".rsp")
TEMPLATES = (".in", ".j2", ".jinja", ".jinja2", ".mako", ".tmpl", ".tpl", ".template")
PROSE = (".md", ".rst", ".clang-format", ".clang-tidy", ".editorconfig", ".gitignore", "CODEOWNERS")
"""Files that only people and editors read."""


def is_build_file(path: str) -> bool:
    """Return whether a file tells a build what to do."""
    return is_cmake(path) or path.endswith(SCRIPTS) or path.rpartition("/")[2] in BUILD_FILES
