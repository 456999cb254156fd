"""A judgement for a terminal, for a program or as Markdown."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import typer

from kernelgate.ansi import strip_ansi
from kernelgate.engine.conclusion import Summary
from kernelgate.engine.verdict.as_data import judgement_data
from kernelgate.engine.verdict.device_use import describe_use
from kernelgate.engine.verdict.model import Blame, CellVerdict, ChangeKind, Judgement, Outcome, Verdict
from kernelgate.engine.verdict.tallies import tally
from kernelgate.model.jobs import Cell
from kernelgate.model.results import Status
from kernelgate_cli.terminal import one_line
from kernelgate_cli.testing.running import LocalResult

if TYPE_CHECKING:
    from kernelgate_cli.testing.marker_notes import MarkerNotes

_MOST_ITEMS = 50
_MOST_LOG_LINES = 20
_COLORS = {Verdict.PASS: "green", Verdict.FAIL: "red", Verdict.INCOMPLETE: "yellow"}
_BLAMES = {
    Blame.NEW: "new",
    Blame.ALREADY_FAILING: "already failing on base",
    Blame.FLAKY: "flaky",
    Blame.FIXED: "fixed by this change",
}
_LOSSES = {
    False: "Lost: ran at the merge base, and the change neither deletes nor marks them",
    True: "Lost: passed without launching a kernel",
}
_CHANGES = {
    ChangeKind.DISABLED: "Newly disabled",
    ChangeKind.REENABLED: "Re-enabled",
    ChangeKind.RESTORED: "Running again",
    ChangeKind.REMOVED: "Removed",
    ChangeKind.RENAMED: "Renamed",
    ChangeKind.ADDED: "Added",
}


def as_json(judgement: Judgement, markers: "MarkerNotes | None" = None) -> str:
    text = json.dumps(
        {
            "verdict": judgement.verdict,
            **judgement_data(judgement),
            "notes": [*judgement.gaps, *judgement.notes],
            "nothing_to_run": judgement.nothing_to_run,
            "list_only": judgement.list_only,
            **(markers.as_json() if markers else {}),
        }
    )
    return text.replace("##[", "##\\u005b")  # The same JSON, in which GitHub Actions finds no command.


def as_markdown(result: LocalResult, markers: "MarkerNotes") -> str:
    """Return the report that the bot would write."""
    from kernelgate_bot.publish.report import render_local_report  # Slow to import.

    step = result.step
    return render_local_report(step.state, step.summary, markers.cleared, (*result.notes, *markers.notes))


def as_text(result: LocalResult, markers: "MarkerNotes | None" = None) -> str:
    """Coloured; `typer.echo` takes the colours out in a pipe."""
    judgement = result.judgement
    if judgement.list_only and markers:
        return _listing_as_text(judgement, result.step.summary, markers)
    ending = _ending(judgement, left_out=bool(result.step.state.run.plan.left_out))
    return "\n".join([*_details(judgement), *map(_cell_line, judgement.cells), *ending])


def _listing_as_text(judgement: Judgement, summary: Summary, markers: "MarkerNotes") -> str:
    """Return the text for a run that only listed tests. Its last line never says `PASS`."""
    word = "LISTED" if judgement.verdict is Verdict.PASS else judgement.verdict.upper()
    cleared = [
        f"{m.path}:{m.line}: {m.test} ({'; '.join(f'{s.blocker}: {s.wording}' for s in statuses)})"
        for m, statuses in markers.cleared
    ]
    lines = [
        *_details(judgement),
        *_section("New markers", [f"{m.path}:{m.line}: {m.test}" for m in markers.added], "yellow"),
        *_section("Still disabled, though the blocker has cleared", cleared, "yellow"),
        *map(_listed_line, judgement.cells),
        *map(printable, (*judgement.gaps, *judgement.notes, *markers.notes)),
        typer.style(f"{word}: {summary.headline}", fg=_COLORS[judgement.verdict], bold=True),
    ]
    return "\n".join(lines)


def printable(text: str) -> str:
    """A test's name or log must not steer the terminal."""
    return "\n".join(map(one_line, strip_ansi(text).expandtabs().splitlines()))


