"""The text of the comment and of the check's summary. The command line shares it, so it reads no store."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from kernelgate.config.models import DEFAULT_VARIANT
from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.disabled.markers.hints import tracker_hint
from kernelgate.engine.conclusion import Summary
from kernelgate.engine.probe_results import probed_markers
from kernelgate.engine.run import Conclusion, Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict import tallies
from kernelgate.engine.verdict.device_use import describe_use
from kernelgate.engine.verdict.model import Blame, CellVerdict, ChangedTest, ChangeKind, Outcome, Verdict
from kernelgate.model.jobs import JobState
from kernelgate.model.markers import Marker
from kernelgate_bot.publish import markdown
from kernelgate_bot.publish.picks import picks_of

if TYPE_CHECKING:
    from kernelgate_bot.publish.urgency import Reasoned
    from kernelgate_bot.subject import State

Cleared = Sequence[tuple[Marker, Sequence[BlockerStatus]]]

TEMPLATES = markdown.templates("kernelgate_bot.publish")

_ICONS = {None: "⏳", Conclusion.SUCCESS: "✅", Conclusion.FAILURE: "❌"}
_VERDICTS = {Verdict.PASS: "✅", Verdict.FAIL: "❌", Verdict.INCOMPLETE: "⚠️"}


def tally(cell: CellVerdict) -> str:
    ended = cell.state in (JobState.DONE, JobState.HANDED_ON)
    icon = _VERDICTS[cell.verdict] if ended else "⏳" if cell.unfinished else "⚠️"
    return f"{icon} {tallies.describe_cell(cell)}"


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


TEMPLATES.globals.update(Blame=Blame, ChangeKind=ChangeKind)
TEMPLATES.filters.update(
    tally=tally,
    describe_use=describe_use,
    reproduce_command=reproduce_command,
    retest_command=retest_command,
    by_test=_by_test,
    tracker_hint=tracker_hint,
    moment=lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC",
)


def render_report(state: "State", summary: Summary, urgency: "Reasoned | None", url: str | None) -> str:
    """Render the bot's report."""
    notes = state.run.notes
    cleared, awaiting = (notes.cleared, notes.awaiting) if notes else ((), ())
    return _render(
        state, summary, local=False, cleared=cleared, awaiting=awaiting, notes=(), urgency=urgency, url=url
    )


def render_local_report(
    state: RunState[Run], summary: Summary, cleared: Cleared, notes: Sequence[str]
) -> str:
    """Render the report of a run that no bot watches, which therefore offers no slash command."""
    return _render(
        state, summary, local=True, cleared=cleared, awaiting=(), notes=tuple(notes), urgency=None, url=None
    )


def _render(state: RunState[Run], summary: Summary, **values: object) -> str:
    judgement = state.judgement
    blocking = judgement.blocking
    picks = [] if judgement.list_only else picks_of(state)
    icon = _ICONS.get(summary.conclusion, "⚠️")
    if judgement.list_only and summary.conclusion is Conclusion.SUCCESS:
        icon = "📋"  # A tick would read as tests that passed.
    template = TEMPLATES.get_template("report.md.jinja")
    return markdown.fitted(
        lambda most: template.render(
            values,
            state=state,
            run=state.run,
            judgement=judgement,
            summary=summary,
            icon=icon,
            cells=sorted(
                judgement.cells,
                key=lambda cell: (cell.verdict is not Verdict.FAIL, cell.verdict is Verdict.PASS),
            ),
            blocking=blocking,
            problems=[(cell.cell, problem) for cell in judgement.cells for problem in cell.problems],
            outsider=any(not job.trusted for job in state.tests),
            probes=probed_markers(state.jobs),
            picks=picks,
            most=most,
        )
    )
