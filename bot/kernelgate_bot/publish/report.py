"""The text of the comment and of the check's summary."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from kernelgate.config.models import DEFAULT_VARIANT
from kernelgate.disabled.markers.hints import tracker_hint
from kernelgate.engine.conclusion import Summary
from kernelgate.engine.probe_results import probed_markers
from kernelgate.engine.run import Conclusion
from kernelgate.engine.verdict.device_use import describe_use
from kernelgate.engine.verdict.model import Blame, CellVerdict, ChangedTest, ChangeKind, Outcome, Verdict
from kernelgate.model.jobs import JobState
from kernelgate.model.results import Status
from kernelgate_bot.publish import markdown
from kernelgate_bot.publish.picks import picks_of
from kernelgate_bot.publish.urgency import Reasoned
from kernelgate_bot.subject import State

_TEMPLATES = markdown.templates("kernelgate_bot.publish")

_ICONS = {None: "⏳", Conclusion.SUCCESS: "✅", Conclusion.FAILURE: "❌"}
_STATES = {
    JobState.QUEUED: "⏳ queued",
    JobState.RUNNING: "⏳ running",
    JobState.NO_DEVICE: "⚠️ no runner",
    JobState.ABANDONED: "⚠️ runners kept failing",
    JobState.CANCELLED: "⚠️ cancelled",
}
_VERDICTS = {Verdict.PASS: "✅", Verdict.FAIL: "❌", Verdict.INCOMPLETE: "⚠️"}
_WORST_FIRST = [status for status in Status if status.is_failure] + [
    each for each in Status if not each.is_failure
]


def tally(cell: CellVerdict) -> str:
    counts = Counter(outcome.result.status for outcome in cell.outcomes)
    if cell.state in (JobState.QUEUED, JobState.RUNNING):
        del counts[Status.NOT_RUN]
    parts = [f"{counts[status]:,} {status.replace('_', ' ')}" for status in _WORST_FIRST if counts[status]]
    if cell.state in _STATES:
        return ", ".join([_STATES[cell.state], *parts])
    return f"{_VERDICTS[cell.verdict]} {', '.join(parts) or 'nothing ran'}"


def _place(outcome: Outcome) -> dict[str, str]:
    return {
        name: value
        for name, value in outcome.cell._asdict().items()
        if (name, value) != ("variant", DEFAULT_VARIANT)
    }


def reproduce_command(outcome: Outcome) -> str:
    driver = {"driver": f"{outcome.device.driver} {outcome.device.driver_version}"} if outcome.device else {}
    options = _place(outcome) | driver | {"test": outcome.result.id}
    options = {name: re.sub(r"[\x00-\x1f\x7f]", "?", value) for name, value in options.items()}
    return shlex.join(
        ["kernelgate", "test", *(word for name, value in options.items() for word in (f"--{name}", value))]
    )


def retest_command(outcome: Outcome) -> str:
    """Whatever Markdown or the parser would not leave alone becomes a wildcard."""
    glob = re.sub(r"[^\w./:\[\]+-]", "?", outcome.result.id)
    options = _place(outcome) | {"test": glob if len(glob) <= 200 else f"{glob[:200]}*"}
    return " ".join(["/retest", *(f"{name}={value}" for name, value in options.items())])


def _by_test(changes: Iterable[ChangedTest]) -> list[list[ChangedTest]]:
    grouped = defaultdict(list)
    for each in changes:
        grouped[each.cell.suite, each.id].append(each)
    return list(grouped.values())


_TEMPLATES.globals.update(Blame=Blame, ChangeKind=ChangeKind)
_TEMPLATES.filters.update(
    tally=tally,
    describe_use=describe_use,
    reproduce_command=reproduce_command,
    retest_command=retest_command,
    by_test=_by_test,
    tracker_hint=tracker_hint,
    moment=lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC",
)


def render_report(state: State, summary: Summary, urgency: Reasoned | None, url: str | None) -> str:
    judgement = state.judgement
    blocking = judgement.blocking
    picks = picks_of(state)
    template = _TEMPLATES.get_template("report.md.jinja")
    return markdown.fitted(
        lambda most: template.render(
            state=state,
            run=state.run,
            judgement=judgement,
            summary=summary,
            icon=_ICONS.get(summary.conclusion, "⚠️"),
            cells=sorted(
                judgement.cells,
                key=lambda cell: (cell.verdict is not Verdict.FAIL, cell.verdict is Verdict.PASS),
            ),
            blocking=blocking,
            problems=[(cell.cell, problem) for cell in judgement.cells for problem in cell.problems],
            reused={job.spec.cell: job.reused_from for job in state.tests if job.reused_from},
            outsider=any(not job.trusted for job in state.tests),
            probes=probed_markers(state.jobs),
            picks=picks,
            urgency=urgency,
            url=url,
            most=most,
        )
    )
