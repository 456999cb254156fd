"""Reading JUnit XML. Tools disagree on how to write a test that did not run, so `status` is read too."""

import math
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from kernelgate.ansi import strip_ansi
from kernelgate.model.results import Result, Status
from kernelgate_runner.adapters.base import SuiteError
from kernelgate_runner.adapters.excerpts import clipped, failure_lines
from kernelgate_runner.adapters.reports import check_count

_SUITES = ("testsuites", "testsuite")
_NOTES = ("failure", "error", "skipped")
_RETRIES = ("flakyFailure", "flakyError", "rerunFailure", "rerunError")
"""The earlier tries of a test that its tool ran again."""
_IN_SETUP = re.compile(r"failed on setup|collection failure")
_STATUSES = {
    **dict.fromkeys(("", "run", "pass", "passed", "success", "ok", "completed"), Status.PASSED),
    **dict.fromkeys(("fail", "failed", "failure", "error"), Status.FAILED),
    **dict.fromkeys(("skip", "skipped"), Status.SKIPPED),
    **dict.fromkeys(("disabled", "suppressed"), Status.DISABLED),
}


class Case(NamedTuple):
    result: Result
    file: str | None
    line: int | None


def parse_junit(content: bytes, name: str) -> list[Case]:
    root = _document(content, name)
    if root.tag not in _SUITES:
        raise SuiteError(f"The report {name} is not JUnit XML: it starts with <{root.tag[:40]}>")
    elements = list(root.iter("testcase"))
    check_count(len(elements))
    cases = [_case(element) for element in elements]
    if not any(case.result.status.is_failure for case in cases) and _admits_failure(root):
        raise SuiteError(f"The report {name} counts a failure or an error that none of its tests has")
    return cases


def _document(content: bytes, name: str) -> Element:
    try:
        return ElementTree.fromstring(content)
    except DefusedXmlException:
        raise SuiteError(f"The report {name} declares XML entities, which are not allowed") from None
    except (ParseError, LookupError, ValueError) as error:
        problem = f"is truncated or is not XML: {error}" if content.strip() else "is empty"
        raise SuiteError(f"The report {name} {problem}") from None


def _admits_failure(root: Element) -> bool:
    return any(
        _number(suite.get(count)) or suite.find(tag) is not None
        for kind in _SUITES
        for suite in root.iter(kind)
        for count, tag in (("failures", "failure"), ("errors", "error"))
    )


def _case(case: Element) -> Case:
    name, group = case.get("name", ""), case.get("classname", "")
    notes = [child for tag in _NOTES for child in case.findall(tag)]
    retries = [child for tag in _RETRIES for child in case.findall(tag)]
    status = _status(case, notes[0] if notes else None)
    retried = status is Status.PASSED and bool(retries)
    shown = retries if retried else notes
    printed = [child for tag in ("system-out", "system-err") for child in case.findall(tag)]
    said = strip_ansi(shown[0].get("message") or "".join(shown[0].itertext())) if shown else ""
    log = strip_ansi("\n".join(filter(None, map(_content, (*shown, *printed)))))
    result = Result(
        id=name if group in ("", name) else f"{group}::{name}",
        status=status,
        seconds=_number(case.get("time")),
        message=failure_lines(said or log) if retried or status is not Status.PASSED else "",
        log=log if retried or status.is_failure else clipped(log),
        in_setup=status is Status.FAILED and bool(_IN_SETUP.match(said)),
        retried=retried,
    )
    return Case(result, case.get("file"), int(_number(case.get("line"))) or None)


def _content(element: Element) -> str:
    """Return an element's text, after its message if the text does not repeat that."""
    message, text = element.get("message", ""), "".join(element.itertext())
    return text if message in text else f"{message}\n{text}".strip()


def _status(case: Element, note: Element | None) -> Status:
    stated, ending = (case.get(key, "").lower() for key in ("status", "result"))
    if note is None:
        # GoogleTest writes a disabled test as status="notrun" result="suppressed".
        if _STATUSES.get(ending, Status.PASSED) is not Status.PASSED:
            return _STATUSES[ending]
        return _STATUSES.get(stated, Status.NOT_RUN)
    message = note.get("message", "")
    if note.tag != "skipped":
        strict_xfail = "[XPASS(strict)]" in f"{message}{note.text}"
        return Status.UNEXPECTED_PASS if strict_xfail else Status.FAILED
    if "xfail" in note.get("type", "").lower():
        return Status.EXPECTED_FAILURE
    if stated == "notrun":
        # CTest writes a missing executable as it does a skip, and only the message tells them apart.
        return Status.SKIPPED if message.startswith("SKIP_") else Status.NOT_RUN
    return Status.DISABLED if stated == "disabled" else Status.SKIPPED


def _number(text: str | None) -> float:
    try:
        number = float(text or 0)
    except ValueError:
        return 0
    return number if math.isfinite(number) and number > 0 else 0
