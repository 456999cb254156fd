"""Learning which tests get to a place in C or C++ code, by making the code crash there.

No name ties a marker to a plain program, and no result shows that a test returned early.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from kernelgate.disabled.markers.scan import ScanSettings, scan_file
from kernelgate.errors import KernelgateError
from kernelgate.model.markers import Edit, Marker
from kernelgate.model.results import ListedTest, Result, Status
from kernelgate_runner.adapters.base import SuiteError
from kernelgate_runner.jobs.probe_outcomes import is_off
from kernelgate_runner.jobs.probe_runs import ProbeRuns

EARLY_RETURN = "cpp-early-return"
_TRAP = "__builtin_trap();"
_LEAVES = re.compile(rb"(?<=;)\s*(?:return|exit)\b")


async def held_by(marker: Marker, tests: Sequence[ListedTest], runs: ProbeRuns) -> dict[str, Result]:
    """Return the results of the tests that get past a marker only when it is removed.

    Raise KernelgateError if that cannot be told.
    """
    freed = await _run_edited(marker, lambda text: (*marker.removal, _trap_behind(marker, text)), tests, runs)
    suspects = [runs.listing[result.id] for result in freed if result.status.is_failure]
    marked = await _run_edited(marker, lambda text: (_trap_behind(marker, text),), suspects, runs)
    if held := {result.id: result for result in marked if result.status is Status.PASSED or is_off(result)}:
        return held
    if broken := [
        result for result in await runs.with_markers(suspects) if result.status is not Status.PASSED
    ]:
        raise KernelgateError(f"{broken[0].id} does not pass even with the marker")
    return {}


async def leaving_early(marker: Marker, tests: Sequence[ListedTest], runs: ProbeRuns) -> list[str]:
    """Return the tests that, without the marker, pass by way of another early return in its file."""
    if not any(_traps_at_returns(marker, runs.unmarker.read(marker))):
        return []
    results = await _run_edited(
        marker, lambda text: (*marker.removal, *_traps_at_returns(marker, text)), tests, runs
    )
    return [result.id for result in results if result.status is not Status.PASSED]


async def _run_edited(
    marker: Marker, edits: Callable[[bytes], Iterable[Edit]], tests: Sequence[ListedTest], runs: ProbeRuns
) -> list[Result]:
    if not tests:
        return []
    try:
        async with runs.unmarker.edited(marker, edits), runs.adapter() as adapter:
            results = await runs.run(adapter, tests)
    except SuiteError as error:
        raise KernelgateError(f"with a trap at the marker, to see which tests get there: {error}") from None
    if runs.health_error:
        raise KernelgateError(f"the device fell sick: {runs.health_error}")
    return results


def _trap_behind(marker: Marker, text: bytes) -> Edit:
    """Return a trap right after the first piece of the marker itself, as against its comment."""
    ends = sorted(edit.end for edit in marker.removal)
    at = next((end for end in ends if text.count(b"\n", 0, end - 1) + 1 >= marker.line), ends[-1])
    # A directive may follow on the next line. Within a line, the trap must stay inside any comment.
    return Edit(at, at, f"{_TRAP}\n" if text[:at].endswith(b"\n") else _TRAP)


def _traps_at_returns(marker: Marker, text: bytes) -> Iterator[Edit]:
    starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
    for other in scan_file(marker.path, text, ScanSettings()):
        if other.form == EARLY_RETURN and other.line != marker.line:
            for found in _LEAVES.finditer(text, starts[other.line - 1], starts[other.end_line]):
                yield Edit(found.start(), found.start(), _TRAP)
