"""`kernelgate affected` beside the compiler, which must name the same tests."""

import json
import os
from pathlib import Path

from benchmarks.figures import Figure, need
from benchmarks.inputs.cpp_suite import CHANGED, write_suite
from benchmarks.timing import KERNELGATE, Command, interleaved

_TESTS = 1200
AFFECTED = (KERNELGATE, "affected", "--base", "HEAD^", "--json")


async def measure(scratch: Path) -> list[Figure]:
    need("g++")
    tests = write_suite(scratch, _TESTS)
    # Reading the system's headers would make the compiler several times slower, to no purpose.
    compiler = ["g++", "-MM", "-MG", "-nostdinc", "-Iinclude", *tests]
    ours, theirs = interleaved(Command(AFFECTED, scratch), Command(compiler, scratch), runs=3)
    rules = [rule.split()[1:] for rule in theirs.output.replace("\\\n", "").splitlines()]
    named = {rule[0] for rule in rules if CHANGED in map(os.path.normpath, rule)}
    assert 0 < len(named) < _TESTS
    assert {test["path"] for test in json.loads(ours.output)["tests"]} == named
    return [
        Figure(
            f"`affected` on {_TESTS:,} C++ tests, cold (the same {len(named)} as the compiler)",
            f"{ours.seconds:.2f} s ({theirs.seconds / ours.seconds:.1f} times faster)",
            f"{theirs.seconds:.2f} s: `g++ -MM -MG -nostdinc`",
            "at least 5 times faster",
            theirs.seconds >= 5 * ours.seconds,
        )
    ]
