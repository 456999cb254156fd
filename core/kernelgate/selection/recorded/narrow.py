"""Narrow a suite's static selection with the records of its cells."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from kernelgate.config.models import Suite
from kernelgate.errors import GitError
from kernelgate.git.trees import Change, FileChange, Tree
from kernelgate.model.jobs import Cell, Narrowing, Selection
from kernelgate.model.record_keys import file_keys, suite_key
from kernelgate.model.recording import FORMAT, SHARES_STATE, Recording, Unit, UnitKind, members, unpack
from kernelgate.model.results import Status
from kernelgate.selection.graph import files_in
from kernelgate.selection.impact import Impact
from kernelgate.selection.index import FileIndex
from kernelgate.selection.model import AffectedSuite, AffectedTest, Narrowed
from kernelgate.selection.recorded.evidence import weigh
from kernelgate.selection.scope import Scope
from kernelgate.selection.suite_graph import SuiteGraph

_NOTHING = AffectedSuite(selection=Selection(), fingerprint="")
_MOST_GLOBS = 100
_OFF = {status.value for status in Status if status.is_off}


@dataclass(frozen=True)
class _PartOf(Change):
    """A change with only some of its paths."""

    chosen: Collection[str]

    @cached_property
    def files(self) -> tuple[FileChange, ...]:
        before, after = self.base.files, self.head.files
        return tuple(
            FileChange(p if p in before else None, p if p in after or p not in before else None)
            for p in self.chosen
        )


class _Answer(NamedTuple):
    """What one record makes of a change."""

    recording: Recording
    fallback: AffectedSuite
    """The static selection for the files that the record cannot vouch for."""
    unvouched: dict[str, str]
    picks: dict[int, str]
    """Reasons, by the tests' indexes."""
    due: Collection[int]
    """The picks that run even if static selection sees no cause. It bounds the others."""


def narrow(
    change: Change, suite: Suite, static: AffectedSuite | None, records: Sequence[Recording]
) -> AffectedSuite | None:
    """Return the suite's selection, with what each of its records leaves of it."""
    fitting = [record for record in records if record.format == FORMAT and record.suite == suite_key(suite)]
    answers = [answer for record in fitting if (answer := _ask(record, change, suite, static))]
    if not answers:
        why = "its record is of another definition of the suite"
        why = "the commit of its record is missing" if fitting else why
        return static and static.model_copy(update={"static_reason": why})
    found = static or _NOTHING
    for answer in answers:
        found = _widened(found, answer, change)
    if found == _NOTHING:
        return None
    if all(answer.fallback.selection.everything for answer in answers):
        cause = answers[0].fallback.whole_reason or ""
        unvouched = [f"{path}: {why}" for path, why in answers[0].unvouched.items() if why and path in cause]
        why = f"its record cannot vouch for {next(iter(unvouched), 'the changed files')}"
        return found.model_copy(update={"static_reason": why})
    return found.model_copy(
        update={"narrowed": tuple(_narrowed(answer, found.selection) for answer in answers)}
    )


def _ask(recording: Recording, change: Change, suite: Suite, static: AffectedSuite | None) -> _Answer | None:
    head, scope = change.head, Scope(suite)
    is_base = recording.commit == change.base.revision
    since = change if is_base else Change(Tree(head.repository, recording.commit), head)
    index = cache(lambda: FileIndex(head, deleted=(path for path in since.paths if path not in head.files)))
    build_inputs = cache(lambda: files_in(SuiteGraph(index(), scope).build_inputs))
    try:
        evidence = weigh(since, recording, lambda path: scope.is_built and path in build_inputs())
        # A rule stands for a use that nothing can see, so it holds whenever code changed.
        ruled = [path for path, hits in evidence.hits.items() if hits and path not in evidence.unvouched]
        fallback = _NOTHING
        if evidence.unvouched:
            part = _PartOf(since.base, head, evidence.unvouched)
            fallback = (
                Impact(part, index(), cache(lambda: FileIndex(since.base)), suite).decide(suite) or _NOTHING
            )
    except GitError:
        return None
    rules = [
        AffectedTest(id=g, path=None, reason=f"a rule for {p}") for p in ruled for g in scope.globs_for(p)
    ]
    selection = fallback.selection.model_copy(
        update={"globs": (*fallback.selection.globs, *(r.id for r in rules))}
    )
    fallback = fallback.model_copy(update={"selection": selection, "tests": (*fallback.tests, *rules)})
    for path in evidence.unvouched:
        if Unit(UnitKind.FILE, path) in recording.outside and _is_unknown(path, since, index(), suite):
            whole = {"selection": Selection(everything=True), "whole_reason": f"{path} is read on import"}
            fallback = fallback.model_copy(update=whole)

    picks: dict[int, str] = {}
    seen = due = 0
    own, sharing = set(change.paths), recording.tests_of(SHARES_STATE)
    for path in sorted(evidence.hits, key=lambda path: path not in own):
        for hit in evidence.hits[path]:
            new = hit.tests & ~seen
            picks |= dict.fromkeys(members(new & ~sharing), hit.reason)
            picks |= dict.fromkeys(
                members(new & sharing), f"{hit.reason}, or shares state with a test that does"
            )
            seen |= hit.tests
            due |= hit.tests if path in own else 0
    failing = []
    if any(evidence.hits.values()) or fallback != _NOTHING:
        for number, test in enumerate(recording.tests):
            if test.status != Status.PASSED:
                picks.setdefault(number, f"was {_as_past(test.status)} when recorded")
                failing += [number] if static and test.status not in _OFF else []
    for number in members(unpack(recording.blind)):
        picks.setdefault(number, "could not be watched when recorded")
    return _Answer(recording, fallback, evidence.unvouched, picks, {*members(due), *failing})


