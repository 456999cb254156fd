"""Changes after which a build tool keeps stale files, and two ways of building them: warm and clean.

The clean build is plain CMake and CTest in a new folder. The warm one is a runner's, in its sandbox.
"""

import os
import re
import shutil
import subprocess
from contextlib import AsyncExitStack

from kernelgate.config.models import Suite, Variant
from kernelgate.model.files import CacheScope
from kernelgate.model.jobs import Device
from kernelgate.model.protocol import CloneSource
from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.adapters.ctest.project import Project
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.environments.base import Checkout
from kernelgate_runner.environments.build_site import open_build_site
from kernelgate_runner.environments.caches import ScopedCaches
from kernelgate_runner.environments.mounts import FIXED_ROOT
from kernelgate_runner.environments.sandbox import Folders, Sandbox
from kernelgate_runner.settings import RunnerSettings

LONG_AGO = 1_000_000_000
CMAKE = """\
cmake_minimum_required(VERSION 3.17)
set(CMAKE_C_COMPILER_WORKS 1)
set(CMAKE_C_ABI_COMPILED 1)
project(warm C)
enable_testing()
option(WRONG "" OFF)
configure_file(options.h.in options.h)
include_directories(${CMAKE_BINARY_DIR} first include)
include_directories(SYSTEM $ENV{SDK})
file(GLOB parts parts/*.c)
add_executable(main main.c ${parts})
add_test(NAME main COMMAND main)
add_executable(tool tool.c)
add_test(NAME tool COMMAND ${CMAKE_BINARY_DIR}/tool)
"""
MAIN = """\
#include "value.h"
#include "options.h"
#include <sdk.h>
#if __has_include("extra.h")
#define EXTRA 1
#endif
#ifndef EXTRA
#define EXTRA 0
#endif
int part(void);
int main(void) { return VALUE + WRONG + SDK + EXTRA + part(); }
"""
PLAIN = {
    "CMakeLists.txt": CMAKE,
    "main.c": MAIN,
    "tool.c": "int main(void) { return 0; }\n",
    "parts/part.c": "int part(void) { return 0; }\n",
    "include/value.h": "#define VALUE 0\n",
    "options.h.in": "#cmakedefine01 WRONG\n",
    "bad.txt": "#define VALUE 1\n",
    "good.txt": "#define VALUE 0\n",
    "../sdk/sdk.h": "#define SDK 0\n",
}


def _generating(command):
    """Return the project with a command that makes `value.h`, and declares no input."""
    rule = f"add_custom_command(OUTPUT value.h COMMAND {command} value.h)\n"
    return {"CMakeLists.txt": CMAKE + rule + "target_sources(main PRIVATE ${CMAKE_BINARY_DIR}/value.h)\n"}


_HIDING = "add_custom_target(make_it COMMAND cp ../bad.txt value.h)\nadd_dependencies(main make_it)\n"
_COPYING = """\
add_custom_command(TARGET tool POST_BUILD COMMAND cp ../good.txt copied.txt)
add_test(NAME copied COMMAND grep -q "VALUE 0" copied.txt)
"""
CHANGES = {
    # Each has what the base adds to PLAIN, and what the change does. Every one breaks a test.
    "a header with an old time": ({}, {"include/value.h": "#define VALUE 1\n"}),
    "a deleted source that was globbed": ({}, {"parts/part.c": None}),
    "a new header that hides one": ({}, {"first/value.h": "#define VALUE 1\n"}),
    "a new header that is asked for": ({}, {"include/extra.h": "\n"}),
    "an option's default": ({}, {"CMakeLists.txt": CMAKE.replace('"" OFF', '"" ON')}),
    "a removed target": ({}, {"CMakeLists.txt": CMAKE.replace("add_executable(tool tool.c)\n", "")}),
    "a system header with an old time": ({}, {"../sdk/sdk.h": "#define SDK (1)\n"}),
    "a variable": ({}, {"env": {"CFLAGS": "-DEXTRA=1"}}),
    "a generator's undeclared input": (_generating("cp ../good.txt"), {"good.txt": "#define VALUE 1\n"}),
    "a generated header with an old time": (
        _generating("cp -p ../good.txt"),
        _generating("cp -p ../bad.txt"),
    ),
    "a generated header that hides one": ({}, {"CMakeLists.txt": CMAKE + _HIDING}),
    "a file copied after linking": ({"CMakeLists.txt": CMAKE + _COPYING}, {"good.txt": "\n"}),
}


def _write(root, files):
    """Write the files with one old time, which would tell a build tool that nothing has changed."""
    for name, text in files.items():
        if text is not None and name != "env":
            path = root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            os.utime(path, (LONG_AGO, LONG_AGO))


def _outcomes(output):
    return dict(re.findall(r"Test +#\d+: (\w+) \.+[ *]*(\w+)", output))


def clean_outcomes(folder, files, generator):
    root = folder / "clean"
    shutil.rmtree(root, ignore_errors=True)
    _write(root, files)
    env = {**os.environ, "SDK": str(folder / "sdk"), **files.get("env", {})}
    script = f"cmake -S . -B build -G '{generator}' && cmake --build build"
    if subprocess.run(script, shell=True, cwd=root, env=env, capture_output=True).returncode:
        return "the build failed"
    return _outcomes(subprocess.run(["ctest"], cwd=root / "build", capture_output=True, text=True).stdout)


async def warm_outcomes(folder, work, files, generator, scope=CacheScope.of_branch("main")):  # noqa: B008
    """Build as a job with this scope does. Return the tests' outcomes, and what the build tool printed."""
    source = CloneSource(repository="o/r", clone_url="http://127.0.0.1/o/r", token="", head="0" * 40)
    async with work.temporary() as job, AsyncExitStack() as held:
        root, scratch = job / "src", job / "scratch"
        scratch.mkdir()
        _write(root, {name: text for name, text in files.items() if not name.startswith("../")})
        _write(folder / "clean", {name: text for name, text in files.items() if name.startswith("../")})
        folders = Folders(home=scratch, cache=scratch, writable=(root,), readable=(folder / "sdk",))
        sandbox = Sandbox(RunnerSettings(), folders)
        site = await open_build_site(ScopedCaches(work, source, scope, job, held), root, sandbox, "shelf")
        linked = sandbox.with_mounts(("--symlink", root, FIXED_ROOT))
        suite = Suite(
            type="ctest",
            root=".",
            configure=f"cmake -S . -B build -G '{generator}'",
            build=f"cmake --build build >>{scratch}/log",
            build_dir="build",
        )
        device = LocalDevice(Device(id="d", name="d", driver="d", driver_version="1", features=()))
        variant = Variant(env={"SDK": str(folder / "sdk"), **files.get("env", {})})
        workspace = Workspace(Checkout(root, scratch, linked, build_site=site), suite, device, variant)
        try:
            await Project(workspace).build()
        except SuiteError:
            return "the build failed", ""
        done = await workspace.run("ctest", "--test-dir", "build", timeout=60)
        return _outcomes(done.output), (scratch / "log").read_text()
