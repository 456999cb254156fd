"""Kinds of file, by the endings of their names."""

from kernelgate.syntax.suffixes import C_FAMILY, COMPILED, HEADERS, KERNELS, SOURCES

__all__ = ["COMPILED", "C_FAMILY", "HEADERS", "KERNELS", "SOURCES"]

HOST_SOURCES = tuple(suffix for suffix in COMPILED if suffix not in KERNELS)
CODE = (*C_FAMILY, ".py")
BUILD_FILES = ("Makefile", "makefile", "GNUmakefile", "meson.build", "setup.py")
SCRIPTS = (".sh", ".bash", ".mk", "Makefile", "makefile")
MANIFESTS = (".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".xml", ".txt", ".csv", ".list", ".rsp")
TEMPLATES = (".in", ".j2", ".jinja", ".jinja2", ".mako", ".tmpl", ".tpl", ".template")
PROSE = (".md", ".rst", ".clang-format", ".clang-tidy", ".editorconfig", ".gitignore", "CODEOWNERS")
"""Files that only people and editors read."""