def _details(judgement: Judgement) -> Iterator[str]:
    for left_device, title in _LOSSES.items():
        lost = [each for each in judgement.changed(ChangeKind.LOST) if each.left_device == left_device]
        yield from _section(title, [f"{t.id} [{_where(t.cell)}]: {t.detail}" for t in lost], "red")
    problems = [
        _with_lines(f"[{_where(cell.cell)}] {problem.summary}", _tail(problem.log))
        for cell in judgement.cells
        for problem in cell.problems
        if problem.in_code
    ]
    yield from _section("Problems", problems, "red")
    yield from _section("Failures", [_failure(o) for o in judgement.blocking], "red")
    not_run = [o for o in judgement.outcomes if o.result.status is Status.NOT_RUN and o.result.message]
    not_run += judgement.blamed(Blame.ENVIRONMENT)
    yield from _section("Not run", [_failure(outcome) for outcome in not_run], "yellow")
    excused = judgement.excused
    yield from _section("Failures that do not block", [_failure(outcome) for outcome in excused], "yellow")
    yield from _section("Fixed", [f"{o.result.id} [{_where(o.cell)}]" for o in judgement.blamed(Blame.FIXED)])
    for kind, title in _CHANGES.items():
        names = (
            f"{s.detail} -> {s.id}" if kind is ChangeKind.RENAMED else s.id for s in judgement.changed(kind)
        )
        yield from _section(title, list(dict.fromkeys(names)))
    yield from _section("Ran on no device, or only as an expected failure", judgement.never_ran, "yellow")
    yield from _section("Changed, and used by no test", judgement.unreached, "yellow")


def _section(title: str, items: Sequence[str], color: str | None = None) -> Iterator[str]:
    if items:
        yield typer.style(f"{title} ({len(items):,})", fg=color, bold=True)
        yield from (textwrap.indent(printable(item), "  ") for item in items[:_MOST_ITEMS])
        if len(items) > _MOST_ITEMS:
            yield f"  ... and {len(items) - _MOST_ITEMS:,} more; --json has them all"
        yield ""


def _failure(outcome: Outcome) -> str:
    result = outcome.result
    how = result.status.replace("_", " ") + (
        f", {_BLAMES[outcome.blame]}" if outcome.blame in _BLAMES else ""
    )
    lines = filter(None, (result.message or _tail(result.log), outcome.explanation, outcome.difference))
    return _with_lines(f"{result.id} [{_where(outcome.cell)}]: {how}", "\n".join(lines))


def _with_lines(headline: str, lines: str) -> str:
    return f"{headline}\n{textwrap.indent(lines, '    ')}".rstrip()


def _tail(log: str) -> str:
    return "\n".join(log.strip().splitlines()[-_MOST_LOG_LINES:])


def _where(cell: Cell) -> str:
    return ", ".join(cell)


def _listed_line(cell: CellVerdict) -> str:
    off = sum(outcome.result.status.is_off for outcome in cell.outcomes)
    found = "not fully listed" if cell.problems else f"{len(cell.outcomes) - off:,} on, {off:,} off"
    return printable(f"{_where(cell.cell)} (no device): {found}")


def _cell_line(cell: CellVerdict) -> str:
    devices = "; ".join(f"{d.name}, {d.driver} {d.driver_version}" for d in cell.devices) or "no such device"
    found = "; ".join(
        filter(None, (tally(cell.outcomes, cell.lost) or "no tests", describe_use(cell.outcomes)))
    )
    return printable(f"{_where(cell.cell)} ({devices}): {found}")


def _ending(judgement: Judgement, *, left_out: bool) -> Iterator[str]:
    yield from map(printable, (*judgement.gaps, *judgement.notes))
    lost = len({changed.id for changed in judgement.changed(ChangeKind.LOST)})
    if not judgement.cells and not judgement.gaps:
        summary = "every affected suite was left out" if left_out else "the change affects no test"
    elif judgement.nothing_to_run:
        summary = "nothing ran, as the change disables or deletes every test that it affects"
    else:
        summary = (
            ", ".join(filter(None, [f"{lost:,} lost" if lost else "", tally(judgement.outcomes)]))
            or "nothing ran"
        )
    yield typer.style(f"{judgement.verdict.upper()}: {summary}", fg=_COLORS[judgement.verdict], bold=True)
