"""Keep file names that are not UTF-8 out of a plan, which is stored and sent as JSON."""

from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

from kernelgate.model.jobs import Selection
from kernelgate.model.record import Record
from kernelgate.selection.model import Affected

T = TypeVar("T")


def escaped(value: T) -> T:
    r"""Return a copy of a value in whose strings each byte that is not UTF-8 is written as `\udcNN`."""
    copy: Any = value
    match copy:
        case str() if not copy.isascii():
            copy = copy.encode(errors="backslashreplace").decode()
        case tuple():
            copy = getattr(copy, "_make", tuple)(map(escaped, copy))
        case dict():
            copy = dict(map(escaped, copy.items()))
        case Record():
            copy = copy.model_copy(update=escaped(vars(copy)))
        case _ if is_dataclass(type(copy)):
            copy = replace(copy, **escaped(vars(copy)))
    result: T = copy
    return result


def selectable(affected: Affected) -> Affected:
    """Select the whole of each suite whose selection names such a file, since no runner could find it."""
    safe = escaped(affected)
    whole = {"selection": Selection(everything=True), "whole_reason": "a file's name is not UTF-8"}
    suites = {
        name: suite if suite.selection == affected.suites[name].selection else suite.model_copy(update=whole)
        for name, suite in safe.suites.items()
    }
    return safe.model_copy(update={"suites": suites})
