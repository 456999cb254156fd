"""Timing whole processes."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

KERNELGATE = Path(sys.executable).with_name("kernelgate")

_METER = Path(__file__).with_name("meter.py")
_LONGEST_SECONDS = 300


class Command(NamedTuple):
    words: Sequence[str | Path]
    cwd: Path | None = None


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(command: Command) -> Timing:
    with (
        tempfile.NamedTemporaryFile("r") as figures,
        subprocess.Popen(
            [sys.executable, "-I", "-S", _METER, figures.name, *command.words],
            cwd=command.cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        ) as process,
    ):
        try:
            output, errors = process.communicate(timeout=_LONGEST_SECONDS)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        assert process.returncode == 0, f"{command.words[:4]}: {output[-2000:]}{errors[-2000:]}"
        seconds, kibibytes = map(float, figures.read().split())
    return Timing(seconds, kibibytes * 1024 / 1e6, output)


def interleaved(*commands: Command, runs: int, warm_up: bool = False) -> list[Timing]:
    """Each command's medians. They take turns, so that a change in the machine's load falls on all."""
    rounds = [[timed(command) for command in commands] for _ in range(warm_up + runs)][warm_up:]
    return [
        Timing(median(it.seconds for it in each), median(it.megabytes for it in each), each[-1].output)
        for each in zip(*rounds, strict=True)
    ]
