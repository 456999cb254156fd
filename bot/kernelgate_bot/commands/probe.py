"""/probe"""

from kernelgate.disabled.probes import named_among
from kernelgate.engine.places import MARKERS_PER_JOB
from kernelgate_bot.commands.base import Command, Effect, Invocation, Refusal, read_options, require_approved
from kernelgate_bot.publish.markdown import code
from kernelgate_bot.tracking.pulls import plan_probes


def decide(call: Invocation) -> Effect:
    glob = read_options(call.command.arguments, ("test",)).get("test")
    require_approved(call)
    run = call.state.run
    if run.plan_error:
        raise Refusal("This commit cannot be tested; the results comment says why.")
    chosen = list(named_among(call.markers, [glob]) if glob else call.markers)
    if not chosen:
        raise Refusal(f"No disabled test matches {code(glob)}." if glob else "No test is disabled.")
    changed = {file.new for file in run.plan.files}
    chosen.sort(key=lambda marker: marker.path not in changed)
    planned = plan_probes(call.state, chosen)
    if not planned:
        raise Refusal("Those tests are not disabled on any device that the suites run on.")
    reply = f"Probing {MARKERS_PER_JOB} of {len(chosen):,} disabled tests. Choose others with `test=GLOB`."
    return Effect(queue=planned, reply=reply if len(chosen) > MARKERS_PER_JOB else "")


COMMAND = Command(
    "probe",
    "test=*conv*",
    "Run the disabled tests, to see whether they pass now. Optional: `test=` (a glob).",
    decide,
    reads_markers=True,
)