def _as_past(status: str) -> str:
    return "failing" if Status(status).is_failure else status.replace("_", " ")


def _is_unknown(path: str, since: Change, index: FileIndex, suite: Suite) -> bool:
    """Return whether static selection knows of no test that uses a file."""
    part = _PartOf(since.base, since.head, [path])
    return Impact(part, index, lambda: FileIndex(since.base), suite).decide(suite) is None


def _widened(found: AffectedSuite, answer: _Answer, change: Change) -> AffectedSuite:
    """Add to a static selection the uses that only the record shows."""
    selection, whole = found.selection, answer.fallback
    if selection.everything:
        return found
    if whole.selection.everything and any(
        f"{path} is read on import" == whole.whole_reason for path in change.paths
    ):
        return whole.model_copy(update={"fingerprint": ""})
    tests, paths = answer.recording.tests, set(selection.paths)
    more = [number for number in sorted(answer.due) if tests[number].path not in paths]
    in_files = {tests[n].path: answer.picks[n] for n in more if tests[n].id.startswith(f"{tests[n].path}::")}
    in_files = {path: reason for path, reason in in_files.items() if path in change.head.files}
    by_name = [tests[n].id for n in more if not tests[n].id.startswith(f"{tests[n].path}::")]
    if not (in_files or by_name):
        return found
    wider = {"paths": tuple(sorted({*paths, *in_files})), "globs": (*selection.globs, *by_name)}
    if len(by_name) > _MOST_GLOBS:
        whole_suite = {"selection": Selection(everything=True), "whole_reason": "a record shows many users"}
        return found.model_copy(update={**whole_suite, "fingerprint": ""})
    added = (AffectedTest(id=path, path=path, reason=f"{path} {why}") for path, why in in_files.items())
    return found.model_copy(
        update={
            "selection": selection.model_copy(update=wider),
            "tests": (*found.tests, *added),
            "fingerprint": "",
        }
    )


def _narrowed(answer: _Answer, static: Selection) -> Narrowed:
    recording, kept = answer.recording, answer.fallback.selection
    listed, whole_files = set(static.paths), set(kept.paths)
    unbounded = static.everything or static.globs or static.traces
    candidates = [
        (number, test)
        for number, test in enumerate(recording.tests)
        if (unbounded or test.path in listed) and test.path not in whole_files and not kept.everything
    ]
    picked = [(test, answer.picks[number]) for number, test in candidates if number in answer.picks]
    spared = [test for number, test in candidates if number not in answer.picks]
    thinned, seconds = {test.path for test in spared}, sum(test.seconds for test in spared)
    narrowing = Narrowing(
        device=recording.device,
        environment=recording.environment,
        kept=kept,
        tests=tuple(test.id for test, _ in picked if test.path in thinned),
        off=tuple(test.id for test, _ in picked if test.status in _OFF),
        files=file_keys((test.id, test.path) for test in recording.tests if test.path in thinned),
        seconds_each=seconds / len(spared) if spared else 0,
    )
    by_text = (test for test in answer.fallback.tests if unbounded or test.path in listed)
    return Narrowed(
        cell=Cell(*recording.cell),
        commit=recording.commit,
        narrowing=narrowing,
        tests=(
            *by_text,
            *(AffectedTest(id=test.id, path=test.path or None, reason=why) for test, why in picked),
        ),
        whole_reason=answer.fallback.whole_reason,
        spared=len(spared),
        seconds=seconds,
    )
