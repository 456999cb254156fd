"""Find what a change does to the test definitions of the suites that it affects."""

import re
from collections.abc import Sequence
from itertools import islice
from posixpath import basename

from kernelgate.config.models import Suite
from kernelgate.engine.plan.definitions.cmake import cmake_additions, cmake_edits
from kernelgate.engine.plan.definitions.cpp import cpp_additions, cpp_edits
from kernelgate.engine.plan.definitions.other import other_edits
from kernelgate.engine.plan.definitions.python import PythonChange
from kernelgate.frameworks.base import framework_for
from kernelgate.frameworks.definitions import Definitions, EditedDefinition, Language
from kernelgate.git.trees import Change
from kernelgate.syntax import suffixes
from kernelgate.syntax.cpp import defined_tests

_MOST_KEPT = 20_000
_TEST_FILE = re.compile(r"^test|tests?\.\w+$", re.IGNORECASE)
_SCRIPTS = (".sh", ".bash", ".bats", ".pl", ".rb", ".js", ".ts", ".lua", ".jl")
_HOLDS_TESTS = re.compile(rb"\bmain\s*\(|^\s*def test|\bRUN:", re.MULTILINE)


def find_definitions(change: Change, suites: Sequence[Suite]) -> Definitions:
    """Compare both sides' definitions. Past the limit, a deleted test is lost."""
    languages = {language for suite in suites for language in framework_for(suite.type).languages}
    python = PythonChange(change) if Language.PYTHON in languages else None
    edited: list[EditedDefinition] = [*python.edits()] if python else []
    new = [*python.added()] if python else []
    if Language.CPP in languages:
        edited += cpp_edits(change)
        new += cpp_additions(change)
    if Language.CMAKE in languages:
        edited += cmake_edits(change)
        new += cmake_additions(change)
    for suite in suites:
        if Language.OTHER in framework_for(suite.type).languages:
            edited += other_edits(change, suite)
    edited.sort(key=lambda each: "test" not in f"{each.path} {each.name}".lower())
    return Definitions(
        edited=tuple(edited[:_MOST_KEPT]),
        shadowed=tuple(islice(python.shadowed(), _MOST_KEPT)) if python else (),
        added=tuple(new[:_MOST_KEPT]),
        new_files=tuple(_new_test_files(change)) if suites else (),
    )


def _new_test_files(change: Change) -> list[str]:
    sources = (*suffixes.CPP_SOURCES, ".py", *_SCRIPTS)
    added = [new for old, new in change.files if new and not old and new.endswith(sources)]
    parsed = change.head.parse((path for path in added if path in change.head.files), _is_test_file)
    return [path for path, is_test in parsed.items() if is_test]


def _is_test_file(path: str, content: bytes) -> bool:
    if path.endswith(_SCRIPTS):
        return bool(_TEST_FILE.search(basename(path)))
    if not path.endswith(".py") and defined_tests(content):
        return True
    return bool(_TEST_FILE.search(basename(path)) and _HOLDS_TESTS.search(content))
