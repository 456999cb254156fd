"""Export a run as JUnit and as JSON. Neither shows a better result than the check does."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from kernelgate.engine.conclusion import Summary, verdict_of
from kernelgate.engine.run import Conclusion
from kernelgate.engine.verdict.as_data import device_data, judgement_data
from kernelgate.engine.verdict.model import CellVerdict, ChangedTest, ChangeKind, Outcome, Verdict
from kernelgate.model.jobs import Device
from kernelgate.model.results import Status
from kernelgate_bot.subject import State
from kernelgate_bot.web.ansi import plain
from kernelgate_bot.web.outlook import Outlook, Stage

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


class _Case(NamedTuple):
    name: str
    tag: str | None
    """None for a pass."""
    kind: str = ""
    message: str = ""
    log: str = ""
    seconds: float = 0
    device: Device | None = None


def device_models(devices: Iterable[Device]) -> list[Device]:
    """Return one device for each name with its driver."""
    return list({(each.name, each.driver, each.driver_version): each for each in devices}.values())


def _case(outcome: Outcome) -> _Case:
    result, status = outcome.result, outcome.result.status
    tag = "failure" if status.is_failure or outcome.blocks else "skipped" if status.is_off else "error"
    message = result.message or status.replace("_", " ")
    passed = status is Status.PASSED and not outcome.blocks
    return _Case(
        result.id, None if passed else tag, status, message, result.log, result.seconds, outcome.device
    )


def _cases(cell: CellVerdict, lost: dict[str, ChangedTest]) -> Iterator[_Case]:
    yield from (_case(outcome) for outcome in cell.outcomes if outcome.result.id not in lost)
    yield from (_Case(each.id, "failure", "lost", each.detail) for each in lost.values())
    yield from (_Case(each.summary, "error", "problem", each.summary, each.log) for each in cell.problems)


def _add_properties(element: Element, properties: Sequence[tuple[str, str | None]]) -> None:
    if properties:
        holder = SubElement(element, "properties")
        for name, value in properties:
            SubElement(holder, "property", name=name, value=plain(value or ""))


def _add_suite(root: Element, name: str, cases: list[_Case], devices: Sequence[Device] = ()) -> None:
    counts = {total: str(sum(case.tag == tag for case in cases)) for total, tag in _COUNTED.items()}
    seconds = f"{sum(case.seconds for case in cases):.3f}"
    suite = SubElement(root, "testsuite", {"name": name, "tests": str(len(cases)), **counts, "time": seconds})
    _add_properties(suite, [pair for device in devices for pair in device_data(device).items()])
    for case in cases:
        element = SubElement(
            suite, "testcase", classname=name, name=plain(case.name), time=f"{case.seconds:.3f}"
        )
        if case.device and len(devices) > 1:
            _add_properties(element, list(device_data(case.device).items()))
        if case.tag:
            SubElement(element, case.tag, type=case.kind, message=plain(case.message)).text = plain(case.log)


def _check(summary: Summary, outlook: Outlook) -> Summary:
    """Return the run's verdict, or the check's where only the run's is green."""
    if check := outlook.overruled_by:
        why = "Superseded. Now" if outlook.stage is Stage.SUPERSEDED else "This run passed. Its check"
        return Summary(check.conclusion, f"{why}: {check.headline}")
    return summary


def _reasons(state: State) -> Iterator[str]:
    """Yield what keeps the check from passing and is no test's or job's failure."""
    if error := state.run.plan_error:
        yield f"{error.path}:{error.line}: {error.problem}" if error.path else error.problem
    yield from state.judgement.gaps


def as_junit(state: State, summary: Summary, outlook: Outlook) -> bytes:
    judgement, root = state.judgement, Element("testsuites", name="kernelgate")
    lost = judgement.changed(ChangeKind.LOST)
    for cell in judgement.cells:
        cases = _cases(cell, {each.id: each for each in lost if each.cell == cell.cell})
        _add_suite(root, plain(".".join(cell.cell)), list(cases), device_models(cell.devices))
    if (check := _check(summary, outlook)).conclusion is not Conclusion.SUCCESS:
        # A job that never reported has no test case to fail.
        verdict = _Case("verdict", "error", "verdict", check.headline, "\n".join(_reasons(state)))
        _add_suite(root, "kernelgate", [verdict])
    for total in ("tests", *_COUNTED):
        root.set(total, str(sum(int(suite.attrib[total]) for suite in root)))
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _time_and_log(outcome: Outcome) -> dict[str, object]:
    result = outcome.result
    return {"seconds": result.seconds, "log": "" if result.status is Status.PASSED else result.log}


def as_json(state: State, summary: Summary, outlook: Outlook) -> bytes:
    run, judgement, check = state.run, state.judgement, _check(summary, outlook)
    verdict = verdict_of(state)
    if verdict is Verdict.PASS and check.conclusion is not Conclusion.SUCCESS:
        verdict = Verdict.INCOMPLETE
    report = {
        "verdict": verdict,
        "conclusion": check.conclusion,
        "headline": check.headline,
        "superseded": outlook.stage is Stage.SUPERSEDED,
        "head": run.head_sha,
        "base": run.base_sha,
        "error": run.plan_error and run.plan_error.model_dump(),
        **judgement_data(judgement, _time_and_log),
        "gaps": judgement.gaps,
    }
    return json.dumps(report).encode()
