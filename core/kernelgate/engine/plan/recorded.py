"""What a plan owes to its history once records narrow it: known failures still run, and reuse stays sound."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from kernelgate.digest import digest
from kernelgate.engine.branches.model import Regression
from kernelgate.engine.known_failures import tests_to_clear
from kernelgate.engine.narrowing import with_spec
from kernelgate.engine.plan.model import WHOLE_CELL, Kept, Plan, PlannedJob
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import Verdict
from kernelgate.errors import GitError
from kernelgate.git.trees import Change, Tree
from kernelgate.model.recording import Recording, UnitKind
from kernelgate.selection.index import folders_above


def failing_on_branch(regressions: Iterable[Regression]) -> Iterator[Kept]:
    """Yield the branch's open failures, with the earlier tests that they need."""
    for each in regressions:
        if each.failing:
            whole = each.only is None or WHOLE_CELL in each.failing
            tests = None if whole else tuple(dict.fromkeys((*each.failing, *(each.only or ()))))
            yield Kept(cell=each.cell, failing=each.failing, tests=tests, because_of="branch")


def failed_before(earlier: RunState[Run]) -> Iterator[Kept]:
    """Yield the tests that have failed on a pull request, in the cells that have not passed since."""
    passed = {cell.cell for cell in earlier.judgement.cells if cell.verdict is Verdict.PASS}
    yield from (k for k in earlier.run.plan.kept if k.because_of == "change" and k.cell not in passed)
    for cell in earlier.judgement.cells:
        if blocking := [outcome for outcome in cell.outcomes if outcome.blocks]:
            failing = tuple(outcome.result.id for outcome in blocking)
            yield Kept(cell=cell.cell, failing=failing, tests=tests_to_clear(blocking), because_of="change")


def keeping(plan: Plan, kept: Iterable[Kept]) -> Plan:
    """Return a plan in which no record leaves these tests out."""
    wanted = tuple(dict.fromkeys(kept))
    jobs = tuple(_keeping(job, [k for k in wanted if k.cell == job.spec.cell]) for job in plan.jobs)
    return plan.model_copy(update={"jobs": jobs, "kept": wanted})


def _keeping(job: PlannedJob, kept: Sequence[Kept]) -> PlannedJob:
    if not (kept and job.spec.narrowings):
        return job
    tests = [test for each in kept for test in each.tests or ()]
    narrowings = tuple(
        each.model_copy(update={"tests": tuple(dict.fromkeys((*each.tests, *tests)))})
        for each in job.spec.narrowings
        if all(k.tests is not None for k in kept)
    )
    return _depending_on(with_spec(job, narrowings=narrowings), [each.tests for each in narrowings])


def with_recorded_uses(plan: Plan, head: Tree, records: Sequence[Recording]) -> Plan:
    """Make each job's fingerprint cover the files that its records show in use, which the text may not."""
    uses = [(record.cell[0], _changed_uses(record, head)) for record in records]
    jobs = (
        _depending_on(job, [used for suite, used in uses if suite == job.spec.cell.suite])
        for job in plan.jobs
    )
    return plan.model_copy(update={"jobs": tuple(jobs)})


def _changed_uses(record: Recording, head: Tree) -> list[object]:
    """Return the state of each file that the record's tests used, and that has changed since."""
    used = {unit.path for unit in record.outside}.union(*record.units.values())
    listed = {
        *record.units.get(UnitKind.FOLDER, ()),
        *(unit.path for unit in record.outside if unit.kind is UnitKind.FOLDER),
    }
    with suppress(GitError):  # Without its commit, the record selects nothing either.
        since = Change(Tree(head.repository, record.commit), head)
        return [
            (path, head.files.get(path))
            for path in since.paths
            if path in used
            or ((path in head.files) != (path in since.base.files) and listed & set(folders_above(path)))
        ]
    return []


def _depending_on(job: PlannedJob, facts: Sequence[object]) -> PlannedJob:
    """Fold facts into a job's fingerprint, if it has one."""
    return (
        job.model_copy(update={"fingerprint": job.fingerprint and digest(job.fingerprint, *facts)})
        if facts
        else job
    )
