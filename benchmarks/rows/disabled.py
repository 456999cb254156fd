"""`kernelgate disabled --offline` beside a search for the markers' keywords."""

import json
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.inputs.mixed_tree import write_tree
from benchmarks.timing import KERNELGATE, Command, interleaved

FILES = 10_000
DISABLED = (KERNELGATE, "disabled", "--offline")
_KEYWORDS = "XFAIL|UNSUPPORTED|REQUIRES|RUNx|DISABLED|GTEST_SKIP|WILL_FAIL|#if 0|skip|xfail|expectedFailure"


def marked_files(output: str) -> list[str]:
    return sorted(marker["path"] for marker in json.loads(output)["markers"])


async def measure(scratch: Path) -> list[Figure]:
    marked = write_tree(scratch, FILES)
    as_json, as_text, grep = interleaved(
        Command([*DISABLED, "--json"], scratch),
        Command(DISABLED, scratch),
        Command(["git", "grep", "-InE", _KEYWORDS], scratch),
        runs=3,
    )
    assert marked_files(as_json.output) == sorted(marked)
    assert {line.partition(":")[0] for line in grep.output.splitlines()} == marked
    return [
        Figure(
            f"`disabled --offline{option}` on {FILES:,} files, cold ({len(marked)} markers)",
            f"{ours.seconds:.2f} s ({ours.seconds / grep.seconds:.1f} times)",
            f"{grep.seconds:.2f} s: `git grep -E`",
            "at most 10 times",
            ours.seconds <= 10 * grep.seconds,
        )
        for option, ours in (("", as_text), (" --json", as_json))
    ]
