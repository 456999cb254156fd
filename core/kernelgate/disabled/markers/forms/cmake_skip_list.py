"""A CMake list of tests to skip, or names taken out of the list of tests."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cmake_code import CMAKE_FORM, CMAKE_SUFFIXES, is_cmake, markers_for
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Marker
from kernelgate.syntax.cmake import commands
from kernelgate.syntax.source import is_test_path

_OFF = r"(?:SKIP(?:PED)?|DISABLED?|EXCLUDED?|IGNORED?|XFAIL|FAILING|BROKEN)"
_SKIP_LIST = re.compile(rf"(?:\w+_)?(?:{_OFF}_TESTS|TESTS?_(?:TO_)?{_OFF})(?:_LIST)?", re.IGNORECASE)
_TEST_LIST = re.compile(r"tests?(?:_?(?:list|sources|srcs?|files|names|cases)\w{0,3})?$", re.IGNORECASE)
_SWITCHES = ("ON", "OFF", "TRUE", "FALSE", "YES", "NO", "0", "1", "")


def _find(source: ScannedFile) -> Iterator[Marker]:
    for command in commands(source):
        match [command.name, *(word.text for word in command.words)]:
            case ["list", "APPEND", variable, *_] if _SKIP_LIST.fullmatch(variable):
                items = command.words[2:]
            case ["list", "REMOVE_ITEM", variable, *values] if _holds_tests(source, variable, values):
                items = command.words[2:]
            case ["set", variable, *values] if _SKIP_LIST.fullmatch(variable) and "CACHE" not in values:
                items = [word for word in command.words[1:] if word.text != "PARENT_SCOPE"]
            case _:
                continue
        tests = [item for item in items if not item.text.endswith("}") and item.text.upper() not in _SWITCHES]
        shared = None if len(tests) == len(items) else ()
        yield from markers_for(source, command, "cmake-skip-list", tests, shared)


def _holds_tests(source: ScannedFile, variable: str, values: list[str]) -> bool:
    files = all(is_test_path(value.rpartition("/")[2]) for value in values) and is_test_path(source.path)
    return bool(files or _TEST_LIST.search(variable)) and not _SKIP_LIST.fullmatch(variable)


_EITHER_ORDER = re.compile(rf"_(?:(?:TO_)?{_OFF}|TESTS)", re.IGNORECASE)

FINDER = Finder(
    _find, {"cmake-skip-list": CMAKE_FORM}, CMAKE_SUFFIXES, ("REMOVE_ITEM",), _EITHER_ORDER, claims=is_cmake
)
