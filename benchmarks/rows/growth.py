"""Time and peak memory of whole processes at ten times the size."""

import json
import sys
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.inputs.cpp_suite import write_suite
from benchmarks.inputs.junit import write_report
from benchmarks.inputs.mixed_tree import write_tree
from benchmarks.rows.affected import AFFECTED
from benchmarks.rows.disabled import DISABLED, marked_files
from benchmarks.timing import Command, interleaved

_ROOT = Path(__file__).parents[2]
_PARSE = """
import pathlib, sys
from kernelgate_runner.adapters.junit import parse_junit
cases = parse_junit(pathlib.Path(sys.argv[1]).read_bytes(), "report")
print(len(cases), sum(case.result.status.is_failure for case in cases))
"""


def _affected(path: Path, size: int):
    write_suite(path, size)
    return Command(AFFECTED, path), lambda output: 0 < len(json.loads(output)["tests"]) < size


def _disabled(path: Path, size: int):
    marked = write_tree(path, size)
    return Command([*DISABLED, "--json"], path), lambda output: marked_files(output) == sorted(marked)


def _report(path: Path, size: int):
    failures = write_report(path, size)
    return Command([sys.executable, "-c", _PARSE, path]), lambda output: output == f"{size} {failures}\n"


def _judging(suite_type: str, path: Path, size: int):
    command = Command([sys.executable, "-m", "benchmarks.inputs.marked_run", suite_type, str(size)], _ROOT)
    return command, lambda output: output == f"{size}\n"


_WORK = (
    ("`affected` on {:,} tests", _affected, 1200),
    ("`disabled` on {:,} files", _disabled, 2000),
    ("Parsing a report of {:,} tests", _report, 20_000),
    *(
        (f"Judging {{:,}} newly marked {name} tests", partial(_judging, name), 500)
        for name in ("pytest", "lit", "ctest", "command")
    ),
)


async def measure(scratch: Path) -> list[Figure]:
    figures = []
    for work, prepare, size in _WORK:
        commands, checks = zip(*(prepare(scratch / f"{size}-{n}", size * n) for n in (1, 10)), strict=True)
        small, large = interleaved(*commands, runs=3)
        assert checks[0](small.output), work
        assert checks[1](large.output), work
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        figures.append(
            Figure(
                work.format(size * 10),
                f"{large.seconds:.2f} s ({time:.1f} times), {large.megabytes:.0f} MB ({memory:.1f} times)",
                f"{small.seconds:.2f} s, {small.megabytes:.0f} MB: a tenth of the size",
                "time and memory at most 12 times",
                max(time, memory) <= 12,
            )
        )
    return figures
