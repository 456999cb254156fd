"""Decide which tests of one suite a change affects."""

from collections.abc import Callable, Iterator
from functools import cached_property

from kernelgate.config.models import Suite
from kernelgate.frameworks.layout import Role, Use, use_of
from kernelgate.frameworks.lit import LOCAL_CONFIG
from kernelgate.git.trees import Change
from kernelgate.model.jobs import Selection
from kernelgate.selection import kinds
from kernelgate.selection.graph import Trail, Users, files_in, steps
from kernelgate.selection.index import FileIndex, folder_of, is_under, name_of
from kernelgate.selection.model import AffectedSuite, AffectedTest
from kernelgate.selection.scope import Scope
from kernelgate.selection.suite_graph import SuiteGraph
from kernelgate.syntax import suffixes

_CHAIN_STEPS = 6


class Impact:
    def __init__(
        self, change: Change, index: FileIndex, base_index: Callable[[], FileIndex], suite: Suite
    ) -> None:
        self.change = change
        self.scope = Scope(suite)
        self.head = SuiteGraph(index, self.scope, change.paths)
        self._base_index = base_index

    def decide(self, base_suite: Suite | None) -> AffectedSuite | None:
        """Return the tests to run and why, or None if the change cannot affect the suite."""
        if base_suite != self.scope.suite:
            why = "the suite's definition changed" if base_suite else "the suite is new"
            return self._whole(why, config_changed=True)
        if reason := next(self._config_reasons(), None):
            return self._whole(reason, config_changed=True)
        if reason := next(self._unknown_user_reasons(), None):
            return self._whole(reason, config_changed=bool(self._local_configs))
        tests = [
            AffectedTest(id=test.path, path=test.path, reason=self._why(test))
            for test in self.head.tests
            if test in self._users
        ]
        paths = sorted({test.id for test in tests} | self._former_tests())
        globs = self._globs()
        traces = self._traces() if self.head.layout.is_traced else {}
        if not (paths or globs or traces):
            return None
        return AffectedSuite(
            selection=Selection(paths=tuple(paths), globs=tuple(globs), traces=traces),
            tests=(*tests, *(AffectedTest(id=glob, path=None, reason=why) for glob, why in globs.items())),
            whole_reason=f"CMake decides which tests use {_first_few(list(traces))}" if traces else None,
            config_changed=bool(self._local_configs),
            fingerprint=self.head.fingerprint(),
        )

    def may_reach(self, kernel: str) -> bool:
        head, scope = self.head, self.scope
        if kernel in head.reached or scope.globs_for(kernel):
            return True
        # The scan cannot tell which tests a build puts a kernel into.
        if head.layout.tests is None:
            return head.layout.is_traced or Use(kernel, Role.C) in head.used
        return scope.is_built and not scope.in_root(kernel) and Use(kernel, Role.C) in head.used

    @cached_property
    def _base(self) -> SuiteGraph:
        """The suite at the merge base, which is built only when the change removes something."""
        return SuiteGraph(self._base_index(), self.scope)

    @cached_property
    def _users(self) -> Trail:
        """Everything in the suite that uses a changed file."""
        users = self.head.users.of(path for path in self.change.paths if path not in self._narrowed)
        for test in self.head.tests if self._narrowed else ():
            for used in self.head.graph.edges[test]:
                if used.path in self._narrowed:
                    users.setdefault(used, None)
                    users.setdefault(test, used)
        return users

    @cached_property
    def _narrowed(self) -> set[str]:
        """The changed library code that a rule covers. Its tests are the rule's, and those that name it."""
        scope = self.scope
        return {
            path
            for path in self.change.paths
            if path.endswith((".py", *suffixes.COMPILED)) and scope.globs_for(path)
            if not (scope.root and scope.in_root(path)) and path not in self.head.test_paths
            if not scope.is_config(path) and self.head.config.get(use_of(path), path) is not None
        }

    @cached_property
    def _local_configs(self) -> list[str]:
        """The lit.local.cfg files that changed, or that use something that did."""
        own = [
            path for path in self.change.paths if name_of(path) == LOCAL_CONFIG and self.scope.in_root(path)
        ]
        return own + [use.path for use in self._users if name_of(use.path) == LOCAL_CONFIG]

    def _whole(self, reason: str, *, config_changed: bool) -> AffectedSuite:
        return AffectedSuite(
            selection=Selection(everything=True),
            whole_reason=reason,
            config_changed=config_changed,
            fingerprint=self.head.fingerprint(),
        )

    def _config_reasons(self) -> Iterator[str]:
        changed = set(self.change.paths) - self._narrowed
        for use in self.head.config:
            if use.is_file and use.path in changed:
                what = "dependencies" if use.path in self.head.dependencies else "test config"
                what = "test config" if use in self.head.layout.config else what
                yield f"{what} changed: {_chain(steps(self.head.config, use)[::-1])}"
        for use in self.head.untraced_inputs:
            if use.role == Role.BUILD and use.path in changed:
                yield f"test config changed: {_chain(steps(self.head.untraced_inputs, use)[::-1])}"

    def _unknown_user_reasons(self) -> Iterator[str]:
        head, scope = self.head, self.scope
        submodules = self.change.head.submodules.keys() | self.change.base.submodules.keys()
        for path in self.change.paths:
            if scope.globs_for(path):
                continue
            if path in submodules:
                yield f"the submodule {path} changed, and its files cannot be scanned"
            elif head.is_source(path) and not head.layout.is_traced and not self._has_known_users(path):
                lack = "no rule covers it" if head.layout.tests is None else "no test is known to use it"
                yield f"{path} changed, and {lack}"
        if not head.layout.is_traced:
            yield from self._library_reasons()
        yield from self._build_reasons()

    def _build_reasons(self) -> Iterator[str]:
        """Yield a reason for each changed file that the suite's commands may put into any test."""
        inputs, scope = self.head.untraced_inputs, self.scope
        changed = {path for path in self.change.paths if not scope.globs_for(path)}
        for use in inputs:
            if use.is_file and use.path in changed:
                yield f"an input of the suite's commands changed: {_chain(steps(inputs, use)[::-1])}"
        for path in sorted(changed) if scope.is_built or scope.suite.run else ():
            if path.endswith(kinds.UNSCANNED_CODE):
                yield f"{path} changed, and the suite's commands may compile it"

    def _library_reasons(self) -> Iterator[str]:
        scope = self.scope
        unruled = self.head.users.of(path for path in self.change.paths if not scope.globs_for(path))
        for library in self.head.libraries:
            # A rule says which tests a file affects, but not what other library code that includes it does.
            users = unruled if scope.in_root(library.path) else self._users
            if library in users and not scope.globs_for(library.path):
                chain = steps(users, library)
                yield f"{_chain(chain)} changed, and any test may use {library.path if chain[1:] else 'it'}"

    def _has_known_users(self, path: str) -> bool:
        if self.head.layout.tests is None:
            return False
        if path in self.head.known or self.scope.is_exempt(path):
            return True
        return path in self.head.index.deleted and path in self._base.known

    def _former_tests(self) -> set[str]:
        """Return the tests that only the merge base may have, since one selection lists both sides."""
        deleted = {path for path in self.head.index.deleted if self.scope.in_root(path)}
        folders = {folder_of(path) for path in self._local_configs}
        touched = {path for path in self.change.paths if self.scope.in_root(path)} - self.head.test_paths
        # Where lit's suffixes are computed, a file stops being a test with its last RUN line.
        if not (deleted or folders or (touched and self.head.layout.tests_by_content)):
            return set()
        return {
            path
            for path in self._base.test_paths
            if path in touched or any(is_under(path, folder) for folder in folders)
        }

    def _globs(self) -> dict[str, str]:
        """Return the globs of the rules that apply, each with its reason."""
        causes = {path: path for path in self.change.paths}
        for use in self.head.named_by_rules:
            if use in self._users:
                causes[use.path] = _chain(steps(self._users, use))
        globs: dict[str, str] = {}
        for path, cause in causes.items():
            for glob in self.scope.globs_for(path):
                globs.setdefault(glob, f"a rule for {cause}")
        return globs

    def _traces(self) -> dict[str, tuple[str, ...]]:
        """Map each changed file that CMake may compile, from any folder, to the files that include it."""
        head, scope = self.head, self.scope
        users, inputs = Users(head.graph, head.compiled), files_in(head.build_inputs)
        traces = {}
        for path in self.change.paths:
            if path in self._narrowed and not scope.in_root(path):
                continue
            includers = files_in(users.of([path], guesses=False)) - {path}
            guessed = files_in(users.of([path])) - includers - {path}
            if scope.globs_for(path):
                wanted = any(file.endswith(suffixes.COMPILED) for file in (path, *includers))
            else:
                wanted = any(file in inputs or head.is_source(file) for file in (path, *includers, *guessed))
            if wanted and (includers or path.endswith(suffixes.COMPILED)):
                traces[path] = tuple(sorted(includers | guessed))
                # A kernel that nothing names is loaded in an unknown way, whoever else uses its header.
                for kernel in sorted(includers - traces.keys()):
                    if kernel.endswith(suffixes.KERNELS) and self._is_orphan(kernel, users):
                        traces[kernel] = ()
            elif wanted:
                # Listed apart, so that a guess does not pass for the file's only user.
                traces |= dict.fromkeys([*sorted(guessed - traces.keys()), path], ())
        return traces

    def _is_orphan(self, path: str, users: Users) -> bool:
        """Return whether a source has no user and no rule."""
        is_unused = files_in(users.of([path])) == {path}
        return is_unused and self.head.is_source(path) and not self.scope.globs_for(path)

    def _why(self, test: Use) -> str:
        chain = steps(self._users, test)
        if len(chain) > 1:
            return _chain(chain)
        return f"{test.path} changed" if test.path in self.change.base.files else f"{test.path} is new"


def _chain(paths: list[str]) -> str:
    first, *rest = paths
    rest = [path.removeprefix(f"{folder_of(first)}/") for path in rest]
    if len(rest) > _CHAIN_STEPS:
        rest[2:-2] = ["..."]
    return " -> ".join([first, *rest])


def _first_few(paths: list[str]) -> str:
    return ", ".join(paths[:3]) + (f" and {len(paths) - 3} more" if len(paths) > 3 else "")
