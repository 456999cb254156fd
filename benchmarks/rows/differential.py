"""Generated changes, each judged by kernelgate and by a full run of the plain tool."""

import multiprocessing
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure, need
from tests.differential.oracle import Truth
from tests.differential.trial import SEEDS_PER_PROJECT, Trial, can_record, run_and_discard

_CHANGES = int(os.environ.get("KERNELGATE_BENCH_CHANGES", "1000"))


async def measure(scratch: Path) -> list[Figure]:
    for tool in ("cc", "cmake", "make"):
        need(tool)
    trials = []
    with ProcessPoolExecutor(len(os.sched_getaffinity(0)), multiprocessing.get_context("spawn")) as pool:
        for trial in pool.map(run_and_discard, range(_CHANGES), chunksize=SEEDS_PER_PROJECT):
            trials.append(trial)
            if not trial.is_right:
                print(f"{trial}; replay: python -m tests.differential {trial.seed}", file=sys.stderr)
        seeds = filter(can_record, range(_CHANGES))
        recorded = list(pool.map(partial(run_and_discard, recorded=True), seeds, chunksize=SEEDS_PER_PROJECT))
    groups = defaultdict(list)
    for field in ("suite", "kind"):
        for trial in trials:
            groups[getattr(trial, field)].append(trial)
    return [
        _figure(name, group) for name, group in {"all": trials, **groups, "with a record": recorded}.items()
    ]


def _figure(name: str, trials: Sequence[Trial]) -> Figure:
    harmless = [trial for trial in trials if trial.truth is Truth.HARMLESS]
    faulty = [trial for trial in trials if trial.truth is not Truth.HARMLESS]
    return Figure(
        f"{len(trials):,} generated changes: {name}",
        f"{_wrong(faulty)} wrongly passed, {_wrong(harmless)} wrongly blocked",
        f"{len(faulty)} faulty, {len(harmless)} harmless by the plain tool",
        "none wrong",
        all(trial.is_right for trial in trials),
    )


def _wrong(trials: Iterable[Trial]) -> str:
    seeds = [str(trial.seed) for trial in trials if not trial.is_right]
    return f"{len(seeds)} (seeds {' '.join(seeds)})" if seeds else "0"
