"""CTest properties: `DISABLED`, `WILL_FAIL`, and labels such as `cpu_fail` that CI leaves out."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from kernelgate.disabled.markers.cmake_code import (
    CMAKE_FORM,
    CMAKE_SUFFIXES,
    is_cmake,
    markers_for,
    without_words,
)
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker
from kernelgate.syntax.cmake import Command, Word, commands

_TRUE = ("1", "ON", "TRUE", "YES", "Y")
_LABEL = re.compile(r"(?:^|;)(?:\w+[_-]x?fail(?:s|ing|ure)?|xfail|disabled|broken)(?=;|$)", re.IGNORECASE)
_MEANT_TO_FAIL = re.compile(
    r"(?:should|must|expected to|supposed to|meant to) fail|negative|invalid"
    r"|(?:^|[_.-])(?:bad|fail|error|abort|death)",
    re.IGNORECASE,
)


def _find(source: ScannedFile) -> Iterator[Marker]:
    for command in commands(source):
        tests, properties = _split(command)
        if command.name == "set" and len(command.words) == 2 and command.words[0].text.endswith("LABELS"):
            # The labels reach their tests through a variable, which is all there is to name.
            tests = command.words[:1] if _LABEL.search(command.words[1].text) else []
            yield from markers_for(source, command, "cmake-label", tests, ())
        for name, value in pairwise(properties) if tests else ():
            is_label = name.text == "LABELS" and _LABEL.search(value.text)
            if not (is_label or (name.text in ("DISABLED", "WILL_FAIL") and value.text.upper() in _TRUE)):
                continue
            # Taking out one label of several would take the others with it.
            whole = not is_label or not _LABEL.sub("", value.text)
            shared = (
                None if len(properties) == 2 and "set" in command.name else without_words(source, name, value)
            )
            form = "cmake-label" if is_label else f"cmake-{name.text.lower().replace('_', '-')}"
            will_fail = name.text == "WILL_FAIL"
            for marker in markers_for(
                source, command, form, tests, shared if whole else (), certain=will_fail
            ):
                negative = will_fail and _MEANT_TO_FAIL.search(f"{marker.test} {marker.reason}")
                yield replace(marker, kind=Kind.INTENDED) if negative and not marker.blockers else marker


def _split(command: Command) -> tuple[list[Word], list[Word]]:
    """Return the tests that a command names, and the words after them."""
    texts = [word.text for word in command.words]
    if command.name == "set_tests_properties" and "PROPERTIES" in texts:
        index = texts.index("PROPERTIES")
        end = texts.index("DIRECTORY") if "DIRECTORY" in texts[:index] else index
        return command.words[:end], command.words[index + 1 :]
    if command.name == "set_property" and texts[:1] == ["TEST"] and "PROPERTY" in texts:
        index = texts.index("PROPERTY")
        tests = [word for word in command.words[1:index] if not word.text.startswith("APPEND")]
        return tests, command.words[index + 1 :]
    if re.search(r"add_\w*test", command.name) and texts:
        index = 1 if texts[0] == "NAME" else 0
        return command.words[index : index + 1], command.words[index + 1 :]
    return [], []


_FORMS = dict.fromkeys(("cmake-label", "cmake-disabled", "cmake-will-fail"), CMAKE_FORM)
FINDER = Finder(_find, _FORMS, CMAKE_SUFFIXES, ("DISABLED", "WILL_FAIL", "LABELS"), claims=is_cmake)
