"""What the action remarks on. With no comment to carry them, failures and lost tests are annotations too."""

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
    listed = {
        (job.spec.cell, test.id): test
        for job in state.tests
        for test in (*job.report.base_planned, *job.report.planned)
    }
    for lost in judgement.changed(ChangeKind.LOST):
        test = listed.get((lost.cell, lost.id))
        place = (test.path, test.line) if test else (None, None)
        yield Annotation("failure", "Lost test", f"{lost.id}: {lost.detail}", *place)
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


def cleared_annotations(cleared: Iterable[tuple[Marker, Sequence[BlockerStatus]]]) -> Iterator[Annotation]:
    for marker, statuses in cleared:
        why = "; ".join(f"{status.blocker}: {status.wording}" for status in statuses)
        message = f"{marker.test} is still disabled, though its blocker has cleared ({why})."
        yield Annotation("warning", "Blocker cleared", message, marker.path, marker.line, marker.end_line)
