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
    more = ours.seconds - bare.seconds
    return [
        Figure(
            "`kernelgate --help`",
            f"{ours.seconds:.2f} s ({more:+.2f} s)",
            f"{bare.seconds:.2f} s: `python -c pass`",
            "at most 0.25 s more",
            more <= 0.25,
        )
    ]
