"""Export a run as JUnit and as JSON. Neither shows a better result than the check does."""

import json
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from kernelgate.engine.conclusion import Summary, verdict_of
from kernelgate.engine.run import Conclusion
from kernelgate.engine.verdict.model import CellVerdict, ChangedTest, ChangeKind, Outcome
from kernelgate.model.results import Status
from kernelgate_bot.subject import State
from kernelgate_bot.web.ansi import plain

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


class _Case(NamedTuple):
    name: str
    tag: str | None
    """None for a pass."""
    kind: str = ""
    message: str = ""
    log: str = ""
    seconds: float = 0


def _case(outcome: Outcome) -> _Case:
    result, status = outcome.result, outcome.result.status
    tag = "failure" if status.is_failure else "skipped" if status.is_off else "error"
    message = result.message or status.replace("_", " ")
    return _Case(
        result.id, None if status is Status.PASSED else tag, status, message, result.log, result.seconds
    )


def _cases(cell: CellVerdict, lost: dict[str, ChangedTest]) -> Iterator[_Case]:
    yield from (_case(outcome) for outcome in cell.outcomes if outcome.result.id not in lost)
    yield from (_Case(each.id, "failure", "lost", each.detail) for each in lost.values())
    yield from (_Case(each.summary, "error", "problem", each.summary, each.log) for each in cell.problems)


def _add_suite(root: Element, name: str, cases: list[_Case]) -> None:
    counts = {total: str(sum(case.tag == tag for case in cases)) for total, tag in _COUNTED.items()}
    seconds = f"{sum(case.seconds for case in cases):.3f}"
    suite = SubElement(root, "testsuite", {"name": name, "tests": str(len(cases)), **counts, "time": seconds})
    for case in cases:
        element = SubElement(
            suite, "testcase", classname=name, name=plain(case.name), time=f"{case.seconds:.3f}"
        )
        if case.tag:
            SubElement(element, case.tag, type=case.kind, message=plain(case.message)).text = plain(case.log)


def as_junit(state: State, summary: Summary) -> bytes:
    judgement, root = state.judgement, Element("testsuites", name="kernelgate")
    lost = judgement.changed(ChangeKind.LOST)
    for cell in judgement.cells:
        cases = _cases(cell, {each.id: each for each in lost if each.cell == cell.cell})
        _add_suite(root, plain(".".join(cell.cell)), list(cases))
    if summary.conclusion is not Conclusion.SUCCESS:
        # A job that never reported has no test case to fail.
        verdict = _Case("verdict", "error", "verdict", summary.headline, "\n".join(judgement.gaps))
        _add_suite(root, "kernelgate", [verdict])
    for total in ("tests", *_COUNTED):
        root.set(total, str(sum(int(suite.attrib[total]) for suite in root)))
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def as_json(state: State, summary: Summary) -> bytes:
    judgement = state.judgement
    report = {
        "verdict": verdict_of(state),
        "conclusion": summary.conclusion,
        "headline": summary.headline,
        "head": state.run.head_sha,
        "base": state.run.base_sha,
        "results": [
            {
                **outcome.cell._asdict(),
                "id": outcome.result.id,
                "status": outcome.result.status,
                "blame": outcome.blame,
                "explanation": outcome.explanation,
                "seconds": outcome.result.seconds,
                "launches": outcome.result.launches,
                "launches_counted_for": outcome.result.counted_for,
                "message": outcome.result.message,
                "log": "" if outcome.result.status is Status.PASSED else outcome.result.log,
            }
            for outcome in judgement.outcomes
        ],
        "lost": list(dict.fromkeys(each.id for each in judgement.changed(ChangeKind.LOST))),
        "problems": [
            {**cell.cell._asdict(), "summary": problem.summary, "log": problem.log}
            for cell in judgement.cells
            for problem in cell.problems
        ],
        "gaps": judgement.gaps,
    }
    return json.dumps(report).encode()
