"""The tests that a change affects, for a terminal or for a program."""

import json
from collections.abc import Iterator, Mapping

from kernelgate.config.models import Suite
from kernelgate.model.jobs import Selection
from kernelgate.model.record_keys import device_key
from kernelgate.selection.model import Affected, AffectedSuite, describe_saving
from kernelgate_cli.terminal import one_line


def on_this_machine(affected: Affected, suites: Mapping[str, Suite]) -> Affected:
    """Replace each static selection by what is left of it, if this machine's devices have records."""
    if not any(suite.narrowed for suite in affected.suites.values()):
        return affected
    from kernelgate_runner import settings
    from kernelgate_runner.devices.discovery import find_devices

    devices = {device_key(local.device) for local in find_devices(settings.load(None))}
    shown = {name: _as_run(found, suites[name], devices) for name, found in affected.suites.items()}
    return affected.model_copy(update={"suites": shown})


def _as_run(found: AffectedSuite, suite: Suite, devices: set[str]) -> AffectedSuite:
    if not found.narrowed:
        return found
    fitting = tuple(each for each in found.narrowed if each.narrowing.device in devices)
    cells = {(device, variant) for device in suite.devices for variant in suite.variants}
    if not cells <= {each.cell[1:] for each in fitting}:
        why = "its record is from another device, driver or variant"
        return found.model_copy(update={"narrowed": (), "static_reason": why})
    kept = [each.narrowing.kept for each in fitting]
    paths = {path for each in kept for path in each.paths} & set(found.selection.paths)
    return AffectedSuite(
        selection=Selection(everything=any(each.everything for each in kept), paths=tuple(paths)),
        tests=tuple({test.id: test for each in fitting for test in each.tests}.values()),
        whole_reason=next((each.whole_reason for each in fitting if each.whole_reason), None),
        narrowed=fitting,
        fingerprint="",
    )


def static_notes(affected: Affected) -> Iterator[str]:
    for name, suite in affected.suites.items():
        if suite.static_reason:
            yield one_line(f"{name}: selection is static, as {suite.static_reason}.")


def as_json(affected: Affected) -> str:
    suites = affected.suites.items()
    records = [
        {
            **each.cell._asdict(),
            "commit": each.commit,
            "tests_saved": each.spared,
            "seconds_saved": each.seconds,
        }
        for _, suite in suites
        for each in suite.narrowed
    ]
    return json.dumps(
        {
            "tests": [{"suite": name, **vars(test)} for name, suite in suites for test in suite.tests],
            "whole_suites": [
                {"suite": name, "reason": suite.whole_reason} for name, suite in suites if suite.whole_reason
            ],
            "unreached": affected.unreached,
            **({"records": records} if records else {}),
        }
    )


def as_text(affected: Affected) -> str:
    lines = [line for name, suite in affected.suites.items() for line in _lines(name, suite)]
    lines = lines or ["No test is affected."]
    lines += [f"No test is known to use the changed kernel {path}" for path in affected.unreached]
    for each in (each for suite in affected.suites.values() for each in suite.narrowed):
        saved = describe_saving(each.spared, each.seconds)
        lines.append(f"{', '.join(each.cell)}: the record of {each.commit[:7]} saves {saved}.")
    return "\n".join(map(one_line, lines))


def _lines(name: str, suite: AffectedSuite) -> Iterator[str]:
    if suite.narrowed and not (suite.tests or suite.whole_reason or suite.selection.paths):
        return
    yield f"{name}: the whole suite" if suite.selection.everything else f"{name}:"
    if suite.whole_reason:
        yield f"  {suite.whole_reason}"
    for test in suite.tests:
        yield f"  {test.reason}" if test.path == test.id else f"  {test.id}: {test.reason}"
    gone = set(suite.selection.paths) - {test.path for test in suite.tests}
    yield from (f"  {path} is no longer a test" for path in sorted(gone))
