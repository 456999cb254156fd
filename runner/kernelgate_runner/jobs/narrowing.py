"""Leave out of a job the tests that a record of this very device and environment spares."""

from dataclasses import replace

from kernelgate.model.jobs import Narrowing
from kernelgate.model.record_keys import device_key, file_keys
from kernelgate.model.results import Saving
from kernelgate_runner.adapters.base import Adapter
from kernelgate_runner.jobs.recording import tools_of
from kernelgate_runner.jobs.selection import Choice, traced


async def narrowed(choice: Choice, adapter: Adapter) -> tuple[Choice, Saving]:
    device = device_key(adapter.workspace.device.device)
    unfit = "its record is from another device or driver"
    for narrowing in choice.spec.narrowings:
        if narrowing.device == device:
            today = {**await adapter.environment(narrowing.environment), **tools_of(adapter.workspace)}
            differences = [name for name, value in narrowing.environment.items() if today.get(name) != value]
            if not differences:
                return await _apply(narrowing, choice, adapter)
            unfit = f"its record is from another environment ({', '.join(sorted(differences)[:3])})"
    return choice, Saving(unfit=unfit)


async def _apply(narrowing: Narrowing, choice: Choice, adapter: Adapter) -> tuple[Choice, Saving]:
    suite, static = adapter.workspace.suite, narrowing.kept
    fallback = replace(choice, everything=static.everything, reached=frozenset())
    if static.traces and not static.everything:
        fallback = await traced(fallback, static, adapter)
    kept = {*narrowing.tests, *(test.id for test in fallback.matching(choice.listing, static))}
    in_variant = replace(choice, everything=True, spec=choice.spec.model_copy(update={"exclude": ()}))
    listed = in_variant.taken(choice.listing, suite)
    keys = file_keys((test.id, test.path or "") for test in listed)
    known = {path for path, key in keys.items() if narrowing.files.get(path) == key}
    spared = frozenset(test.id for test in listed if (test.path or "") in known and test.id not in kept)
    count = sum(test.id in spared for test in choice.taken(choice.listing, suite))
    return replace(choice, spared=spared), Saving(tests=count, seconds=count * narrowing.seconds_each)
