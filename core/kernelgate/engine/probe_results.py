"""Read probe jobs' reports."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from kernelgate.disabled.probes import OUT_OF_TIME
from kernelgate.engine.places import place_key, place_name
from kernelgate.model.jobs import Job, JobState, ProbeJob
from kernelgate.model.markers import Marker
from kernelgate.model.results import ProbeOutcome, ProbeResult

_SILENCE = {
    JobState.DONE: "its runner gave no result",
    JobState.ABANDONED: "runners kept failing",
    JobState.NO_DEVICE: "no runner has this device",
}


class ProbedMarker(NamedTuple):
    marker: Marker
    places: list[tuple[str, ProbeResult]]
    """Where it applies."""
    pending: bool


def results_of(job: ProbeJob) -> Iterator[tuple[Marker, ProbeResult]]:
    """Pair each marker with its result, by order, since two markers may share a line."""
    for marker, result in zip_longest(job.spec.probes, job.report.probes[: len(job.spec.probes)]):
        if result and (result.path, result.line) == (marker.path, marker.line):
            if result.message != OUT_OF_TIME:
                yield marker, result
        elif job.state in _SILENCE:
            why = next((problem.summary for problem in job.report.problems), _SILENCE[job.state])
            yield (
                marker,
                ProbeResult(
                    path=marker.path,
                    line=marker.line,
                    test=marker.test,
                    outcome=ProbeOutcome.NOT_PROBED,
                    message=why,
                ),
            )


def probed_markers(jobs: Sequence[Job]) -> list[ProbedMarker]:
    """Return, for each marker that these jobs probe, its latest result in each place."""
    latest: dict[Marker, dict[str, tuple[str, ProbeResult]]] = {}
    pending: set[Marker] = set()
    for job in ProbeJob.among(jobs):
        if job.unfinished:
            pending.update(job.spec.probes)
            latest.update({marker: {} for marker in job.spec.probes if marker not in latest})
        else:
            for marker, result in results_of(job):
                found = place_name(job.spec.cell, job.device), result
                latest.setdefault(marker, {})[place_key(job.spec.cell, job.rule)] = found
    return [
        ProbedMarker(marker, [each for each in places.values() if each[1].applies], marker in pending)
        for marker, places in latest.items()
    ]
