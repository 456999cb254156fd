"""A project's own CMake commands that disable a test, and an `add_test` that a blocker's `if` holds back."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cmake_code import (
    CMAKE_FORM,
    CMAKE_SUFFIXES,
    is_cmake,
    markers_for,
    registered_by,
    without_words,
)
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify, own_comment
from kernelgate.disabled.markers.references import MAY_NAME_A_BLOCKER
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.cmake import Command, commands

_OFF = r"(?:disabled?|skip|xfail|broken|(?:known|expect(?:ed)?)_fail(?:ure|ing)?)"
_DISABLES = re.compile(rf"(?:\w+_)?(?:{_OFF}_(?:\w+_)?tests?|tests?_(?:as_)?{_OFF})(?:_(?:on|if)\w*)?")
_FLAG = re.compile(r"DISABLED?|SKIP|XFAIL|BROKEN|KNOWN_FAIL\w*")
_VALUE = re.compile(r"(?i)on|off|true|false|yes|no|[yn01]|\$.*")
_HINT = re.compile(rf"{_OFF.upper()}\b|{_OFF}(?:_\w+)?\(|{MAY_NAME_A_BLOCKER.pattern}")


def _find(source: ScannedFile) -> Iterator[Marker]:
    own = {macro.lower() for macro in source.settings.macros}
    found = commands(source)
    for index, command in enumerate(found):
        words = (
            command.words[1:]
            if command.words and command.words[0].text in ("NAME", "TEST")
            else command.words
        )
        if not words:
            continue
        if command.name in own or _DISABLES.fullmatch(command.name):
            # Further arguments may be more tests, or a reason.
            said = " ".join(word.text for word in words[1:] if re.search(r"[ #]|://", word.text))
            yield from markers_for(
                source, command, "cmake-macro", words[:1], None, certain=command.name in own, said=said
            )
        elif registered_by(command) and command.name != "add_test":
            for word, after in zip(words[1:], [*words[2:], None], strict=False):
                if _FLAG.fullmatch(word.text) and not (after and _VALUE.fullmatch(after.text)):
                    alone = after is None or after.text.isupper()
                    yield from markers_for(
                        source,
                        command,
                        "cmake-macro",
                        words[:1],
                        without_words(source, word, word) if alone else (),
                    )
        if command.name == "if":
            yield from _held_back(source, command, found[index + 1 : index + 30])


def _held_back(source: ScannedFile, branch: Command, following: list[Command]) -> Iterator[Marker]:
    if branch.words[0].text not in ("NOT", "FALSE", "OFF", "0"):
        return
    first, last = source.line_at(branch.start), source.line_at(branch.end - 1)
    above = source.comment_above(first, "#")
    said = f"{above.text}\n{source.line(last).partition('#')[2]}\n{source.comment_below(last, '#').text}"
    kind, blockers, reason = classify(source, Kind.GUARD, nearby=said)
    inside = [each for each in following if each.around and each.around[-1] is branch]
    if not blockers or not inside or inside[-1].name != "endif":
        return
    lines = [*own_comment(above, source).lines, *range(first, last + 1), source.line_at(inside[-1].start)]
    tests = tuple(filter(None, map(registered_by, inside)))
    texts = [word.text for word in branch.words]
    condition = "" if len(texts) == 1 else texts[1] if len(texts) == 2 else f"NOT ({' '.join(texts)})"
    own_lines = source.line_at(inside[-1].start) > source.line_at(inside[-2].end - 1) if tests else False
    if tests:
        removal = source.without_lines(lines) if own_lines and source.line_at(inside[0].start) > last else ()
        yield Marker(
            source.path,
            first,
            last,
            tests[0],
            kind,
            "cmake-conditional",
            Scope.TEST,
            condition,
            blockers,
            reason,
            removal,
            reaches=tests,
        )


_FORMS = dict.fromkeys(("cmake-macro", "cmake-conditional"), CMAKE_FORM)
FINDER = Finder(_find, _FORMS, CMAKE_SUFFIXES, (), _HINT, takes_macros=True, claims=is_cmake)
