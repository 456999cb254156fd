"""One suite in one tree: its tests, its config, and everything that they use."""

import hashlib
import json
import os
from collections.abc import Sequence
from functools import cached_property

from kernelgate.frameworks.base import framework_for
from kernelgate.frameworks.layout import Role, Use, is_cmake, use_of
from kernelgate.selection import kinds
from kernelgate.selection.graph import Graph, Trail, Users, files_in
from kernelgate.selection.index import FileIndex, name_of
from kernelgate.selection.links import Linker
from kernelgate.selection.run_lines import words
from kernelgate.selection.scope import Scope
from kernelgate.selection.suite_files import IndexedFiles


class SuiteGraph:
    def __init__(self, index: FileIndex, scope: Scope, changed: Sequence[str] = ()) -> None:
        self.index = index
        self.scope = scope
        self.layout = framework_for(scope.suite.type).layout(IndexedFiles(index, scope))
        self.tests = [test for test in self.layout.tests or () if test.path in index.tree.files]
        self.test_paths = files_in(self.tests)
        self.graph = Graph(Linker(index, scope, changed).expand)
        self.graph.reach(self.tests)

    def is_source(self, path: str) -> bool:
        """Return whether a file is a source. If the tests are unknown, any file under the root is."""
        return self.scope.is_source(path) or (self.layout.tests is None and self.scope.is_kept_in_root(path))

    @cached_property
    def known(self) -> set[str]:
        """The files that some test is known to use."""
        return files_in(self.graph.reach(self.tests, lambda user, used: used.role < Role.MENTIONS))

    @cached_property
    def reached(self) -> set[str]:
        """The files that some test or the config may well use."""
        by_tests = self.graph.reach(self.tests, lambda user, used: used.role <= Role.GUESS)
        return files_in(by_tests) | files_in(self.config)

    @cached_property
    def config(self) -> Trail:
        return self.graph.reach(self._config_roots, self._config_reads)

    def _config_reads(self, user: Use, used: Use) -> bool:
        if used.role == Role.MENTIONS and user in self._config_roots:
            # A build script or a list of flags names the very sources that are to be told apart.
            return False
        if used.role == Role.GUESS:
            return self.layout.config_reads_patterns
        # A config that names a test, to skip it for example, does not depend on its content.
        return user.is_file or user.role == Role.MODULE or used.path not in self.test_paths

    @cached_property
    def _config_roots(self) -> list[Use]:
        suite, index = self.scope.suite, self.index
        commands = [suite.configure, suite.build, suite.run, *suite.args]
        commands += [value for variant in suite.variants.values() for value in variant.env.values()]
        paths = [path for word in words(" ".join(filter(None, commands))) for path in index.locate("", word)]
        paths = [path for path in paths if path not in self.test_paths]
        if suite.config:
            paths += filter(self.scope.is_config, index.paths)
        roots = [*self.layout.config, *map(use_of, paths)]
        if self.scope.is_built or suite.run:
            builds = [path for path in index.paths if is_cmake(path) or name_of(path) in kinds.BUILD_FILES]
            roots += [Use(path, Role.DATA) for path in builds if self.scope.in_or_above_root(path)]
        return roots + self._called_by([root for root in roots if root.path.endswith(kinds.SCRIPTS)])

    def _called_by(self, scripts: list[Use]) -> list[Use]:
        """Return the scripts that these scripts run, except the suite's tests and sources."""

        def calls(user: Use, used: Use) -> bool:
            is_script = not used.is_file or used.path.endswith((*kinds.SCRIPTS, ".py"))
            return is_script and user.role != Role.PYTHON and used.role <= Role.MENTIONS

        called = sorted(files_in(self.graph.reach(scripts, calls)))
        return [Use(path, Role.DATA) for path in called if not self.scope.is_own(path)]

    @cached_property
    def libraries(self) -> list[Use]:
        """Code that any test may run without naming it, as by linking against it."""
        code = [path for path in self.index.paths if path.endswith(kinds.CODE) and self._is_library(path)]
        return [*map(use_of, code), *map(use_of, filter(self._may_hide_tests, self.index.links))]

    def _may_hide_tests(self, link: str) -> bool:
        """Return whether a symlink leads to a folder of tests, whose paths git does not list."""
        target = self.index.resolve(link)[0]
        if target is None or not (self.scope.in_root(link) or self.scope.root.startswith(f"{link}/")):
            return False
        return not all(path.endswith(kinds.HEADERS + kinds.KERNELS) for path in self.index.under(target))

    def _is_library(self, path: str) -> bool:
        scope = self.scope
        if path in self.test_paths or not self.is_source(path):
            return False
        if self.layout.tests is None:
            return True
        if not path.endswith(kinds.SOURCES):
            return False
        if scope.in_root(path):
            return scope.is_built and path not in self.reached
        return scope.is_built or path.endswith(kinds.HOST_SOURCES) or path not in self.reached

    @cached_property
    def named_by_rules(self) -> list[Use]:
        """Code that a rule names. The rule also applies when something that it uses changes."""
        paths = self.index.paths if self.scope.rules else ()
        return [use_of(path) for path in paths if path.endswith(kinds.CODE) and self.scope.globs_for(path)]

    @cached_property
    def used(self) -> Trail:
        return self.graph.reach([*self.tests, *self._config_roots, *self.libraries, *self.named_by_rules])

    @cached_property
    def users(self) -> Users:
        return Users(self.graph, self.used)

    def fingerprint(self) -> str:
        """Hash the suite's definition and every file that its results may depend on."""
        tree, scope = self.index.tree, self.scope
        used = files_in(self.used)
        # What a build or an unscanned file reads is not known, so then everything but prose counts.
        is_open = self.layout.is_traced or scope.is_built or any(use.role > Role.GUESS for use in self.used)
        digest = hashlib.sha256(json.dumps(scope.suite.model_dump(mode="json"), sort_keys=True).encode())
        for path, entry in (tree.files | tree.submodules).items():
            if (
                scope.is_own(path)
                or scope.globs_for(path)
                or path in used
                or path in tree.submodules
                or (is_open and not path.endswith(kinds.PROSE))
            ):
                digest.update(os.fsencode(f"{entry.mode} {entry.blob} {path}\0"))
        return digest.hexdigest()
