"""The XML that Catch2 and doctest print as they run.

No XML parser can read it: the tests' own output is mixed in, and a crash cuts it short.
"""

import html
import re
from collections.abc import Callable, Mapping

from kernelgate.model.results import Status
from kernelgate_runner.adapters.ctest.cases.base import CaseRun, ProcessOutput

Attributes = Mapping[str, str]

PROGRESS = re.compile(rb"</?TestCase\b")

_ATTRIBUTES = r'((?:\s+[\w-]+="[^"]*")*)\s*'
_START = re.compile(rf"<TestCase{_ATTRIBUTES}>")
_FRAME = "\\?xml|Catch|Catch2TestRun|Group|Randomness|doctest|Options|TestSuite|TestCase|OverallResult\\w*"
_CHECKS = "Expression|Exception|Failure|FatalErrorCondition|Message"
_DETAILS = "Original|Expanded|Info|Warning|Text|Skip|Section|SubCase|StdOut|StdErr|Expected\\w+"
_TAG = re.compile(rf"<(/?)({_FRAME}|{_CHECKS}|{_DETAILS}){_ATTRIBUTES}[/?]?>")
_FATAL = re.compile(r'<FatalErrorCondition\b|<Exception crash="true"')


def attributes(text: str) -> Attributes:
    return {name: html.unescape(value) for name, value in re.findall(r'([\w-]+)="([^"]*)"', text)}


def elements(tag: str, text: str) -> list[Attributes]:
    """Return the attributes of each element with this tag."""
    return [attributes(found) for found in re.findall(rf"<{tag}{_ATTRIBUTES}/?>", text)]


def divide(output: str, conclude: Callable[[Attributes, str], tuple[Status | None, str]]) -> ProcessOutput:
    """Divide output among its cases. `conclude` finds a case's status and seconds in its XML."""
    before, *started = _START.split(output)
    runs, outside = [], [before]
    for opening, text in zip(started[::2], started[1::2], strict=True):
        case, (body, _, rest) = attributes(opening), text.partition("</TestCase>")
        status, seconds = conclude(case, body)
        duration = float(seconds) if re.fullmatch(r"\d+(\.\d+)?(e-\d+)?", seconds) else 0
        runs.append(
            CaseRun(case.get("name", ""), None if _FATAL.search(body) else status, _text(body), duration)
        )
        outside.append(rest)
    return ProcessOutput(runs, _text("".join(outside[:-1])), _text(outside[-1]))


def _text(xml: str) -> str:
    lines = html.unescape(_TAG.sub(_describe, xml)).splitlines()
    text = "".join(f"{line.strip()}\n" for line in lines if line.strip())
    return text.replace("with expansion:\n", "with expansion: ")


def _describe(tag: re.Match[str]) -> str:
    closing, name, details = tag[1], tag[2], attributes(tag[3])
    if closing:
        return ""
    if name in ("Section", "SubCase"):
        return f"in {details.get('name')}:"
    if name in _CHECKS.split("|") and details.get("success") != "true":
        place = f"{details['filename']}:{details.get('line')}: " if "filename" in details else ""
        kind = details.get("type", name)
        return f"{place}warning:" if "WARN" in kind else f"{place}error: {kind}"
    return "with expansion:" if name == "Expanded" else ""
