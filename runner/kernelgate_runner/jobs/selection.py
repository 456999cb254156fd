"""Which of a suite's tests a job takes, and in what order."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from kernelgate.config.models import Suite
from kernelgate.frameworks.base import framework_for
from kernelgate.globs import id_matches
from kernelgate.model.jobs import Selection, TestSpec
from kernelgate.model.results import ListedTest
from kernelgate_runner.adapters.base import Adapter, SuiteError


@dataclass(frozen=True)
class Choice:
    """A selection with its traces resolved by the build system. It applies to head and merge base alike."""

    spec: TestSpec
    files: Sequence[str] | None = None
    """The files that have to be listed; None for all."""
    everything: bool = True
    listing: Sequence[ListedTest] = ()
    """The tests listed at the head."""
    reached: frozenset[str] = frozenset()
    unreached: tuple[str, ...] = ()
    narrower: "Choice | None" = None
    """The choice that this one widens. Only its tests are shared out among jobs."""
    spared: frozenset[str] = frozenset()
    """The tests of the head that a record leaves out."""

    @property
    def is_whole(self) -> bool:
        return self.everything and not self.spared

    def selected(self, listing: Iterable[ListedTest]) -> list[ListedTest]:
        return [test for test in self.matching(listing, self.spec.selection) if test.id not in self.spared]

    def matching(self, listing: Iterable[ListedTest], selection: Selection) -> list[ListedTest]:
        paths, at_head = set(selection.paths), {test.id for test in self.listing}
        return [
            test
            for test in listing
            if self.everything
            or test.path in paths
            or test.id in self.reached
            or (selection.globs and self.may_match(test, selection.globs))
            # The head's build cannot trace a file to a test that it no longer has.
            or (selection.traces and test.id not in at_head)
        ]

    def taken(self, listing: Collection[ListedTest], suite: Suite) -> list[ListedTest]:
        """Return the selected tests that pass the variant's filter and fall to this job."""
        filters = [
            globs for globs in (suite.variants[self.spec.cell.variant].tests, self.spec.only_globs) if globs
        ]
        mine = self.spec.model_copy(update={"only_globs": ()}).share()
        shared_out = {test.id for test in (self.narrower or self).selected(listing)}
        return [
            t
            for t in self.selected(listing)
            if (mine(t.id) or t.id not in shared_out) and all(self.may_match(t, globs) for globs in filters)
        ]

    def may_match(self, test: ListedTest, globs: Sequence[str]) -> bool:
        """Return whether a test matches a glob. A file that fails to import matches every glob."""
        suite = self.spec.suite
        unread = suite is not None and test.off is None and framework_for(suite.type).is_whole_file(test)
        return unread or id_matches(test.id, globs)

    def unmatched(self, listing: Sequence[ListedTest]) -> list[str]:
        """Return the selected paths and globs that match none of these tests."""
        if self.spec.narrowed:
            return []
        selection, paths = self.spec.selection, {test.path for test in listing}
        return [path for path in selection.paths if path not in paths] + [
            glob for glob in selection.globs if not any(id_matches(test.id, [glob]) for test in listing)
        ]

    def in_no_variant(self, suite: Suite) -> list[str]:
        if not all(variant.tests for variant in suite.variants.values()):
            return []
        globs = [glob for variant in suite.variants.values() for glob in variant.tests]
        return [test.id for test in self.selected(self.listing) if not id_matches(test.id, globs)]


def may_part_tests(spec: TestSpec) -> bool:
    """Return whether a test of this job may not be followed by those that follow it under the plain tool."""
    in_workers = spec.suite is not None and (spec.suite.workers or 1) > 1
    return in_workers or spec.shard or not spec.selection.everything or bool(spec.narrowings)


async def choose(spec: TestSpec, adapter: Adapter) -> Choice:
    files = _files_to_list(spec, adapter)
    choice = Choice(spec, files, spec.selection.everything, await adapter.list_tests(files))
    if spec.selection.traces and not choice.everything:
        choice = await traced(choice, spec.selection, adapter)
    globs = adapter.workspace.variant.tests
    if globs and not any(choice.may_match(test, globs) for test in choice.listing):
        whole = choice.listing if files is None else await adapter.list_tests()
        if not any(id_matches(test.id, globs) for test in whole):
            raise SuiteError(
                f"the `tests` filter of variant {spec.cell.variant} ({', '.join(globs)}) matches no test; "
                "correct it in the config"
            )
    return choice


async def widened(choice: Choice, adapter: Adapter) -> Choice:
    listing = choice.listing if choice.files is None else await adapter.list_tests()
    return replace(choice, files=None, everything=True, listing=listing, spared=frozenset())


def _files_to_list(spec: TestSpec, adapter: Adapter) -> Sequence[str] | None:
    selection = spec.selection
    if files := framework_for(adapter.workspace.suite.type).files_matching(spec.only_globs):
        return files
    return None if selection.everything or selection.globs or selection.traces else selection.paths


async def traced(choice: Choice, selection: Selection, adapter: Adapter) -> Choice:
    users = {changed: {changed, *includers} for changed, includers in selection.traces.items()}
    reach = await adapter.reach(sorted(set().union(*users.values())))
    if reach is None:
        return replace(choice, everything=True)
    unknown = set(reach.unreached)
    unreached = tuple(changed for changed, files in users.items() if files <= unknown)
    return replace(choice, everything=bool(unreached), reached=reach.tests, unreached=unreached)
