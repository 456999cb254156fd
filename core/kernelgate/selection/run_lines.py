"""The paths in shell commands and in lit's `RUN:` lines."""

import re
from typing import NamedTuple

from kernelgate.selection.index import name_of

_WORD = re.compile(r"""[^\s"'`=,;:|&<>()@]+""")
_QUOTED = re.compile(r""""(%[^"\n]*)"|'(%[^'\n]*)'""")
_INCLUDE_DIR = re.compile(r"""(?<![^\s"',=])(?:[-/]I|-isystem|-iquote|-idirafter)[ =]*["']?([^\s"']+)""")
_SOURCE_DIR = re.compile(r"%(?:[/:]?[Sp]|\{/?[Sp]:\w+\})(?![A-Za-z_])")
_SOURCE_FILE = re.compile(r"%(?:[/:]?s|\{/?s:\w+\})(?![A-Za-z])")
_TEMPORARY = re.compile(r"%[/:]?[tT](?![A-Za-z_])")
_VARIABLE = re.compile(r"[%$](?:\{[^{}]*\}|\w+)|\{[^{}]*\}|\[[^][]*\]|\?")
_HERE = "\0"


class RunPaths(NamedTuple):
    include_dirs: list[str]
    """From the test's folder."""
    beside: list[str]
    """Files, folders and patterns, from the test's folder."""
    elsewhere: list[str]
    """Words that may name a file in some folder."""


def words(command: str) -> list[str]:
    return _WORD.findall(command)


def run_paths(test: str, commands: str) -> RunPaths:
    def mark(text: str) -> str:
        text = _SOURCE_DIR.sub(_HERE, text.replace("%{fs-sep}", "/").replace("\\", "/"))
        text = _SOURCE_FILE.sub(lambda _: f"{_HERE}/{name_of(test)}", text)
        return _VARIABLE.sub("*", _TEMPORARY.sub("\1", text))

    text = mark(commands)
    paths = RunPaths([found[1:] for found in _INCLUDE_DIR.findall(text) if found[0] == _HERE], [], [])
    spaced = [mark(double or single) for double, single in _QUOTED.findall(commands)]
    for word in dict.fromkeys(words(_INCLUDE_DIR.sub(" ", text)) + spaced):
        if _HERE in word:
            paths.beside.append(word.rpartition(_HERE)[2].lstrip("/"))
        elif "\1" not in word:
            paths.elsewhere.append(word)
    return paths
