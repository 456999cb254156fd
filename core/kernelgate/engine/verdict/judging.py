"""Judge a commit from its plan and its jobs. `docs/verdicts.md` states the rules for users."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from kernelgate.engine.plan.model import Plan
from kernelgate.engine.verdict.cells import CellRuns
from kernelgate.engine.verdict.changes import find_changes
from kernelgate.engine.verdict.device_use import left_device, unchecked_notes
from kernelgate.engine.verdict.empty_runs import EmptyRuns
from kernelgate.engine.verdict.listings import listing_gaps, listing_notes
from kernelgate.engine.verdict.model import CellVerdict, ChangeKind, Judgement, Verdict
from kernelgate.engine.verdict.new_tests import never_listed, never_run, unregistered
from kernelgate.engine.verdict.savings import all_spared, saving_notes
from kernelgate.globs import path_matcher
from kernelgate.model.jobs import JobState, TestJob
from kernelgate.syntax import suffixes


def judge(plan: Plan, runs: Sequence[TestJob]) -> Judgement:
    """Return the verdict and its evidence. `runs` are the commit's live jobs, oldest first."""
    cells = _group(plan, runs)
    changes = find_changes(plan, cells)
    changes.changed += [test for cell in cells for test in left_device(cell, changes.changed)]
    losses = [changed for changed in changes.changed if changed.kind is ChangeKind.LOST]
    empty_runs = EmptyRuns(cells, changes.removed_or_disabled)
    finished = all(cell.finished for cell in cells)

    verdicts, gaps = [], []
    for cell in cells:
        outcomes = tuple(test.outcome for test in cell.head.values())
        lost = frozenset(each.id for each in losses if each.cell == cell.cell)
        failed = (
            bool(lost)
            or any(problem.in_code for problem in cell.problems)
            or any(outcome.blocks for outcome in outcomes)
        )
        unfinished = listing_gaps(cell) if plan.list_only else cell.gaps()
        own_gaps = [*unfinished, *_untested_packages(cell, plan)]
        if finished and not (failed or own_gaps or plan.list_only):
            own_gaps += empty_runs.gaps(cell)
        gaps += own_gaps
        # Until the other cells are in, one that ran nothing cannot be told to have passed.
        undecided = cell.waived or not (finished or cell.tests_that_ran)
        verdicts.append(
            CellVerdict(
                cell=cell.cell,
                verdict=_verdict(failed=failed, incomplete=bool(own_gaps) or undecided),
                state=cell.state,
                required=cell.required,
                devices=tuple(dict.fromkeys(run.device for run in cell.runs if run.device)),
                outcomes=outcomes,
                problems=cell.problems,
                leaked=bool(cell.leaked),
                lost=lost,
                reused_from=next((run.reused_from for run in cell.runs if run.reused_from), None),
            )
        )

    if finished:
        gaps += () if plan.list_only else never_run(changes.new_tests)
        gaps += never_listed(plan, cells)
    failed = any(cell.verdict is Verdict.FAIL for cell in verdicts)
    has_tests = any(cell.spec.suite and not all_spared(cell) for cell in cells)
    if has_tests and not (failed or gaps or empty_runs.anything_ran or empty_runs.all_removed_or_disabled):
        gaps.append("No test ran.")
    verdict = _verdict(failed=failed, incomplete=bool(gaps))
    return Judgement(
        verdict=verdict,
        finished=finished,
        cells=tuple(verdicts),
        changes=tuple(changes.changed),
        never_ran=() if plan.list_only else tuple(dict.fromkeys(empty_runs.never_ran(plan))),
        unreached=tuple(dict.fromkeys((*plan.affected.unreached, *_unreached(cells)))),
        gaps=tuple(gaps),
        nothing_to_run=verdict is Verdict.PASS and empty_runs.all_removed_or_disabled,
        notes=tuple(dict.fromkeys((*_notes(cells), *unchecked_notes(cells), *unregistered(plan, cells)))),
        list_only=plan.list_only,
    )


def _group(plan: Plan, runs: Sequence[TestJob]) -> list[CellRuns]:
    cells = {job.spec.cell: CellRuns(job.spec, True, job.device.required, plan.excuse) for job in plan.jobs}
    for run in runs:
        if run.spec.cell not in cells:
            cells[run.spec.cell] = CellRuns(run.spec, False, run.rule.required, plan.excuse)
        cells[run.spec.cell].runs.append(run)
    return list(cells.values())


def _verdict(*, failed: bool, incomplete: bool) -> Verdict:
    return Verdict.FAIL if failed else Verdict.INCOMPLETE if incomplete else Verdict.PASS


def _untested_packages(cell: CellRuns, plan: Plan) -> Iterator[str]:
    """Yield a gap for each changed package of which the tests imported an installed copy."""
    if not (cell.installed and cell.suite):
        return
    root, is_source = cell.suite.root, path_matcher(cell.suite.sources)
    changed = {PurePosixPath(path) for file in plan.files for path in file if path}
    # Where the tests have no folder of their own, only its kind tells the package's source from theirs.
    built_in = any(
        is_source(str(path))
        and (path.name.endswith(suffixes.CPP) if root == "." else not path.is_relative_to(root))
        for path in changed
    )
    for package in cell.installed:
        if built_in or any(path.is_relative_to(package) for path in changed):
            yield f"{cell.title} did not test this change to {package}."


def _unreached(cells: Sequence[CellRuns]) -> list[str]:
    """Return the changed files that no build could link to a test."""
    unreached: set[str] = set()
    reached: set[str] = set()
    for run in (run for cell in cells for run in cell.current if run.report.planned):
        unreached.update(run.report.unreached)
        reached.update(run.spec.selection.traces.keys() - set(run.report.unreached))
    return sorted(unreached - reached)


def _broken_base_notes(cell: CellRuns) -> Iterator[str]:
    for problem in cell.base_problems:
        if problem.in_code:
            yield (
                f"{cell.title} could not be fully compared with the merge base, where it is broken: "
                f"{problem.summary.rstrip('.')}."
            )
    if unread := cell.import_errors_at_base:
        yield (
            f"{cell.title} could not be fully compared with the merge base, where {unread[0]} "
            f"{f'and {len(unread) - 1:,} more fail' if unread[1:] else 'fails'} to import."
        )


def _notes(cells: Sequence[CellRuns]) -> Iterator[str]:
    for cell in cells:
        yield from listing_notes(cell) if cell.spec.list_only else _broken_base_notes(cell)
        for package in cell.installed:
            yield (
                f"The tests of {cell.cell.suite} import an installed copy of {package}, not this commit's. "
                "Give the suite a `build` that installs it, and `python`."
            )
        yield from dict.fromkeys(note for run in cell.current for note in run.report.notes)
        for reason in (reason for run in cell.current for reason in run.report.widened):
            yield f"{cell.title} ran the whole suite, because {reason}."
        for leaked in [each for run in cell.runs for each in run.report.leaked if not cell.leaked][:1]:
            yield f"{cell.title} ran again in one job, because a shard left changes to {leaked}."
        yield from saving_notes(cell)
        if cell.waived:
            yield f"{cell.title} did not run: that device is optional, and none was available."
    filters: dict[tuple[str, ...], list[TestJob]] = {}
    for run in (run for cell in cells for run in cell.current if run.spec.only_globs):
        filters.setdefault(run.spec.only_globs, []).append(run)
    for globs, runs in filters.items():
        if all(
            run.state is JobState.DONE and not (run.report.planned or run.report.problems) for run in runs
        ):
            yield f"No selected test matches {', '.join(globs)}."
