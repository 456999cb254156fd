"""A CMake project on two devices, built on a runner that has none, beside plain ninja and CTest."""

import asyncio
import json
import sqlite3
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.deployment import local_github, runner_tokens, serving_bot, started, verdicts
from benchmarks.figures import Figure, need
from benchmarks.timing import KERNELGATE
from tests.support.hub import create_project, eventually

_TESTS, _TEST_SECONDS = 12, 2
_CONFIG = """\
suites:
  lib:
    type: ctest
    root: tests
    devices: [a, b]
    configure: cmake -S . -B build -G Ninja
    build: cmake --build build -j1
    build_dir: build
    build_on: compilers
devices: {a: {match: a}, b: {match: b}}
branches: {watch: []}
"""
_CMAKE = f"""\
cmake_minimum_required(VERSION 3.17)
project(generated CXX)
enable_testing()
add_library(lib SHARED tests/lib.cpp)
foreach(number RANGE 1 {_TESTS})
  add_executable(test_${{number}} tests/test_${{number}}.cpp)
  target_link_libraries(test_${{number}} lib)
  add_test(NAME test_${{number}} COMMAND test_${{number}})
endforeach()
"""
_TEST = """\
#include <map>
#include <string>
int work();
int main() {{ return std::map<int, std::string>().count({}) + work(); }}
"""
_LIB = "#include <unistd.h>\nint work() {{ return sleep({}) * {}; }}\n"
_DEVICE = {"health": "true", "version": "echo 1"}
RUNNERS = [
    {"opencl": {"enabled": False}, "features": ["compilers"]},
    {"opencl": {"enabled": False}, "devices": {name: {**_DEVICE, "features": [name]} for name in "ab"}},
]


class Push(NamedTuple):
    conclusion: str
    builds: list[float]
    """The seconds of each build job that ran, from its lease to its end."""
    devices: list[float]
    """Likewise, of each test job."""
    tests: list[float]
    """The seconds that the tests of each took."""


def _push(database: Path, conclusion: str) -> Push:
    with closing(sqlite3.connect(database)) as connection:
        newest = "run_id = (SELECT max(id) FROM runs WHERE kind = 'pull') AND started_at"
        rows = connection.execute(
            f"SELECT spec, report, ended_at - started_at FROM jobs WHERE {newest}"
        ).fetchall()
    tests = [
        (json.loads(report), seconds) for spec, report, seconds in rows if "commits" not in json.loads(spec)
    ]
    return Push(
        conclusion,
        [seconds for spec, _, seconds in rows if "commits" in json.loads(spec)],
        [seconds for _, seconds in tests],
        [sum(result.get("seconds", 0) for result in report.get("results", ())) for report, _ in tests],
    )


async def through_the_bot(
    scratch: Path, files: Mapping[str, str], edits: Sequence[Mapping[str, str]], runners: Sequence[object]
) -> list[Push]:
    """Push each edit to one pull request, and wait for its verdict."""
    database_url, pushes = f"sqlite:///{scratch}/bot.db", []
    async with local_github(scratch) as hub:
        project = await create_project(hub, files)
        tokens = await runner_tokens(project, database_url, len(runners))
        async with serving_bot(project, scratch, database_url, paced=False) as bot:
            with ExitStack() as stack:
                for number, (settings, token) in enumerate(zip(runners, tokens, strict=True)):
                    config, log = scratch / f"runner-{number}.yml", scratch / f"runner-{number}.log"
                    config.write_text(json.dumps({**settings, "work_dir": f"work-{number}"}))
                    words = [KERNELGATE, "runner", "--config", config, "--url", bot.url]
                    stack.enter_context(started(words, {"KERNELGATE_RUNNER_TOKEN": token}, log))
                    await eventually(lambda log=log: "is serving" in log.read_text())
                for edit in edits:
                    sha = await project.maintainer.push("change", edit)
                    if not pushes:
                        await project.maintainer.open_pull("change")
                    async with asyncio.timeout(1800):
                        while not (conclusion := verdicts(project).get(sha)):
                            await asyncio.sleep(0.5)
                    pushes.append(_push(scratch / "bot.db", conclusion))
    return pushes


def by_hand(folder: Path, files: Mapping[str, str], command: str) -> float:
    """Write the files, and return the seconds that the command then takes."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    start = time.monotonic()
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)
    return time.monotonic() - start


async def measure(scratch: Path) -> list[Figure]:
    for tool in ("bwrap", "cmake", "ninja", "c++"):
        need(tool)
    files = {f"tests/test_{number}.cpp": _TEST.format(number) for number in range(1, _TESTS + 1)}
    files |= {".github/kernelgate.yml": _CONFIG, "CMakeLists.txt": _CMAKE}
    files["tests/lib.cpp"] = _LIB.format(_TEST_SECONDS, 1)
    edits = [{"tests/lib.cpp": _LIB.format(_TEST_SECONDS, factor)} for factor in (2, 3)]
    first, push = await through_the_bot(scratch, files, edits, RUNNERS)
    plain = scratch / "plain"
    by_hand(plain, files | edits[0], "cmake -S . -B build -G Ninja && ninja -C build -j1")
    ninja, ctest = (
        by_hand(plain, edits[1], "ninja -C build -j1"),
        by_hand(plain, {}, "ctest --test-dir build"),
    )
    passed, building, device = push.conclusion == "success", sum(push.builds), max(push.devices)
    return [
        Figure(
            "Builds for a push that is tested on two devices",
            f"{len(push.builds)}; the first push, which builds the base too, {len(first.builds)}",
            "",
            "one",
            passed and len(push.builds) == 1 and len(push.devices) == 2,
        ),
        Figure(
            f"Device time of a job with {_TESTS} compiled tests",
            f"{device:.1f} s ({device / ctest:.2f} times)",
            f"{ctest:.1f} s: `ctest`",
            "at most 1.15 times",
            passed and device <= 1.15 * ctest,
        ),
        Figure(
            "The build job of a one-file push",
            f"{building:.1f} s ({building / ninja:.2f} times)",
            f"{ninja:.1f} s: an incremental `ninja`",
            "at most 1.5 times, plus 10 s",
            passed and building <= 1.5 * ninja + 10,
        ),
    ]
