"""Learn from a watched branch's finished run what passes, what has started failing, and what is mended."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from kernelgate.engine.branches.model import Branch, LastPass, Regression, Seen
from kernelgate.engine.fleet import matches
from kernelgate.engine.known_failures import tests_to_clear
from kernelgate.engine.plan.model import WHOLE_CELL
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import CellVerdict, Outcome
from kernelgate.engine.verdict.must_pass import failures_of, still_owed
from kernelgate.model.jobs import Cell, Device, JobState
from kernelgate.model.results import Status

_MOST_EARLIER_TESTS = 10_000
"""When failures may need more tests than this before them, the whole cell is run."""
_MESSAGE_LENGTH = 1000


def after_run(branch: Branch, state: RunState[Run], passes: Mapping[Cell, Sequence[LastPass]]) -> Branch:
    """Return the branch once a run has ended. `passes` are from before that run."""
    run = state.run
    if run.plan_error:
        return branch
    failing = {cell.cell: failures_of(cell) for cell in state.judgement.cells}
    regressions = [_reviewed(each, state, failing.get(each.cell, set())) for each in branch.regressions]
    for cell in state.judgement.cells:
        known = {test for each in regressions if each.cell == cell.cell for test in each.failing}
        regressions += _new(cell, failing[cell.cell] - known, passes.get(cell.cell, ()), state)
    # Until a change has had all its tests, later runs start from the commit before it.
    covered = state.everything_ran and (run.plan.everything or not state.judgement_at(run.head_sha).gaps)
    return branch.model_copy(
        update={
            "tested": run.head_sha if covered else branch.tested,
            "full_owed": branch.full_owed and not (run.plan.everything and got_through(state)),
            "regressions": tuple(each for each in regressions if each.failing or not each.attributed),
        }
    )


def got_through(state: RunState[Run]) -> bool:
    """Return whether every required job came to its end, whatever it found."""
    return all(
        job.state in (JobState.DONE, JobState.HANDED_ON) and all(each.in_code for each in job.report.problems)
        for job in state.tests
        if job.rule.required
    )


def passes_after(before: Sequence[LastPass], cell: CellVerdict, run: Run) -> tuple[LastPass, ...]:
    """Return where each of a cell's tests last passed, oldest first. A full run drops the deleted ones."""
    passed: defaultdict[Device, list[str]] = defaultdict(list)
    for outcome in cell.outcomes:
        if outcome.device and outcome.result.status is Status.PASSED:
            passed[outcome.device].append(outcome.result.id)
    renewed = {test for tests in passed.values() for test in tests}
    listed = {outcome.result.id for outcome in cell.outcomes}
    whole = run.plan.everything and cell.state is JobState.DONE and not cell.problems
    kept = (
        each.model_copy(
            update={"tests": tuple(t for t in each.tests if t not in renewed and (t in listed or not whole))}
        )
        for each in before
    )
    new = (LastPass(commit=run.head_sha, device=device, tests=tuple(ids)) for device, ids in passed.items())
    return (*(each for each in kept if each.tests), *new)


def after_force_push(branch: Branch, dropped: Collection[str]) -> Branch:
    """Return the branch once these commits are no longer on it. The next run may have to be full."""
    regressions = tuple(
        each.model_copy(update={"rewritten": True}) if each.bad in dropped else each
        for each in branch.regressions
    )
    tested = None if branch.tested in dropped else branch.tested
    return branch.model_copy(update={"tested": tested, "regressions": regressions})


def dismissed(branch: Branch) -> Branch:
    """Let go of the failures that no longer run, as a maintainer has closed the issue that listed them."""
    kept = tuple(each for each in branch.regressions if not (each.unproven and each.announced))
    if kept == branch.regressions:
        return branch
    return branch.model_copy(update={"regressions": kept, "full_at": 0})


def _reviewed(regression: Regression, state: RunState[Run], failing_now: set[str]) -> Regression:
    """Drop the tests that are mended. Those of a rewritten commit that fail again are traced anew."""
    owed = [
        test
        for each in state.run.plan.must_pass
        if (each.cell, each.since) == (regression.cell, regression.bad)
        if not set(each.tests).isdisjoint(regression.failing)
        for test in still_owed(each, state.judgement)
    ]
    left = {*owed, *failing_now} - (failing_now if regression.rewritten else set())
    failing = tuple(test for test in regression.failing if test in left)
    cell = next((each for each in state.judgement.cells if each.cell == regression.cell), None)
    unproven = regression.unproven
    if cell and not cell.problems and cell.state in (JobState.DONE, JobState.NO_DEVICE):
        unproven = bool(failing) and failing_now.isdisjoint(failing)
    announced = regression.announced and unproven <= regression.unproven
    return regression.model_copy(update={"failing": failing, "unproven": unproven, "announced": announced})


def _new(
    cell: CellVerdict, tests: set[str], passes: Sequence[LastPass], state: RunState[Run]
) -> Iterator[Regression]:
    if not tests:
        return
    run = state.run
    where = {"cell": cell.cell, "bad": run.head_sha}

    def since(last: LastPass | None) -> dict[str, object]:
        return {"good": last.commit, "passed_on": last.device} if last else {"good": run.base_sha}

    # A build that fails on another machine reaches no device.
    rules = [job.rule.match for job in state.tests if job.spec.cell == cell.cell]
    suitable = [each.device for each in state.fleet.devices if any(matches(each.device, r) for r in rules)]
    devices = [*suitable, *(each.device for each in passes), *cell.devices]
    if WHOLE_CELL in tests and devices:
        problem = next(each for each in cell.problems if each.in_code)
        shown = {
            "only": None if cell.outcomes else (),
            "message": f"{problem.summary}\n{problem.log[-_MESSAGE_LENGTH:]}",
            "device": devices[-1],
        }
        ids = dict.fromkeys(("tests", "failing"), (WHOLE_CELL,))
        yield Regression.model_validate(where | ids | shown | since(passes[-1] if passes else None))
    last_passed = {test: index for index, each in enumerate(passes) for test in each.tests}
    groups = defaultdict(list)
    for outcome in cell.outcomes:
        if outcome.result.id in tests and outcome.device:
            unsteady = Status.PASSED in outcome.head_runs
            groups[last_passed.get(outcome.result.id), outcome.device, unsteady].append(outcome)
    for (index, device, unsteady), outcomes in groups.items():
        seen = {"device": device, "seen": {run.head_sha: Seen.BOTH} if unsteady else {}}
        last = None if index is None else passes[index]
        yield Regression.model_validate(where | _shown_by(outcomes) | seen | since(last))


def _shown_by(outcomes: Sequence[Outcome]) -> dict[str, object]:
    """Return the fields that say how these failures are reproduced."""
    ids, first = tuple(each.result.id for each in outcomes), outcomes[0].result
    earlier = sum(len(each.retest_with) for each in outcomes)
    paths = dict.fromkeys(each.path for each in outcomes)
    return {
        "tests": ids,
        "failing": ids,
        "only": tests_to_clear(outcomes) if earlier <= _MOST_EARLIER_TESTS else None,
        "paths": tuple(paths) if None not in paths and _share_files(outcomes, earlier) else (),
        "message": (first.message or first.log)[:_MESSAGE_LENGTH],
    }


def _share_files(outcomes: Sequence[Outcome], earlier: int) -> bool:
    """Return whether every earlier test that a failure may need is in that failure's own file."""
    return earlier <= _MOST_EARLIER_TESTS and all(
        test.startswith(f"{each.path}::") for each in outcomes for test in each.retest_with
    )
