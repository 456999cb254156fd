"""What `kernelgate probe --test` probes. The tests that it names are run once, to see which are off."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kernelgate.config.models import Config
from kernelgate.disabled.markers.index import MarkerIndex
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.disabled.probes import can_override, is_named, names_of, suites_to_probe
from kernelgate.disabled.unmarked import unmarked_test
from kernelgate.engine.places import Place
from kernelgate.model.jobs import Job, NewJob, Selection, TestJob, TestSpec
from kernelgate.model.markers import Marker


class Choice(NamedTuple):
    markers: list[Marker]
    jobs: Sequence[Job] = ()
    """Those that were run to make it."""


def choose(
    globs: Sequence[str],
    markers: Sequence[Marker],
    places: Sequence[Place],
    config: Config,
    settings: ScanSettings,
    run: Callable[[Sequence[NewJob]], Sequence[Job]],
) -> Choice:
    """Return the markers on the tests that the globs name, and a stand-in for each that is off with none."""
    chosen = {marker for marker in markers if is_named(marker, globs)}
    known = {name for marker in chosen for name in names_of(marker)}
    unknown = tuple(glob for glob in globs if glob not in known)
    jobs = run([_job(place, config, unknown) for place in places]) if unknown else ()
    unmarked: dict[tuple[str, str], Marker] = {}
    for job in TestJob.among(jobs):
        suite = job.spec.cell.suite
        own = [marker for marker in markers if suite in suites_to_probe(marker, config.suites)]
        index = MarkerIndex(own, job.report.planned, config.suites[suite].type)
        reasons = {result.id: result.message for result in job.report.results if result.status.is_off}
        for test in job.report.planned:
            chosen.update(on_it := index.on(test))
            if (test.off or test.id in reasons) and not any(map(can_override, on_it)):
                stand_in = unmarked_test(suite, test, reasons.get(test.id, test.reason), settings)
                unmarked.setdefault((suite, test.id), stand_in)
    return Choice([*(marker for marker in markers if marker in chosen), *unmarked.values()], jobs)


def _job(place: Place, config: Config, globs: tuple[str, ...]) -> NewJob:
    suite = config.suites[place.cell.suite]
    spec = TestSpec(cell=place.cell, suite=suite, selection=Selection(everything=True), only_globs=globs)
    return NewJob(spec=spec, device=place.rule)
