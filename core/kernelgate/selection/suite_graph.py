"""One suite in one tree: its tests, its config, and everything that they use."""

import hashlib
import json
import os
from collections.abc import Sequence
from functools import cached_property

from kernelgate.frameworks.base import framework_for
from kernelgate.frameworks.entry_points import PACKAGING
from kernelgate.frameworks.layout import CYTHON, Role, Use, is_cmake, use_of
from kernelgate.globs import path_matcher
from kernelgate.selection import kinds
from kernelgate.selection.dependencies import dependency_files
from kernelgate.selection.graph import Graph, Trail, Users, files_in
from kernelgate.selection.index import FileIndex, name_of
from kernelgate.selection.links import Linker
from kernelgate.selection.run_lines import words
from kernelgate.selection.scan_build import BuildFile, build_words
from kernelgate.selection.scan_python import modules_run_by
from kernelgate.selection.scope import Scope
from kernelgate.selection.suite_files import IndexedFiles
from kernelgate.syntax import suffixes

_RUNNABLE = kinds.CODE + kinds.SCRIPTS


class SuiteGraph:
    def __init__(self, index: FileIndex, scope: Scope, changed: Sequence[str] = ()) -> None:
        self.index = index
        self.scope = scope
        self.layout = framework_for(scope.suite.type).layout(IndexedFiles(index, scope))
        self.tests = [test for test in self.layout.tests or () if test.path in index.tree.files]
        self.test_paths = files_in(self.tests)
        self._linker = Linker(index, scope, changed)
        self.graph = Graph(self._linker.expand)
        self.graph.reach(self.tests)  # First, since their RUN lines add to the include path.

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
            # What a build script names is a build input. A list of requirements may include another.
            return user.path in self.dependencies and user.path.endswith((".txt", ".in"))
        if used.role == Role.GUESS:
            return self.layout.config_reads_patterns
        # A config that names a test, to skip it for example, does not depend on its content.
        return user.is_file or user.role == Role.MODULE or used.path not in self.test_paths

    @cached_property
    def dependencies(self) -> set[str]:
        """The suite's lock files and dependency manifests, and the inputs of its `setup`."""
        setup = self.scope.suite.setup
        inputs = filter(path_matcher(setup.inputs), self.index.paths) if setup else ()
        return {*dependency_files(self.index, self.scope, self.known), *inputs}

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
        roots += [Use(path, Role.DATA) for path in sorted(self.dependencies)]
        settings = [*suite.args, *(value for each in suite.variants.values() for value in each.env.values())]
        roots += self._linker.folders("", [word for word in words(" ".join(settings)) if word != suite.root])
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
    def build_inputs(self) -> Trail:
        """All that the suite's commands may read, except tests and the files that a rule accounts for."""
        return self.graph.reach(self._build_roots, self._build_reads)

    @cached_property
    def untraced_inputs(self) -> Trail:
        """The build inputs whose way to the tests the build system does not report."""
        if not self.layout.is_traced:
            return self.build_inputs
        return self.graph.reach(
            self._build_roots, lambda user, used: used.role != Role.TARGETS and self._build_reads(user, used)
        )

    def _build_reads(self, user: Use, used: Use) -> bool:
        if user.path.endswith(CYTHON) and used.path.endswith(".py"):
            return False  # An extension imports Python code when it runs, not when it is built.
        if user.role == Role.ANY_INCLUDE and used.path.endswith(kinds.HOST_SOURCES):
            return False  # The build names each of these that it compiles.
        return not used.is_file or not (used.path in self.test_paths or self.scope.globs_for(used.path))

    @cached_property
    def _build_roots(self) -> list[Use]:
        suite = self.scope.suite
        text = " ".join(filter(None, [suite.configure, suite.build, suite.run]))
        if not text:
            return []
        files = [use.path for use in self._config_roots if use.is_file]
        builds = [path for path in files if kinds.is_build_file(path) or name_of(path) in PACKAGING]
        commands = BuildFile(build_words(text), modules=frozenset(modules_run_by(text)))
        roles = [Role.BUILD] if self.layout.is_traced else [Role.BUILD, Role.TARGETS]
        named = [
            use for role in roles for use in self._linker.build.uses(Use("", role), commands) if use.path
        ]
        roots = [*(Use(path, Role.BUILD) for path in builds), *named]
        return [use for use in roots if self._build_reads(use, use)]

    @cached_property
    def compiled(self) -> Trail:
        """All that CMake may compile or give to a test, from any folder, with what that uses."""
        code = [use_of(path) for path in self.index.paths if path.endswith(suffixes.C_FAMILY)]
        inputs = [use for use in self.build_inputs if use.is_file and use.role != Role.BUILD]
        return self.graph.reach([*self.used, *code, *inputs])

    @cached_property
    def libraries(self) -> list[Use]:
        """Code that any test may run without naming it, as by linking against it."""
        code = [path for path in self.index.paths if path.endswith(_RUNNABLE) and self._is_library(path)]
        return [*map(use_of, code), *map(use_of, filter(self._may_hide_tests, self.index.links))]

    def _may_hide_tests(self, link: str) -> bool:
        """Return whether a symlink leads to a folder of tests, whose paths git does not list."""
        target = self.index.resolve(link)[0]
        if target is None or not (self.scope.in_root(link) or self.scope.root.startswith(f"{link}/")):
            return False
        return not all(
            path.endswith(suffixes.HEADERS + suffixes.KERNELS) for path in self.index.under(target)
        )

    def _is_library(self, path: str) -> bool:
        scope = self.scope
        if path in self.test_paths or not self.is_source(path):
            return False
        if self.layout.tests is None:
            return True
        if not path.endswith(suffixes.SOURCES):
            return False
        if path.endswith(CYTHON):
            return path not in self.reached
        if scope.in_root(path):
            is_kernel = path.endswith(suffixes.KERNELS) and path not in self.index.deleted
            return (scope.is_built or is_kernel) and path not in self.reached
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
        used = files_in(self.compiled if self.layout.is_traced else self.used) | files_in(self.build_inputs)
        # What a build or an unscanned file reads is not known, so then everything but prose counts.
        is_open = scope.is_built or scope.suite.run or any(use.role > Role.GUESS for use in self.used)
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
