"""Read tests' recent results from stored histories."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from kernelgate.model.jobs import Cell
from kernelgate_bot.store.rows import PastResult, TestHistory

_SHOWN_PER_DEVICE = 10


class Flaky(NamedTuple):
    cell: Cell
    id: str
    flaky_runs: list[int]
    runs: int


def recent_results(history: str, test_id: str) -> tuple[PastResult, ...]:
    return TestHistory.model_validate(json.loads(history).get("tests", {}).get(test_id, {})).recent


def flakiest(histories: Mapping[Cell, str]) -> dict[str, list[Flaky]]:
    """Return each device's flakiest tests. Flaky means that it both failed and passed in one run."""
    found = defaultdict(list)
    for cell, history in histories.items():
        for test_id, stored in json.loads(history).get("tests", {}).items():
            if "flaky" in stored.get("results", ""):
                ran = [past for past in TestHistory.model_validate(stored).recent if past.status.ran]
                flaky_runs = [past.run_id for past in ran if past.flaky]
                if flaky_runs:
                    found[cell.device].append(Flaky(cell, test_id, flaky_runs, len(ran)))
    for tests in found.values():
        tests.sort(key=lambda test: (-len(test.flaky_runs), test.runs, test.id))
    return {device: found[device][:_SHOWN_PER_DEVICE] for device in sorted(found)}
