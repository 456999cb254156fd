"""Tracing changed files through CMake's targets to tests. In doubt, a test is selected."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from kernelgate.syntax.suffixes import CPP_SOURCES
from kernelgate_runner.adapters.base import Reach
from kernelgate_runner.adapters.ctest.file_api import Target
from kernelgate_runner.adapters.ctest.listing import CTest

_LOADABLE = ("MODULE_LIBRARY", "SHARED_LIBRARY")


def trace(
    changed: Mapping[str, str],
    targets: Sequence[Target],
    tests: Sequence[CTest],
    script: Callable[[str], str],
) -> Reach:
    """Trace `changed`, a map of absolute paths to the repository's. `script` reads a file if it is one."""
    graph = _Graph(targets, tests, script)
    selected, unreached = set(graph.untraced), []
    for path, name in changed.items():
        known = graph.naming[path] | graph.tests_of(graph.owners[path])
        if not known:
            unreached.append(name)
        selected |= known | graph.tests_that_may_load(graph.owners[path])
    if inputs := [path for path in changed if not (path.endswith(CPP_SOURCES) and graph.owners[path])]:
        # A header or a data file may feed a generated source, or be read from a folder that a test is given.
        selected |= graph.tests_of(target.id for target in targets if target.generated)
        for folder in {str(folder) for path in inputs for folder in PurePosixPath(path).parents[:-1]}:
            selected |= graph.naming[folder]
    while users := _fixture_users(selected, tests) - selected:
        selected |= users
    return Reach(frozenset(test.id for test in selected), tuple(unreached))


def _fixture_users(selected: set[CTest], tests: Sequence[CTest]) -> set[CTest]:
    fixtures = {name for test in selected for name in test["FIXTURES_SETUP"]}
    return {test for test in tests if fixtures.intersection(test["FIXTURES_REQUIRED"])}


class _Graph:
    def __init__(
        self, targets: Sequence[Target], tests: Sequence[CTest], script: Callable[[str], str]
    ) -> None:
        self._tests = tests
        self.owners: dict[str, set[str]] = defaultdict(set)
        self.naming: dict[str, set[CTest]] = defaultdict(set)
        self.untraced: set[CTest] = set()
        self._dependents: dict[str, set[str]] = defaultdict(set)
        self._running: dict[str, set[CTest]] = defaultdict(set)
        self._loadable = {target.id for target in targets if target.type in _LOADABLE}
        by_artifact = {path: target for target in targets for path in target.artifacts}
        by_word = {PurePosixPath(path).name: target for path, target in by_artifact.items()}
        by_word |= {target.name: target for target in targets}
        for target in targets:
            for source in target.sources:
                self.owners[source].add(target.id)
            for dependency in target.dependencies:
                self._dependents[dependency].add(target.id)
        for test in tests:
            paths = _paths(test, test.command)
            run = [by_artifact[path] for path in paths if path in by_artifact]
            run += [by_word[name] for name in _built_targets(test.command) if name in by_word]
            if not any(target.artifacts or target.dependencies for target in run):
                self.untraced.add(test)
            settings = ("ENVIRONMENT", "ENVIRONMENT_MODIFICATION", "REQUIRED_FILES", "WORKING_DIRECTORY")
            paths |= _paths(test, [value for name in settings for value in test[name]])
            words = {word for path in paths for word in re.findall(r"[\w.+-]+", script(path))}
            run += [by_artifact[path] for path in paths if path in by_artifact]
            run += [by_word[word] for word in words if word in by_word]
            for target in run:
                self._running[target.id].add(test)
            for path in paths:
                self.naming[path].add(test)

    def tests_of(self, targets: Iterable[str]) -> set[CTest]:
        return {test for target in self._with_dependents(targets) for test in self._running[target]}

    def tests_that_may_load(self, targets: Iterable[str]) -> set[CTest]:
        """Return all tests if the targets reach a plugin: a library that nothing links to."""
        libraries = self._with_dependents(targets) & self._loadable
        return set(self._tests) if any(not self._dependents[library] for library in libraries) else set()

    def _with_dependents(self, targets: Iterable[str]) -> set[str]:
        found = set(targets)
        frontier = list(found)
        while frontier:
            new = self._dependents[frontier.pop()] - found
            found |= new
            frontier += new
        return found


def _paths(test: CTest, arguments: Iterable[str]) -> set[str]:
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
