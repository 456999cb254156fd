"""`python -m benchmarks [NAME ...]` prints a Markdown table, and exits 1 unless every target holds."""

import argparse
import asyncio
import compileall
import importlib
import os
import platform
import re
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import psutil

from benchmarks.figures import Figure, Missing
from tests.support.repos import ROOT

ROWS = (
    "webhooks",
    "first_test",
    "second_setup",
    "local_test",
    "witness",
    "googletest",
    "builds",
    "affected",
    "recorded",
    "disabled",
    "rescan",
    "writes",
    "fleet",
    "spreading",
    "run_page",
    "growth",
    "start_up",
    "slow_tests",
    "differential",
)


def _prepare() -> None:
    """An installed copy has bytecode. No command may reach the real GitHub."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["KERNELGATE_GITHUB_API"] = "http://127.0.0.1:9"
    for part in ("core", "bot", "runner", "cli"):
        compileall.compile_dir(ROOT / part, quiet=1)


def _machine() -> str:
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpus.read_text()) if cpus.exists() else None
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}. Load at the start: {os.getloadavg()[0]:.1f}."
    )


def _measure(name: str, scratch: Path) -> list[Figure]:
    folder = scratch / name
    folder.mkdir()
    try:
        return asyncio.run(importlib.import_module(f"benchmarks.rows.{name}").measure(folder))
    except Missing as missing:
        return [missing.figure(name)]
    except Exception as error:
        traceback.print_exc()
        return [Figure(name, f"broke: {type(error).__name__}", "", "", holds=False)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(ROWS)}; default: all")
    names = list(dict.fromkeys(parser.parse_args().names or ROWS))
    if unknown := [name for name in names if name not in ROWS]:
        parser.error(f"no benchmark is named {unknown[0]}; choose from {', '.join(ROWS)}")
    _prepare()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwinding ends the servers.
    print(f"{_machine()}\n\n| Work | Figure | Baseline | Target | Holds |\n|---|---|---|---|---|", flush=True)
    started, all_hold = time.monotonic(), True
    with tempfile.TemporaryDirectory(prefix="kernelgate-bench-") as scratch:
        for name in names:
            for figure in _measure(name, Path(scratch)):
                print(figure.row, flush=True)
                all_hold &= bool(figure.holds)
    print(f"\nThe run took {time.monotonic() - started:.0f} s.")
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
