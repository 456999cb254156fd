"""The tests that take too long for `make test`."""

import subprocess
import sys
from pathlib import Path

from benchmarks.figures import Figure
from tests.support.repos import ROOT


async def measure(scratch: Path) -> list[Figure]:
    command = [sys.executable, "-m", "pytest", "-q", "--color=no", "-m", "slow", "--numprocesses=logical"]
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        print(done.stdout, file=sys.stderr)
    summary = done.stdout.splitlines()[-1].partition(" in ")[0]
    return [Figure("The tests marked `slow`", summary, "", "none fails", done.returncode == 0)]
