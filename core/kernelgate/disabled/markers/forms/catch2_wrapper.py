"""`DISABLED_FOR_TEST_CASE(compiler)("name")({ ... });`, which hides a Catch2 test from some compilers."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cpp_code import CPP_FORM, Subject, code_of
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify_disable, own_comment
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Edit, Marker, Scope
from kernelgate.syntax.cpp import test_name
from kernelgate.syntax.source import in_order, squeezed
from kernelgate.syntax.suffixes import CPP

_WRAPPER = re.compile(r"\bDISABLED_FOR_(\w+)\s*\(([^()]*)\)(\s*\()?")
_BODY = re.compile(r"\s*(\()\s*\{")
_ENDING = re.compile(r"\)\s*;?")


def _find(source: ScannedFile) -> Iterator[Marker]:
    code = code_of(source)
    for match in _WRAPPER.finditer(code.bare):
        closing = code.partner(match.end() - 1) if match[3] else match.end()
        above = code.comment_above(match.start())
        said = f"{above.text}\n{code.comments_in(match.start(), code.line_end(match.end(2)))}"
        removal: tuple[Edit, ...] = ()
        body = _BODY.match(code.bare, closing + 1)
        # The template wrappers bracket their types in a way of their own.
        if (
            match[1] == "TEST_CASE"
            and body
            and (ending := _ENDING.match(code.bare, code.partner(body.start(1))))
        ):
            removal = in_order(
                *source.without_lines(own_comment(above, source).lines),
                source.edit(match.start(), match.end() - 1, "TEST_CASE"),
                source.edit(body.start(1), body.end(1), " "),
                source.edit(ending.start(), ending.start() + len(ending[0].rstrip())),
            )
        name = test_name(source.text[match.end() : closing])
        yield code.marker(
            "catch2-disabled-for",
            (match.start(), max(closing, match.end(2))),
            Subject(name, Scope.TEST) if name else code.subject(match.start()),
            classify_disable(source, said),
            condition=squeezed(match[2]),
            removal=removal,
        )


FINDER = Finder(_find, {"catch2-disabled-for": CPP_FORM}, CPP, ("DISABLED_FOR_",))
