"""What `kernelgate probe` prints."""

import json
import sys
from collections.abc import Iterator

from kernelgate.disabled.probes import Action
from kernelgate.model.jobs import Cell
from kernelgate.model.markers import UNMARKED
from kernelgate.model.results import ProbeOutcome, ProbeResult
from kernelgate_cli.disabled.probes import Findings, Probed
from kernelgate_cli.terminal import one_line

_MESSAGE_LINES = 3


def as_json(findings: Findings) -> str:
    return json.dumps(
        {
            "probes": [row for probed in findings.markers for row in _json_rows(probed)],
            "patch": findings.patch,
            "problems": findings.problems,
            "left_out": [{"path": file.path, "reason": file.reason} for file in findings.left_out],
        }
    )


def as_text(findings: Findings, *, on_terminal: bool) -> str:
    """Format the findings, ending with the patch. In a pipe that is left intact, for `git apply`."""
    lines = [line for probed in findings.markers for line in _lines(probed)] or ["No test is disabled."]
    lines += [f"Left out: {file.path}: {file.reason}" for file in findings.left_out]
    lines += [f"Problem: {problem}" for problem in findings.problems]
    patch = findings.patch
    if patch:
        lines += ["Nothing was changed. `git apply` takes this patch:", ""]
    if on_terminal:
        patch = "\n".join(one_line(line.removesuffix("\r").expandtabs()) for line in patch.split("\n"))
    return "".join(f"{one_line(line)}\n" for line in lines) + patch


def show_progress(cell: Cell, result: ProbeResult) -> None:
    if result.applies and sys.stderr.isatty():
        print(
            one_line(
                f"{_title(result.path, result.line, result.test)} on {_where(cell)}: {_outcome(result)}"
            ),
            file=sys.stderr,
        )


def _json_rows(probed: Probed) -> Iterator[dict[str, object]]:
    marker = probed.marker
    common = {"path": marker.path, "line": marker.line, "test": marker.test, "action": probed.decision.action}
    for cell, result in probed.results:
        outcome = result.model_dump(include={"outcome", "runs", "failures", "message"})
        yield {**common, **cell._asdict(), **outcome}
    if not probed.results:
        nothing = {"outcome": ProbeOutcome.NOT_PROBED, "runs": 0, "failures": 0}
        yield {**common, **dict.fromkeys(Cell._fields), **nothing, "message": probed.decision.reason}


def _lines(probed: Probed) -> Iterator[str]:
    marker, decision = probed.marker, probed.decision
    yield _title(marker.path, marker.line, marker.test) + "  (no marker)" * (marker.form == UNMARKED)
    for cell, result in probed.results:
        yield f"  {_where(cell)}: {_outcome(result)}"
        yield from (f"      {line}" for line in result.message.splitlines()[:_MESSAGE_LINES])
    action = f"narrow to `{decision.condition}`" if decision.action is Action.NARROW else decision.action
    yield from (f"  -> {action}: {decision.reason}", "")


def _title(path: str, line: int, test: str) -> str:
    return f"{path}:{line}" + f"  {test}" * (test != path) if line else test


def _where(cell: Cell) -> str:
    return f"{cell.device} ({cell.suite}, {cell.variant})"


def _outcome(result: ProbeResult) -> str:
    if result.outcome is ProbeOutcome.NOT_PROBED:
        return "not probed"
    return f"{result.outcome} ({result.runs - result.failures} of {result.runs} runs passed)"
