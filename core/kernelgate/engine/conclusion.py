"""A run's conclusion and headline. This is the only place that says `success`."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from kernelgate.engine.run import Conclusion, Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import Blame, ChangeKind, Outcome, Verdict
from kernelgate.model.jobs import JobState
from kernelgate.model.results import Status


class Summary(NamedTuple):
    conclusion: Conclusion | None
    """None while jobs are unfinished."""
    headline: str
    """Holds no free text, only counts, logins and the config's names."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def verdict_of(state: RunState[Run]) -> Verdict:
    """Return the tests' verdict, but never `pass` where the conclusion is not `success`."""
    verdict, conclusion = state.judgement.verdict, summarize(state).conclusion
    if verdict is Verdict.PASS and conclusion is not Conclusion.SUCCESS:
        return Verdict.FAIL if conclusion is Conclusion.FAILURE else Verdict.INCOMPLETE
    return verdict


def summarize(state: RunState[Run]) -> Summary:
    run = state.run
    if run.plan_error:
        if run.plan_error.path:
            where = "The base branch's config" if run.plan_error.on_base else "The config"
            return Summary(Conclusion.FAILURE, f"{where} has a mistake")
        return Summary(Conclusion.ACTION_REQUIRED, "This commit cannot be tested")
    if run.paused and run.plan.jobs and not run.started:
        return Summary(Conclusion.CANCELLED, "Not tested: the pull request is closed or a draft")
    if state.held:
        return Summary(Conclusion.ACTION_REQUIRED, "Waiting for a maintainer's approval")
    if not state.judgement.finished:
        if waiting := _devices(state, state.waiting):
            return Summary(None, f"Waiting for a runner with device {waiting}")
        return Summary(None, "Waiting for a runner to build on" if state.waiting_builds else "Testing")
    if run.plan.list_only:
        return _listing_summary(state)
    if state.judgement.verdict is Verdict.PASS and not state.untracked_blocks:
        return Summary(Conclusion.SUCCESS, _passing_headline(state))
    findings = state.findings
    if run.override and state.everything_ran and findings and findings <= set(run.override.accepted):
        return Summary(
            Conclusion.SUCCESS, f"Overridden by {run.override.by}: {_failing_summary(state).headline}"
        )
    return _failing_summary(state)


def _devices(state: RunState[Run], names: Iterable[str]) -> str:
    needed = {name: state.devices_needed(name) for name in names}
    return ", ".join(name + f" ({number} on one host)" * (number > 1) for name, number in needed.items())


def distinct_tests(outcomes: Iterable[Outcome]) -> int:
    """Count tests, each once, on however many devices and variants it ran."""
    return len({(outcome.cell.suite, outcome.result.id) for outcome in outcomes})


def _listing_summary(state: RunState[Run]) -> Summary:
    """Sum up a run that only lists tests. Every headline says that none ran."""
    judgement, conclusion = state.judgement, Conclusion.FAILURE
    if lost := judgement.lost_count:
        found = f"{count(lost, 'test')} lost"
    elif judgement.verdict is not Verdict.PASS:
        found = "The tests could not be compared"
    elif state.untracked_blocks:
        found = f"{count(len(state.untracked), 'new disable')} without a blocker"
    else:
        conclusion, found = (
            Conclusion.SUCCESS,
            "No lost test found" if judgement.cells else _no_job_headline(state),
        )
    return Summary(conclusion, f"{found} (listed only: no test ran)")


def _no_job_headline(state: RunState[Run]) -> str:
    if left_out := state.run.plan.left_out:
        return f"The change affects only {count(len(left_out), 'suite')} left out here"
    return "No test is affected"


def _passing_headline(state: RunState[Run]) -> str:
    judgement = state.judgement
    if not judgement.cells:
        return _no_job_headline(state)
    if judgement.nothing_to_run:
        return "Nothing ran: this change disables or deletes every affected test"
    passed = [outcome for outcome in judgement.outcomes if outcome.result.status is Status.PASSED]
    if not passed and any(saving.tests for job in state.tests for saving in job.report.savings):
        return "Nothing ran: the record shows that no test executes this change"
    devices = len({outcome.cell.device for outcome in passed})
    parts = [
        f"{count(distinct_tests(passed), 'test')} passed"
        + (f" across {devices} devices" if devices > 1 else "")
    ]
    for blame, words in ((Blame.ALREADY_FAILING, "already failing on base"), (Blame.FLAKY, "flaky")):
        if blamed := distinct_tests(outcome for outcome in judgement.excused if outcome.blame is blame):
            parts.append(f"{blamed:,} {words}")
    if cleared := len({(each.cell.suite, each.id) for each in state.cleared}):
        parts.append(f"{count(cleared, 'failure')} cleared by a retest")
    return ", ".join(parts)


def _failing_summary(state: RunState[Run]) -> Summary:
    judgement = state.judgement
    failures = distinct_tests(judgement.blocking)
    ran = distinct_tests(outcome for outcome in judgement.outcomes if outcome.result.status.ran)
    failed = f"{failures:,} of {count(ran, 'test')} failed"
    lost = {(each.cell.suite, each.id, each.left_device) for each in judgement.changed(ChangeKind.LOST)}
    if lost:
        stopped = Counter("using the device" if left_device else "running" for *_, left_device in lost)
        parts = [f"{count(number, 'test')} stopped {what}" for what, number in sorted(stopped.items())]
        headline = ", ".join(parts) + (f", and {failed}" if failures else "")
        return Summary(Conclusion.ACTION_REQUIRED, headline)
    if failures:
        return Summary(Conclusion.FAILURE, failed)
    if judgement.verdict is Verdict.FAIL:
        return Summary(Conclusion.FAILURE, "A suite could not be built or run")
    if judgement.verdict is Verdict.PASS:
        return Summary(Conclusion.FAILURE, f"{count(len(state.untracked), 'new disable')} without a blocker")
    if any(job.state is JobState.CANCELLED for job in state.tests):
        return Summary(Conclusion.CANCELLED, "Cancelled before all tests ran")
    if unable := distinct_tests(judgement.blamed(Blame.ENVIRONMENT)):
        return Summary(
            Conclusion.FAILURE, f"Incomplete: {count(unable, 'test')} cannot run in this environment"
        )
    missing = [
        job.spec.cell.device for job in state.tests if job.state is JobState.NO_DEVICE and job.rule.required
    ]
    if missing:
        return Summary(Conclusion.TIMED_OUT, f"Incomplete: no runner with device {_devices(state, missing)}")
    return Summary(Conclusion.FAILURE, "Incomplete: tests that should have run did not")
