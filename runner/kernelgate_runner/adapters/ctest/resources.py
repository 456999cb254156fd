"""The resource specification from which CTest serves `RESOURCE_GROUPS`."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable

from kernelgate_runner.adapters.ctest.listing import CTest


def resource_spec(tests: Iterable[CTest], devices: int) -> str | None:
    """Return a specification with room for each test on the job's devices, or None if no test needs one.

    A job sees only its own devices, so their ids count from 0.
    """
    slots: dict[str, int] = defaultdict(int)
    for test in tests:
        asked = defaultdict(list)
        for group in test["RESOURCE_GROUPS"]:
            for kind, _, count in (requirement.partition(":") for requirement in group.split(",")):
                asked[kind].append(int(count))
        for kind, counts in asked.items():
            slots[kind] = max(slots[kind], max(counts) * math.ceil(len(counts) / devices))
    local = {kind: [{"id": str(n), "slots": count} for n in range(devices)] for kind, count in slots.items()}
    return json.dumps({"version": {"major": 1, "minor": 0}, "local": [local]}) if local else None
