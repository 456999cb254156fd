"""What the action remarks on. With no comment to carry them, failures and lost tests are annotations too."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.engine.verdict.model import ChangeKind, Verdict
from kernelgate.model.markers import Marker
from kernelgate_bot.publish.annotations import Annotation, plan_annotations
from kernelgate_cli.testing.running import LocalResult


def run_annotations(result: LocalResult) -> Iterator[Annotation]:
    """Yield the run's headline, and then its findings."""
    state, judgement = result.step.state, result.judgement
    passed = judgement.verdict is Verdict.PASS
    yield Annotation("notice" if passed else "failure", "kernelgate", result.step.summary.headline)
    yield from _lost(result)
    for cell in judgement.cells:
        for problem in (problem for problem in cell.problems if problem.in_code):
            yield Annotation("failure", f"Suite {cell.cell.suite}", problem.summary)
    for outcome in judgement.blocking:
        title = f"{outcome.result.status.replace('_', ' ').capitalize()} on {outcome.cell.device}"
        message = f"{outcome.result.id}\n{outcome.result.message}".strip()
        yield Annotation("failure", title, message, outcome.path, outcome.line)
    yield from (Annotation("failure", "Incomplete", gap) for gap in judgement.gaps)
    yield from plan_annotations(state)
    for marker in (marker for marker in state.markers("added") if marker.blockers):
        message = f"{marker.test} is disabled until {', '.join(marker.blockers)}."
        yield Annotation("notice", "Newly disabled", message, marker.path, marker.line, marker.end_line)


def _lost(result: LocalResult) -> Iterator[Annotation]:
    """Yield one annotation for each definition, whose cases would otherwise use up GitHub's ten."""
    places = {
        (job.spec.cell, test.id): (test.path, test.line)
        for job in result.step.state.tests
        for test in (*job.report.base_planned, *job.report.planned)
    }
    by_place: dict[tuple[str | None, int | None], dict[str, str]] = defaultdict(dict)
    for lost in result.judgement.changed(ChangeKind.LOST):
        by_place[places.get((lost.cell, lost.id), (None, None))][lost.id] = lost.detail
    for place, tests in by_place.items():
        title = "Lost test" if len(tests) == 1 else f"{len(tests):,} lost tests"
        yield Annotation("failure", title, "\n".join(f"{test}: {why}" for test, why in tests.items()), *place)


def cleared_annotations(cleared: Iterable[tuple[Marker, Sequence[BlockerStatus]]]) -> Iterator[Annotation]:
    for marker, statuses in cleared:
        why = "; ".join(f"{status.blocker}: {status.wording}" for status in statuses)
        message = f"{marker.test} is still disabled, though its blocker has cleared ({why})."
        yield Annotation("warning", "Blocker cleared", message, marker.path, marker.line, marker.end_line)


def unread_annotations(notes: Iterable[str]) -> Iterator[Annotation]:
    """Warn of blockers that could not be read, or a passing job would suggest that none has cleared."""
    return (Annotation("warning", "Blocker not read", note) for note in notes)
