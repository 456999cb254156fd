"""Compare one cell's tests at the merge base and at the head."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from kernelgate.config.models import Suite
from kernelgate.disabled.markers.conditions import Evidence, holds, is_guard
from kernelgate.disabled.markers.forms import form_of
from kernelgate.disabled.markers.index import MarkerIndex
from kernelgate.engine.plan.model import Plan
from kernelgate.engine.verdict.cells import BaseTest, CellRuns, HeadTest
from kernelgate.engine.verdict.model import Blame, ChangedTest, ChangeKind
from kernelgate.frameworks.base import framework_for
from kernelgate.frameworks.definitions import DefinitionIndex, EditedDefinition, Language
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.model.results import Status


class Context(NamedTuple):
    """What all cells of a commit share."""

    plan: Plan
    definitions: DefinitionIndex
    moves: Mapping[str, str | None]
    """Where each changed file of the merge base is now; None if it was deleted."""
    running: set[str]
    """The ids of the tests that ran at the head, on any device."""
    finished: bool


class MissingTest(NamedTuple):
    """A test that only the merge base lists."""

    comparison: "Comparison"
    test: BaseTest
    path: str | None
    """Where its file is now."""
    definitions: list[EditedDefinition]
    deleted: bool


class Comparison:
    def __init__(self, runs: CellRuns, suite: Suite, context: Context) -> None:
        self.runs, self.framework, self._context = runs, framework_for(suite.type), context
        plan = context.plan
        affected = plan.affected.suites.get(runs.cell.suite)
        self._config_changed = affected is None or affected.config_changed
        self._features = {feature for run in runs.runs if run.device for feature in run.device.features}
        deleted = (PurePosixPath(old) for old, new in plan.files if old and not new)
        data = (file for file in deleted if file.is_relative_to(suite.root) and file.suffix != ".py")
        self._deleted_data = {name for file in data for name in (file.name, file.stem)}
        self._own_guards = set(plan.own_guards)
        self._ran_files = {test.listed.path for test in runs.base.values() if test.ran}
        tests = [test.listed for side in (runs.head, runs.base) for test in side.values()]
        changes = [(changed.change, changed.marker) for changed in plan.marker_changes]
        # Switching off a folder is how tests get lost, and a marker on one check leaves its test running.
        narrow = (Scope.TEST, Scope.FILE)
        added = [m for how, m in changes if how == "added" and m.scope in narrow]
        self._added = MarkerIndex([*added, *plan.own_guards], tests, suite.type)
        folders = (m for how, m in changes if how == "added" and m.scope is Scope.FOLDER and not is_guard(m))
        self._folders_off = MarkerIndex(folders if runs.spec.list_only else (), tests, suite.type)
        self._restated = MarkerIndex((m for m in plan.restated if m.scope in narrow), tests, suite.type)
        self.removed = MarkerIndex((m for how, m in changes if how == "removed"), tests, suite.type)

    def missing(self) -> Iterator[MissingTest]:
        listed_files = {test.listed.path for test in self.runs.head.values()}
        for test_id, test in self.runs.base.items():
            if test_id in self.runs.head:
                continue
            listed = test.listed
            path = self._context.moves.get(listed.path or "", listed.path)
            now_imports = self.framework.is_whole_file(listed) and path in listed_files
            if now_imports or self._fails_to_import(path):
                continue
            found = self._context.definitions.find(listed, self.framework.references(listed))
            # What a reader of the language says outweighs a name that left some script.
            found = [each for each in found if each.language is not Language.OTHER] or found
            case = self.framework.parse_id(test_id).case
            deleted = any(each.removes(case) for each in found) if found else bool(listed.path and not path)
            # A parameter case may stand for a data file that the test finds by a glob.
            deleted = deleted or case.removesuffix("]").rpartition("/")[2] in self._deleted_data
            yield MissingTest(self, test, path, found, deleted)

    def _fails_to_import(self, path: str | None) -> bool:
        """Return whether a file's failure to import keeps the check from passing. Its tests are not lost."""
        file = self.runs.head.get(path or "")
        if file is None or not self.framework.is_whole_file(file.listed):
            return False
        if self.runs.spec.list_only:
            return file.listed.off is None
        return file.outcome.blocks or file.outcome.blame is Blame.ENVIRONMENT

    def new_tests(self) -> Iterator[HeadTest]:
        is_new = self.runs.planned and self.runs.spec.base_suite is None
        for test_id, test in self.runs.head.items():
            if (test.compared or is_new) and test_id not in self.runs.base:
                yield test

    def compare(self, old: BaseTest, new: HeadTest) -> ChangedTest | None:
        """Return how a test that is on both sides changed, if it did."""
        result = new.outcome.result
        # A test that passes under a lenient xfail can no longer fail.
        cannot_fail = new.listed.off is Status.EXPECTED_FAILURE and result.status is Status.PASSED
        if old.ran and (result.status.is_off or (cannot_fail and old.listed.off is None)):
            reason = new.listed.reason if cannot_fail else result.message or new.listed.reason
            if markers := self._holding(self._added.on(new.listed), new.listed.reason or reason):
                return self._switched_off(old, result.id, markers, result.message)
            if old.unproven and new.listed.off is None:
                return None
            status = "marked xfail" if cannot_fail else result.status.replace("_", " ")
            return self.changed(old, result.id, ChangeKind.LOST, f"{status}: {reason}" if reason else status)
        if not old.ran and new.ran and not cannot_fail:
            unmarked = self.removed.on(old.listed) or self.removed.on(new.listed)
            return self.changed(old, result.id, ChangeKind.REENABLED if unmarked else ChangeKind.RESTORED)
        if not (old.ran or new.ran) and self._folders_off.on(new.listed):
            return self.lost(old, "its folder is switched off")
        if old.listed.id != result.id:
            return self.changed(old, result.id, ChangeKind.RENAMED, old.listed.id)
        return None

    def unlisted_by_marker(self, gone: MissingTest) -> ChangedTest | None:
        """Return the change to a missing test, if a new marker keeps it out of the listing."""
        listed = gone.test.listed.model_copy(update={"path": gone.path})
        markers = [
            marker
            for marker in self._added.on(listed)
            # Changed config may have stopped the collection, whatever mark the test got at the same time.
            if form_of(marker).may_hide_tests and not (self._config_changed and marker in self._own_guards)
        ]
        file = self.runs.head.get(gone.path or "")
        markers = self._holding(markers, file.listed.reason if file else "")
        return self._switched_off(gone.test, listed.id, markers, markers[0].reason) if markers else None

    def _holding(self, markers: list[Marker], reason: str) -> list[Marker]:
        evidence = Evidence(reason, self._features)
        return [marker for marker in markers if holds(marker, evidence)]

    def _switched_off(self, old: BaseTest, test_id: str, markers: list[Marker], detail: str) -> ChangedTest:
        """Call a marked test disabled, or lost if only guards mark it and no device passes them."""
        nowhere = self._context.finished and test_id not in self._context.running
        # With no device, nothing shows whether one would pass the guards.
        if old.ran and nowhere and all(map(is_guard, markers)) and not self.runs.spec.list_only:
            why = detail or markers[0].condition
            return self.changed(old, test_id, ChangeKind.LOST, f"now runs on no device: {why}")
        return self.changed(old, test_id, ChangeKind.DISABLED, detail)

    def is_disabled_by_diff(self, test: HeadTest) -> bool:
        """Return whether the diff marks a test as off. A guard on a new test only waits for a device."""
        old = self.runs.base.get(test.listed.id)
        was_on = (old and old.ran) or (
            self.framework.is_whole_file(test.listed) and test.listed.path in self._ran_files
        )
        added = [m for m in self._added.on(test.listed) if was_on or m.kind is not Kind.GUARD]
        restated = self._restated.on(test.listed)
        reason = test.listed.reason or test.outcome.result.message
        return bool(added or restated if old else self._holding(added + restated, reason))

    def lost(self, old: BaseTest, detail: str) -> ChangedTest | None:
        """Return the loss of a test that ran. With no device, one that was off may have run on a real one."""
        if not (old.ran or self.runs.spec.list_only):
            return None
        doubt = "" if old.ran else "; it was off here, but a device may have run it"
        return self.changed(old, old.listed.id, ChangeKind.LOST, detail + doubt)

    def changed(self, old: BaseTest, test_id: str, kind: ChangeKind, detail: str = "") -> ChangedTest:
        return ChangedTest(self.runs.cell, test_id, kind, detail, old.failed)
