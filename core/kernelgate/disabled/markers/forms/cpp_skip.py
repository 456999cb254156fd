"""Macros that skip a test as it runs: `GTEST_SKIP`, Catch2's `SKIP`, known failures and a project's own."""

import re
from collections.abc import Iterator

from kernelgate.disabled.markers.cpp_code import CPP_FORM, ScannedCode, Subject, code_of
from kernelgate.disabled.markers.cpp_exits import read_exit, statement_end
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.kinds import classify, classify_disable, own_comment
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.cpp import test_name
from kernelgate.syntax.source import is_test_path, squeezed
from kernelgate.syntax.suffixes import CPP

_CALL = re.compile(r"(\w+)\s*(\(|(?=;))")
_SKIPS = {"GTEST_SKIP": "gtest-skip", "GTEST_SKIP_": "gtest-skip", "SKIP": "catch2-skip"}
_WRAPPER = re.compile(r"(?:[A-Z0-9]+_){0,3}(?:SKIP_TEST|TEST_SKIP|SKIP(?=_))(_(?:IF|UNLESS|ON|WHEN)\w*)?")


def _find(source: ScannedFile) -> Iterator[Marker]:
    code = code_of(source)
    for match in code.matches(_CALL, "SKIP", "KNOWN_FAIL", *source.settings.macros):
        if _is_skip(match, source) and code.head(code.qualified(match.start())).name not in ("void", "bool"):
            yield _marker(code, match)


def _is_skip(call: re.Match[str], source: ScannedFile) -> bool:
    if call[1] == "SKIP":
        return bool(call[2]) and (is_test_path(source.path) or "TEST_CASE" in source.text)
    if _WRAPPER.fullmatch(call[1]) and (is_test_path(source.path) or "TEST" in source.text):
        return True
    own = call[1] in source.settings.macros and not call[1].startswith("DISABLED_FOR_")
    return own or call[1] in _SKIPS or ("KNOWN_FAIL" in call[1] and bool(call[2]))


def _marker(code: ScannedCode, match: re.Match[str]) -> Marker:
    source, start = code.source, code.qualified(match.start())
    closing = code.partner(match.end() - 1) + 1 if match[2] else match.end()
    arguments = squeezed(source.text[match.end() : closing - 1])
    wrapper = None if match[1] in source.settings.macros else _WRAPPER.fullmatch(match[1])
    known = not (wrapper or match[1] in _SKIPS)
    following = code.bare[closing : closing + 200].lstrip()[:1]
    if known and following == "{":
        classified = classify_disable(source, code.comment_above(start).text)
        return code.marker(
            "known-failure-macro", (start, closing), Subject(test_name(arguments), Scope.TEST), classified
        )
    end = statement_end(code, closing) if following in (";", "<") else closing
    condition, said, nearby, removal = read_exit(code, start, end)
    if wrapper and wrapper[1]:
        condition = " && ".join(filter(None, (condition, f"{match[1]}({arguments})")))
    default = Kind.GUARD if condition else Kind.DISABLED
    always = None if condition else code.opened_test(start)
    if always:
        nearby += "\n" + own_comment(code.comment_above(always.start), source).text
    certain = known or bool(always and not wrapper)
    classified = classify(source, default, said=said, nearby=nearby, condition=condition, certain=certain)
    if known and not arguments.startswith('"'):
        condition = " && ".join(filter(None, (condition, arguments)))
    form = _SKIPS.get(match[1], "known-failure-macro" if known else "cpp-skip-macro")
    return code.marker(
        form, (start, end), code.subject(start), classified, condition=condition, removal=removal
    )


_FORMS = dict.fromkeys(("gtest-skip", "catch2-skip", "cpp-skip-macro", "known-failure-macro"), CPP_FORM)
FINDER = Finder(_find, _FORMS, CPP, ("SKIP", "KNOWN_FAIL"), takes_macros=True)
