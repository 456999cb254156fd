"""Decide what a person can do about a pull request's run, and sum the run up for triage."""

from kernelgate.engine.conclusion import Summary, distinct_tests
from kernelgate.engine.run import Conclusion
from kernelgate.engine.verdict.model import Blame, ChangeKind, Verdict
from kernelgate.model.jobs import JobState
from kernelgate_bot.store.rows import NextStep, Progress
from kernelgate_bot.subject import State


def next_step(state: State, summary: Summary) -> NextStep:
    """Return the step that moves the run on. Its command, if it has one, is accepted in this state."""
    if not state.active:
        return NextStep.READY_FOR_REVIEW
    if error := state.run.plan_error:
        return NextStep.FIX_BASE if error.on_base else NextStep.FIX
    if summary.conclusion is None:
        return NextStep.WAIT
    if summary.conclusion is Conclusion.SUCCESS:
        return NextStep.NOTHING
    if state.needs_approval:
        return NextStep.APPROVE
    return _step_after_results(state)


def _step_after_results(state: State) -> NextStep:
    judgement = state.judgement
    if judgement.verdict is Verdict.PASS:
        return NextStep.NAME_BLOCKER
    retest_may_help = any(cell.verdict is not Verdict.PASS for cell in judgement.cells)
    if state.everything_ran and (judgement.changed(ChangeKind.LOST) or not retest_may_help):
        return NextStep.OVERRIDE
    if judgement.verdict is Verdict.FAIL:
        return NextStep.FIX_OR_RETEST
    if judgement.blamed(Blame.ENVIRONMENT):
        return NextStep.FIX_ENVIRONMENT
    lacks_runner = any(job.state is JobState.NO_DEVICE and job.rule.required for job in state.jobs)
    return NextStep.ADD_RUNNER if lacks_runner else NextStep.RETEST


def progress_of(state: State, summary: Summary) -> Progress:
    judgement = state.judgement
    failing = [cell for cell in judgement.cells if cell.verdict is Verdict.FAIL]
    return Progress(
        run_id=state.run.id,
        step=next_step(state, summary),
        failed=distinct_tests(judgement.blocking),
        lost=judgement.lost_count,
        broken=len({each.cell.suite for each in failing if any(p.in_code for p in each.problems)}),
        devices=tuple(dict.fromkeys(each.cell.device for each in failing)),
    )
