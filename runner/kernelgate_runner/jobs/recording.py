"""Make a job's record from its results and from what its adapter saw."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from kernelgate.model.jobs import Cell
from kernelgate.model.record_keys import device_key, suite_key
from kernelgate.model.recording import (
    FORMAT,
    RecordedTest,
    Recording,
    Unit,
    pack,
    set_of,
)
from kernelgate.model.results import ListedTest, Result
from kernelgate_runner.adapters.base import Workspace
from kernelgate_runner.adapters.footprints import Footprints, kernel_units


def tools_of(workspace: Workspace) -> dict[str, str]:
    """Return what a record's environment says of the suite's `image` and `setup`."""
    return {"image or setup": workspace.checkout.toolset} if workspace.checkout.toolset else {}


def make_recording(
    cell: Cell,
    workspace: Workspace,
    tests: Sequence[ListedTest],
    results: Mapping[str, Result],
    footprints: Footprints,
) -> Recording:
    index = {test.id: number for number, test in enumerate(tests)}
    users: dict[Unit, list[int]] = defaultdict(list)
    for unit, ids in footprints.users.items():
        users[unit] += (index[test] for test in ids if test in index)
    for test, number in index.items():
        for unit in kernel_units(results[test].launches):
            users[unit].append(number)
    return Recording(
        format=FORMAT,
        cell=cell,
        suite=suite_key(workspace.suite),
        device=device_key(workspace.device.device),
        environment={**footprints.environment, **tools_of(workspace)},
        languages=footprints.languages,
        tests=tuple(
            RecordedTest(t.id, t.path or "", results[t.id].status, round(results[t.id].seconds, 3))
            for t in tests
        ),
        outside=tuple(sorted(footprints.outside)),
        blind=pack(set_of(number for test, number in index.items() if test not in footprints.watched)),
    ).with_uses({unit: set_of(numbers) for unit, numbers in users.items()})
