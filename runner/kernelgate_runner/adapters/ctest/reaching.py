"""Trace changed files through CMake's targets to tests. In doubt, a test is selected."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import PurePosixPath

from kernelgate import limits
from kernelgate.syntax.suffixes import CPP_SOURCES
from kernelgate_runner.adapters.base import Reach
from kernelgate_runner.adapters.ctest.file_api import Target
from kernelgate_runner.adapters.ctest.listing import CTest

_LOADERS = (b"dlopen", b"dlmopen", b"libOpenCL.so", b"libze_loader.so", b"libvulkan.so")
"""A program that holds one of these can load a library that it is not linked to."""
_SCRIPT_BYTES = limits.MIB
_PROGRAM_BYTES = 256 * limits.MIB

Reader = Callable[[str, int], bytes | None]
"""Returns a file's content, or None if it is missing or longer than the limit."""


def trace(
    changed: Mapping[str, str],
    targets: Sequence[Target],
    tests: Sequence[CTest],
    read: Reader,
) -> Reach:
    """Trace `changed`, a map of absolute paths to the repository's."""
    graph = _Graph(targets, tests, read)
    selected, unreached = set(graph.untraced), []
    for path, name in changed.items():
        known = graph.naming[path] | graph.tests_of(graph.owners[path])
        if not known:
            unreached.append(name)
        selected |= known
    affected = {target for path in changed for target in graph.owners[path]}
    if inputs := [path for path in changed if not (path.endswith(CPP_SOURCES) and graph.owners[path])]:
        # A header or a data file may feed a generated source, or be read from a folder that a test is given.
        affected |= graph.generators
        selected |= graph.tests_of(graph.generators)
        for folder in {str(folder) for path in inputs for folder in PurePosixPath(path).parents[:-1]}:
            selected |= graph.naming[folder]
    selected |= graph.tests_that_may_load(affected, selected)
    while users := _fixture_users(selected, tests) - selected:
        selected |= users
    return Reach(frozenset(test.id for test in selected), tuple(unreached))


def _fixture_users(selected: set[CTest], tests: Sequence[CTest]) -> set[CTest]:
    fixtures = {name for test in selected for name in test["FIXTURES_SETUP"]}
    return {test for test in tests if fixtures.intersection(test["FIXTURES_REQUIRED"])}


class _Graph:
    def __init__(self, targets: Sequence[Target], tests: Sequence[CTest], read: Reader) -> None:
        self._tests, self._read = tests, read
        self._targets = {target.id: target for target in targets}
        script = cache(self._script)
        self.owners: dict[str, set[str]] = defaultdict(set)
        self.naming: dict[str, set[CTest]] = defaultdict(set)
        self.untraced: set[CTest] = set()
        self._dependents: dict[str, set[str]] = defaultdict(set)
        self._running: dict[str, set[CTest]] = defaultdict(set)
        by_artifact = {path: target for target in targets for path in target.artifacts}
        by_word = {PurePosixPath(path).name: target for path, target in by_artifact.items()}
        by_word |= {target.name: target for target in targets}
        for target in targets:
            for source in target.sources:
                self.owners[source].add(target.id)
            for dependency in target.dependencies:
                self._dependents[dependency].add(target.id)
        # A custom target that compiled code waits for makes something that the code needs.
        self.generators = {
            target.id
            for target in targets
            if (target.generated if target.artifacts else self._is_linked(target))
        }
        for test in tests:
            paths = paths_in(test, test.command)
            run = [by_artifact[path] for path in paths if path in by_artifact]
            run += [by_word[name] for name in _built_targets(test.command) if name in by_word]
            if not any(target.artifacts or target.dependencies for target in run):
                self.untraced.add(test)
            settings = ("ENVIRONMENT", "ENVIRONMENT_MODIFICATION", "REQUIRED_FILES", "WORKING_DIRECTORY")
            paths |= paths_in(test, [value for name in settings for value in test[name]])
            words = {word for path in paths for word in re.findall(r"[\w.+-]+", script(path))}
            run += [by_artifact[path] for path in paths if path in by_artifact]
            run += [by_word[word] for word in words if word in by_word]
            for target in run:
                self._running[target.id].add(test)
            for path in paths:
                self.naming[path].add(test)

    def tests_of(self, targets: Iterable[str]) -> set[CTest]:
        return {test for target in self._with_dependents(targets) for test in self._running[target]}

    def tests_that_may_load(self, targets: Iterable[str], selected: set[CTest]) -> set[CTest]:
        """Return the tests that may load, start or read what these targets make, without a link to it."""
        made = [self._targets[id] for id in self._with_dependents(targets) if id in self._targets]
        if any(map(self._is_for_run_time, made)):
            return set(self._tests)
        programs = [path for target in made if target.type == "EXECUTABLE" for path in target.artifacts]
        signs = [os.fsencode(f"/{PurePosixPath(path).name}{end}") for path in programs for end in "\0 "]
        signs += _LOADERS if any(target.type == "SHARED_LIBRARY" for target in made) else ()
        found = set(selected)
        for target in self._targets.values() if signs else ():
            tests = self.tests_of([target.id])
            if not tests <= found and any(self._may_hold(path, signs) for path in target.artifacts):
                found |= tests
        return found

    def _is_for_run_time(self, target: Target) -> bool:
        """Return whether a target makes a plugin or a file that no program is built from."""
        is_product = target.type == "SHARED_LIBRARY" or (target.type == "UTILITY" and target.generated)
        return target.type == "MODULE_LIBRARY" or (is_product and not self._is_linked(target))

    def _is_linked(self, target: Target) -> bool:
        return any(self._targets[id].artifacts for id in self._with_dependents([target.id]) - {target.id})

    def _may_hold(self, path: str, signs: Sequence[bytes]) -> bool:
        content = self._read(path, _PROGRAM_BYTES)
        return content is None or any(sign in content for sign in signs)

    def _script(self, path: str) -> str:
        """Return a file's text if it is a script."""
        content = self._read(path, _SCRIPT_BYTES) or b""
        is_script = content.startswith(b"#!") or path.endswith((".sh", ".py", ".cmake"))
        return content.decode(errors="replace") if is_script else ""

    def _with_dependents(self, targets: Iterable[str]) -> set[str]:
        found = set(targets)
        frontier = list(found)
        while frontier:
            new = self._dependents[frontier.pop()] - found
            found |= new
            frontier += new
        return found


def paths_in(test: CTest, arguments: Iterable[str]) -> set[str]:
    """Return all that might be a path: an argument, the value of an option, a word of a shell command."""
    folder = "".join(test["WORKING_DIRECTORY"])
    words = {
        word
        for argument in arguments
        for word in (argument, argument.partition("=")[2], *re.split(r"""[\s=:;,'"&|<>()]+""", argument))
    }
    return {os.path.normpath(PurePosixPath(folder, word)) for word in words if word}


def _built_targets(command: Sequence[str]) -> Sequence[str]:
    """Return the words that may be targets, in `cmake --build . --target NAME` or `make NAME`."""
    is_build = "--build" in command or (
        command and PurePosixPath(command[0]).name in ("make", "gmake", "ninja")
    )
    return [word.removeprefix("--target=") for word in command[1:]] if is_build else ()
