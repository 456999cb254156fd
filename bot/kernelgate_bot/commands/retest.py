"""/retest"""

from collections.abc import Iterator, Mapping

from kernelgate import limits
from kernelgate.engine.known_failures import newly_retested, pinned, pins_of, tests_to_clear
from kernelgate.engine.narrowing import as_required, device_choices, on_device, with_spec
from kernelgate.engine.plan.model import PlannedJob
from kernelgate.engine.run import Purpose
from kernelgate.engine.verdict.model import CellVerdict, ChangeKind, Verdict
from kernelgate.globs import id_matches
from kernelgate.model.jobs import Cell, JobState
from kernelgate.model.results import Status
from kernelgate_bot.commands.base import (
    Command,
    Effect,
    Invocation,
    Refusal,
    pick,
    read_options,
    require_active,
    require_approved,
)
from kernelgate_bot.publish.markdown import code
from kernelgate_bot.subject import State

KEYS = ("device", "suite", "variant", "test", "repeat")
SCOPES = ("failed", "all", "everything")


def decide(call: Invocation) -> Effect:
    options = read_options(call.command.arguments, KEYS, SCOPES)
    state, run = call.state, call.state.run
    require_active(call)
    everything, plain = options.get("") == "everything", options.keys() <= {""}
    if everything and not plain:
        raise Refusal("`everything` takes no other argument. Narrow it with another `/retest` afterwards.")
    if not run.plan.jobs:
        if run.plan_error or plain:
            return Effect(plan_again=True, everything=everything)
        raise Refusal("This change affects no test. `/retest everything` runs them all.")
    require_approved(call)
    stale_merge = run.purpose is Purpose.CHANGE and run.config.verdict.merge and call.base_tip != run.base_sha
    if everything or (stale_merge and plain and options.get("") != "failed"):
        failures = newly_retested(state, call.command.author, {each.cell for each in state.judgement.cells})
        return Effect(plan_again=True, everything=everything, retested=list(failures))
    return _within_run(call, options)


def _within_run(call: Invocation, options: Mapping[str, str]) -> Effect:
    """Queue jobs on the commits that the run already tests."""
    state, repeat = call.state, _repeat(options.get("repeat", "1"))
    verdicts = {each.cell: each for each in state.judgement.cells}
    general = options.keys() <= {"", "repeat"} and options.get("") != "failed"
    replaced = _stranded(state) if general else set()
    asked_for = {job.spec.cell for job in state.tests if job.rule.required and not general}
    queue: list[PlannedJob] = []
    planned: list[PlannedJob] = []
    for job in _chosen(call, options):
        cell, verdict = job.spec.cell, verdicts.get(job.spec.cell)
        changes = _narrowing(state, verdict, options)
        if changes is None or cell in replaced:
            continue
        pins = pins_of(verdict, job.pins) or job.pins
        wanted = pinned(job, pins) if pins or cell in asked_for else job
        queue += with_spec(wanted, **changes, repeat=repeat).pinned_jobs()
        if not changes:
            replaced.add(cell)
            planned += [wanted] * bool(pins)
    if not (queue or replaced):
        failed = "failed " * (options.get("") == "failed")
        raise Refusal(
            f"No {failed}test matches {code(options['test'])}."
            if "test" in options
            else "Nothing has failed."
        )
    return Effect(
        queue=queue,
        planned=planned,
        replace=[job.id for job in state.tests if job.spec.cell in replaced],
        retested=list(newly_retested(state, call.command.author, {job.spec.cell for job in queue})),
    )


def _repeat(typed: str) -> int:
    if not (typed.isdecimal() and len(typed) < 9 and 1 <= int(typed) <= limits.REPEATS):
        raise Refusal(f"`repeat=` takes a number from 1 to {limits.REPEATS}, not {code(typed, 60)}.")
    return int(typed)


def _chosen(call: Invocation, options: Mapping[str, str]) -> list[PlannedJob]:
    state = call.state
    chosen = list(state.run.plan.jobs)
    if "device" not in options:
        chosen += _unsettled_extras(state)
    for key in ("suite", "variant"):
        if key in options:
            valid = list(dict.fromkeys(getattr(job.spec.cell, key) for job in chosen))
            names = {pick(f"{key} for this change", typed, valid) for typed in options[key].split(",")}
            chosen = [job for job in chosen if getattr(job.spec.cell, key) in names]
    if "device" not in options:
        return chosen
    rules = device_choices(state.run.config, state.fleet)
    devices = dict.fromkeys(pick("device", typed, rules) for typed in options["device"].split(","))
    moved = [job for device in devices for job in on_device(chosen, device, rules[device], state.fleet)]
    # A cell that is held to the driver on which it failed stays so.
    held = {job.spec.cell: as_required(job) for job in chosen}
    return [held.get(job.spec.cell, job) for job in moved]


def _extra_cells(state: State) -> list[CellVerdict]:
    planned = {job.spec.cell for job in state.run.plan.jobs}
    return [each for each in state.judgement.cells if each.cell not in planned]


def _unsettled_extras(state: State) -> Iterator[PlannedJob]:
    """Yield jobs for the cells beyond the plan that fail, or that ended without passing."""
    for extra in _extra_cells(state):
        ended = extra.state not in (JobState.QUEUED, JobState.RUNNING)
        if extra.verdict is Verdict.FAIL or (ended and extra.verdict is not Verdict.PASS):
            job = next(job for job in state.tests if job.spec.cell == extra.cell)
            whole = job.spec.model_copy(update={"only": None, "only_globs": (), "exclude": ()})
            yield PlannedJob(spec=whole, device=job.rule)


def _stranded(state: State) -> set[Cell]:
    """Return the cells beyond the plan whose device never came. A general retest lets go of them."""
    offered = {job.spec.cell for job in state.tests if job.unfinished and not job.deadline}
    return {each.cell for each in _extra_cells(state) if not each.devices} - offered


def _narrowing(
    state: State, verdict: CellVerdict | None, options: Mapping[str, str]
) -> dict[str, object] | None:
    """Return how to narrow a cell's job: not at all, to some tests, or (None) to leave the cell alone."""
    globs = (options["test"],) if "test" in options else ()
    outcomes = [
        each
        for each in (verdict.outcomes if verdict else ())
        if not globs or id_matches(each.result.id, globs)
    ]
    if sum(len(each.retest_with) for each in outcomes) > limits.TESTS_PER_JOB:
        return {}  # Nearly every test is needed, and listing them would take quadratic time.
    if options.get("") != "failed":
        if globs and not outcomes and verdict and verdict.state is JobState.DONE:
            return None
        if globs and any(each.retest_with for each in outcomes):
            return {"only": tests_to_clear(outcomes)}
        return {"only_globs": globs} if globs else {}
    if verdict is None or verdict.verdict is Verdict.PASS or verdict.unfinished:
        return None
    failed = tests_to_clear(
        [
            each
            for each in outcomes
            if each.blocks or each.result.status.is_failure or each.result.status is Status.NOT_RUN
        ]
    )
    if globs:
        return {"only": failed} if failed else None
    lost = any(each.cell == verdict.cell for each in state.judgement.changed(ChangeKind.LOST))
    return (
        {"only": failed}
        if failed and verdict.state is JobState.DONE and not (verdict.problems or lost)
        else {}
    )


COMMAND = Command(
    "retest",
    "device=gpu test=*conv* repeat=10",
    "Run the affected tests again. All optional: `device=`, `suite=` and `variant=` (names, with commas), "
    "`test=` (a glob), `repeat=`, and `failed` or `all`. `everything` runs every test of every suite.",
    decide,
    reads_base=True,
)
