"""What the C++ forms share: finding the test that holds a marker, and building the marker."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from kernelgate.disabled.markers.form import Form
from kernelgate.disabled.markers.kinds import Classification
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.disabled.markers.test_ids import same_case
from kernelgate.model.markers import Edit, Marker, Scope
from kernelgate.syntax.cpp import TEST_MACRO, Code, Head, first_string, test_name
from kernelgate.syntax.source import squeezed
from kernelgate.syntax.suffixes import CPP_SOURCES

_CLASS = re.compile(r"\b(?:struct|class)\s+(\w+)\s*+(?:final\s*+)?(?::[^;{}]*+)?$")
_CONTROL = ("if", "else", "for", "while", "do", "switch", "try", "catch")


class Subject(NamedTuple):
    test: str
    scope: Scope
    reaches: tuple[str, ...] = ()


def instantiation(prefix: str, suite: str) -> Subject:
    return Subject(f"{prefix}/{suite}", Scope.TEST, (f"{prefix}/{suite}.*",))


@lru_cache(maxsize=1)
def code_of(source: ScannedFile) -> "ScannedCode":
    return ScannedCode(source)


class ScannedCode(Code):
    source: ScannedFile

    def subject(self, offset: int) -> Subject:
        """Return the test, fixture or function that holds an offset."""
        function = ""
        for brace in self.blocks(offset):
            head = self.head(brace)
            if head.name in _CONTROL:
                continue
            if test := self._test_opened_by(brace):
                return Subject(test, Scope.TEST)
            if head.arguments is not None:
                function = head.name or function
            elif holder := _CLASS.search(self.bare, max(0, brace - 400), brace):
                function = f"{holder[1]}::{function}"
        owner, _, name = function.rpartition("::")
        if owner and name.startswith("SetUp"):
            fixture = owner.rpartition("::")[2]
            return Subject(fixture, Scope.TEST, tuple(f"{suite}.*" for suite in self._derived(fixture)))
        if name in ("", "main") or "RUN:" in self.source.text:
            return Subject(self.source.path, Scope.FILE)
        return Subject(
            function, Scope.TEST, tuple(test for test, words in self._tests.items() if name in words)
        )

    def opened_test(self, offset: int) -> Head | None:
        """Return the test whose body begins with the statement at an offset."""
        brace = self.before(offset) - 1
        return (
            self.head(brace) if self.bare[brace : brace + 1] == "{" and self._test_opened_by(brace) else None
        )

    def _test_opened_by(self, brace: int) -> str:
        end = self.before(brace)
        if self.bare[end - 1 : end] == "(" and self.bare[self.before(end - 1) - 1] == ")":
            # A wrapper takes the body as an argument: `WRAPPER(on)("name")({ ... })`.
            closing = self.before(end - 1) - 1
            return first_string(self.source.text[self.partner(closing) : closing])
        head = self.head(brace)
        return test_name(head.arguments or "") if re.fullmatch(f"{TEST_MACRO}|SCENARIO", head.name) else ""

    def _derived(self, fixture: str) -> list[str]:
        suites = [fixture]
        for name, base in self._bases:
            if base in suites:
                suites.append(name)
        return suites

    @cached_property
    def _bases(self) -> list[tuple[str, str]]:
        return re.findall(
            r"\b(?:struct|class|using)\s+(\w+)\s*[:=]\s*(?:public\s+)?(?:\w+::)*(\w+)", self.bare
        )

    @cached_property
    def _tests(self) -> dict[str, set[str]]:
        tests = {}
        for match in re.finditer(rf"\n{TEST_MACRO}\s*\([^(){{}}]*+\)\s*\{{", self.bare):
            body = self.bare[match.end() : self.partner(match.end() - 1)]
            tests[self._test_opened_by(match.end() - 1)] = set(re.findall(r"\w+", body))
        return tests

    def marker(
        self,
        form: str,
        span: tuple[int, int],
        subject: Subject,
        classified: Classification,
        *,
        condition: str = "",
        removal: tuple[Edit, ...] = (),
        part: str = "",
    ) -> Marker:
        """Build a marker. `part` is the code that is off, when the rest of the test still runs."""
        return Marker(
            path=self.source.path,
            line=self.source.line_at(span[0]),
            end_line=self.source.line_at(span[1] - 1),
            test=subject.test,
            kind=classified.kind,
            form=form,
            scope=Scope.CHECK if part else subject.scope,
            condition=condition,
            blockers=classified.blockers,
            reason=classified.reason,
            removal=removal,
            subject=squeezed(part)[:200],
            reaches=subject.reaches,
        )


def _covers(marker: Marker, test_id: str, test_path: str | None) -> bool:
    if test_id == marker.path:
        return True
    if test_path != marker.path and all(
        path.endswith(CPP_SOURCES) for path in (marker.path, test_path or "")
    ):
        return False  # A namesake in another source file.
    file, _, name = test_id.partition("::")
    return any(same_case(test, name or file) for test in marker.tests)


CPP_FORM = Form(_covers)
