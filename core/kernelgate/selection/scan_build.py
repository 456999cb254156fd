"""Find the words of a build file that may name its inputs: files, folders and patterns."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kernelgate.frameworks.layout import is_cmake
from kernelgate.selection.scan_python import modules_run_by

_COMMENT = re.compile(r"(?<!\S)#.*")
_VARIABLE = re.compile(r"\$(?:\{[\w-]*+\}|\([\w-]*+\)|\w+|[*@<^])|\{\w*+\}|%|\?")
_FLAG = re.compile(r"(?<!\S)-[ICLS](?=[\w.$/])")
_WORD = re.compile(r"[\w./*+-]+")
_WHOLE_FOLDER = re.compile(r"""(?<![^\s"'])\*(?:\.\*)?(?![^\s"')])""")
_OWN_FOLDER = re.compile(r"\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}/")
_OUTPUT = re.compile(r"""\$\{\w+_BINARY_DIR\}/(?!\.\.)[^\s"]*""")
_CMAKE_CALL = re.compile(r"""(\w++)\s*+\(((?:"(?:[^"\\]|\\.)*+"|\([^()]*+\)|[^()"])*+)\)""", re.DOTALL)
_CMAKE_VALUE = re.compile(r"""(?<![^\s"])\$\{(\w+)\}(?![^\s"])""")
_ASSIGNS = re.compile(
    r"(?:set|foreach|get_filename_component|list [A-Z_]+|file GLOB\w*) +(\w+)(.*)", re.DOTALL
)
_READS = re.compile(r"add_custom_|configure_file|execute_process|externalproject_add|file (?!GLOB)")
_LINTS = re.compile(r"clang.(?:format|tidy)|cppcheck|doxygen", re.IGNORECASE)
_LINTERS_TABLE = re.compile(
    r"^\[+tool\.(?:ruff|black|isort|pylint|flake8|mypy|(?:based)?pyright|codespell|typos)\b.*?(?=^\[|\Z)",
    re.MULTILINE | re.DOTALL,
)
_LISTS = re.compile(r"add_(?:test|executable|library) |set_tests_|target_sources|\w*include_directories")
_IGNORED = ("install", "message", "option", "project", "source_group", "target_link_libraries")


class BuildFile(NamedTuple):
    """The words of a build file, by what the build does with them. `*` stands for a computed part."""

    mentioned: frozenset[str]
    """Words whose use is not known."""
    read: frozenset[str] = frozenset()
    """Words that CMake reads, copies or gives to a custom command."""
    listed: frozenset[str] = frozenset()
    """Words in CMake's targets and tests, which its File API and CTest report."""
    modules: frozenset[str] = frozenset()
    """The Python modules that it runs."""


def scan_build(path: str, content: bytes) -> BuildFile:
    text = _COMMENT.sub("", content.decode("utf-8-sig", errors="replace"))
    text = _LINTERS_TABLE.sub("", text) if path.endswith("pyproject.toml") else text
    modules = frozenset(() if path.endswith(".py") else modules_run_by(text))
    if not is_cmake(path) or path.endswith(".json"):
        return BuildFile(build_words(text), modules=modules)
    mentioned: list[str] = []
    read: list[str] = []
    listed: list[str] = []
    values: dict[str, list[str]] = defaultdict(list)
    for name, arguments in _CMAKE_CALL.findall(_OUTPUT.sub("", _OWN_FOLDER.sub("", text))):
        call = f"{name.lower()} {arguments.strip()}"
        if assigned := _ASSIGNS.match(call):
            values[assigned[1]].append(assigned[2])
        if call.startswith("add_subdirectory"):
            mentioned += [f"{folder}/CMakeLists.txt" for folder in arguments.replace('"', "").split()[:1]]
        elif _LISTS.match(call):
            listed.append(arguments)
        elif _READS.match(call):
            read += [] if _LINTS.search(call) else _with_values(arguments, values)
        elif name.lower() not in _IGNORED:
            mentioned.append(arguments)
    words = [build_words("\n".join(texts)) for texts in (mentioned, read, listed)]
    return BuildFile(mentioned=words[0], read=words[1], listed=words[2], modules=modules)


def build_words(text: str) -> frozenset[str]:
    """Split commands into words. A lone `*` becomes `.`, the folder that it lists."""
    text = _VARIABLE.sub("*", _WHOLE_FOLDER.sub(".", _FLAG.sub("", text)))
    return frozenset(_WORD.findall(text))


def _with_values(arguments: str, values: dict[str, list[str]]) -> Iterator[str]:
    """Yield a command's arguments, and all that was assigned to the variables among them."""
    pending, seen = [arguments], set[str]()
    while pending:
        yield (text := pending.pop())
        for variable in set(_CMAKE_VALUE.findall(text)) - seen:
            seen.add(variable)
            pending += values.get(variable, ())
