"""The text of the comment and of the check's summary."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from kernelgate.config.models import DEFAULT_VARIANT
from kernelgate.jobs import JobState
from kernelgate.markers.tracking import tracker_hint
from kernelgate.results import Status
from kernelgate.verdict.model import Blame, CellVerdict, Outcome, Shift, Shifted, Verdict
from kernelgate_bot import markdown
from kernelgate_bot.gate.situation import Situation
from kernelgate_bot.gate.standing import Standing
from kernelgate_bot.gate.urgency import Reasoned
from kernelgate_bot.store.rows import Conclusion
from kernelgate_bot.tracking.outcomes import outcomes_of

_TEMPLATES = markdown.templates("kernelgate_bot.gate")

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
    options = _place(outcome) | {"test": re.sub(r"[\x00-\x1f\x7f]", "?", outcome.result.id)}
    return shlex.join(
        ["kernelgate", "test", *(word for name, value in options.items() for word in (f"--{name}", value))]
    )


def retest_command(outcome: Outcome) -> str:
    """Whatever Markdown or the parser would not leave alone becomes a wildcard."""
    glob = re.sub(r"[^\w./:\[\]+-]", "?", outcome.result.id)
    options = _place(outcome) | {"test": glob if len(glob) <= 200 else f"{glob[:200]}*"}
    return " ".join(["/retest", *(f"{name}={value}" for name, value in options.items())])


def _by_test(shifts: Iterable[Shifted]) -> list[list[Shifted]]:
    grouped = defaultdict(list)
    for each in shifts:
        grouped[each.cell.suite, each.id].append(each)
    return list(grouped.values())


_TEMPLATES.globals.update(Blame=Blame, Shift=Shift)
_TEMPLATES.filters.update(
    tally=tally,
    reproduce_command=reproduce_command,
    retest_command=retest_command,
    by_test=_by_test,
    tracker_hint=tracker_hint,
    moment=lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC",
)


def render_report(situation: Situation, standing: Standing, urgency: Reasoned | None, url: str | None) -> str:
    judgement = situation.judgement
    blocking = judgement.blamed(Blame.NEW, Blame.NO_BASELINE)
    template = _TEMPLATES.get_template("report.md.jinja")
    return markdown.fitted(
        lambda most: template.render(
            situation=situation,
            run=situation.run,
            judgement=judgement,
            standing=standing,
            icon=_ICONS.get(standing.conclusion, "⚠️"),
            cells=sorted(
                judgement.cells,
                key=lambda cell: (cell.verdict is not Verdict.FAIL, cell.verdict is Verdict.PASS),
            ),
            blocking=blocking,
            problems=[(cell.cell, problem) for cell in judgement.cells for problem in cell.problems],
            reused={job.spec.cell: job.reused_from for job in situation.tests if job.reused_from},
            outsider=any(not job.trusted for job in situation.tests),
            probes=outcomes_of(situation.jobs),
            urgency=urgency,
            url=url,
            most=most,
        )
    )
