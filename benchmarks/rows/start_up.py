"""`kernelgate --help` beside an interpreter that does nothing."""

import sys
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.timing import KERNELGATE, Command, interleaved


async def measure(scratch: Path) -> list[Figure]:
    ours, bare = interleaved(
        Command([KERNELGATE, "--help"]), Command([sys.executable, "-c", "pass"]), runs=11, warm_up=True
    )
    assert "affected" in ours.output
    return [
        Figure(
            "`kernelgate --help`",
            f"{ours.seconds:.2f} s ({ours.seconds / bare.seconds:.1f} times)",
            f"{bare.seconds:.2f} s: `python -c pass`",
            "at most 10 times",
            ours.seconds <= 10 * bare.seconds,
        )
    ]
