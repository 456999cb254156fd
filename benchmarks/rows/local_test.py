"""`kernelgate test` beside plain pytest, with the driver's kernel cache warm for both."""

import json
import re
import sys
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.inputs.history import Commit, write_repository
from benchmarks.inputs.sample import sample_files
from benchmarks.timing import KERNELGATE, Command, interleaved


async def measure(scratch: Path) -> list[Figure]:
    write_repository(scratch, [Commit({**sample_files(), ".gitignore": "__pycache__/\n"})])
    ours, plain = interleaved(
        Command([KERNELGATE, "test", "--json"], scratch),
        Command([sys.executable, "-m", "pytest", "-q", "kernels"], scratch),
        runs=7,
        warm_up=True,
    )
    passed = sum(result["status"] == "passed" for result in json.loads(ours.output)["results"])
    assert passed == int(re.search(r"(\d+) passed", plain.output)[1]), plain.output
    return [
        Figure(
            f"`kernelgate test` on all of `kernels/` ({passed} pass)",
            f"{ours.seconds:.2f} s ({ours.seconds / plain.seconds:.2f} times)",
            f"{plain.seconds:.2f} s: `pytest kernels`",
            "at most 1.2 times",
            ours.seconds <= 1.2 * plain.seconds,
        )
    ]
