"""A CMake list of tests to skip, or names taken out of the list of tests."""

import re
from collections.abc import Iterator

from kernelgate.markers.cmake_syntax import CMAKE_SUFFIXES, commands, is_cmake, markers_for
from kernelgate.markers.form import Form
from kernelgate.markers.model import Marker
from kernelgate.markers.source import Source

_OFF = r"(?:SKIP(?:PED)?|DISABLED?|EXCLUDED?|IGNORED?|XFAIL|FAILING|BROKEN)"
_SKIP_LIST = re.compile(rf"(?:\w+_)?(?:{_OFF}_TESTS|TESTS?_(?:TO_)?{_OFF})(?:_LIST)?", re.IGNORECASE)
_TEST_LIST = re.compile(r"tests?(?:_?(?:list|sources|srcs?|files|names|cases))?$", re.IGNORECASE)
_SWITCHES = ("ON", "OFF", "TRUE", "FALSE", "YES", "NO", "0", "1", "")


def _find(source: Source) -> Iterator[Marker]:
    for command in commands(source):
        match [command.name, *(word.text for word in command.words)]:
            case ["list", "APPEND", variable, *_] if _SKIP_LIST.fullmatch(variable):
                items = command.words[2:]
            case ["list", "REMOVE_ITEM", variable, *_] if _TEST_LIST.search(variable):
                items = [] if _SKIP_LIST.fullmatch(variable) else command.words[2:]
            case ["set", variable, *values] if _SKIP_LIST.fullmatch(variable) and "CACHE" not in values:
                items = [word for word in command.words[1:] if word.text != "PARENT_SCOPE"]
            case _:
                continue
        tests = [item for item in items if "${" not in item.text and item.text.upper() not in _SWITCHES]
        shared = None if len(tests) == len(items) else ()
        yield from markers_for(source, command, "cmake-skip-list", tests, shared)


FORM = Form(_find, CMAKE_SUFFIXES, ("TEST", "test"), claims=is_cmake)
