"""/probe"""

from kernelgate.globs import id_matches
from kernelgate.model.markers import Marker
from kernelgate_bot.commands.base import Command, Effect, Refusal, Request, read_options, require_approved
from kernelgate_bot.publish.markdown import code
from kernelgate_bot.tracking.places import MARKERS_PER_JOB
from kernelgate_bot.tracking.pulls import plan_probes


def decide(request: Request) -> Effect:
    glob = read_options(request.command.arguments, ("test",)).get("test")
    require_approved(request)
    run = request.state.run
    if run.obstacle:
        raise Refusal("This commit cannot be tested; the results comment says why.")
    chosen = [marker for marker in request.markers if not glob or _is_named(marker, glob)]
    if not chosen:
        raise Refusal(f"No disabled test matches {code(glob)}." if glob else "No test is disabled.")
    changed = {file.new for file in run.plan.files}
    chosen.sort(key=lambda marker: marker.path not in changed)
    planned = plan_probes(request.subject, run, chosen, request.devices)
    if not planned:
        raise Refusal("Those tests are not disabled on any device that the suites run on.")
    reply = f"Probing {MARKERS_PER_JOB} of {len(chosen):,} disabled tests. Choose others with `test=GLOB`."
    return Effect(probes=tuple(planned), reply=reply if len(chosen) > MARKERS_PER_JOB else "")


def _is_named(marker: Marker, glob: str) -> bool:
    tests = (marker.test, *marker.reaches)
    return any(id_matches(name, (glob,)) for test in tests for name in (test, f"{marker.path}::{test}"))


COMMAND = Command(
    "probe",
    "test=*conv*",
    "Run the disabled tests with their markers taken out. Optional: `test=` (a glob).",
    decide,
)
