"""Tests that stop using the device, and jobs that hold several, through `kernelgate test` on real PoCL."""

import json
import subprocess

import pytest

from tests.support.judged import CONFIG, lit_config
from tests.support.needs import need_program
from tests.support.opencl import DEBIAN, need_device
from tests.support.repos import kernelgate

PROGRAM = """
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>
/* `host` does nothing, `launch` runs a kernel, and a number checks how many devices there are. */
int main(int argc, char **argv) {
  cl_platform_id platform; cl_device_id device; cl_uint count;
  const char *source = "kernel void nothing() {}";
  if (!strcmp(argv[1], "host")) return 0;
  clGetPlatformIDs(1, &platform, 0);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, &count);
  if (strcmp(argv[1], "launch")) return count != atoi(argv[1]);
  cl_context context = clCreateContext(0, 1, &device, 0, 0, 0);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, 0);
  cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);
  clBuildProgram(program, 1, &device, "", 0, 0);
  return clEnqueueTask(queue, clCreateKernel(program, "nothing", 0), 0, 0, 0) || clFinish(queue);
}
"""
POCL = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}
REPORT = "<testsuite><testcase name='a'/></testsuite>"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    need_device(DEBIAN)
    path = tmp_path_factory.mktemp("program") / "program"
    subprocess.run(["gcc", "-xc", "-", "-o", path, "-lOpenCL"], input=PROGRAM, text=True, check=True)
    return path


def checked(repo, before, after, **env):
    base = repo.commit(before)
    repo.commit(after)
    done = kernelgate("test", "--json", "--base", base, cwd=repo.path, env=POCL | env)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def suite_of(kind, command, more=""):
    """Return the files of a suite whose one test runs `command`."""
    options, files = {
        "lit": ("", {"t/lit.cfg.py": lit_config(), "t/a.test": f"RUN: {command}\n"}),
        "ctest": (
            ", configure: cmake -S t -B build, build_dir: build",
            {
                "t/CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n"
                f"enable_testing()\nadd_test(NAME a COMMAND {command})\n"
            },
        ),
        "command": (
            ", run: sh t/run, report: build.xml",
            {"t/run": f'{command} && echo "{REPORT}" > build.xml\n'},
        ),
    }[kind]
    config = f"suites: {{s: {{type: {kind}, root: t{options}{more}}}}}\n"
    return {CONFIG: config, ".gitignore": "build*\n", **files}


@pytest.mark.parametrize("kind", ["lit", "ctest", "command"])
def test_a_test_that_no_longer_opens_opencl_blocks(repo, program, kind):
    need_program("cmake")
    found = checked(repo, suite_of(kind, f"{program} launch"), suite_of(kind, f"{program} host"))
    [result] = found["results"]
    assert (found["verdict"], result["status"], found["lost"]) == ("fail", "passed", [result["id"]])


def test_a_shared_fixture_blames_no_test_that_loses_the_first_place(repo, program):
    fixture = (
        "import pytest, subprocess\n@pytest.fixture(scope='module')\n"
        f"def table(): subprocess.run(['{program}', 'launch'], check=True)\n"
    )
    old, new = "def test_old(table): pass\n", "def test_new(table): pass\n"
    before = {CONFIG: "suites: {s: {type: pytest, root: t}}\n", "t/test_a.py": fixture + old}
    found = checked(repo, before, {"t/test_a.py": fixture + new + old}, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert found["verdict"] == "pass"
    assert [result["launches"] for result in found["results"]] == [{"nothing": 1}, {}]


def test_renaming_a_test_does_not_hide_that_it_left_the_device(repo, program):
    test = "import lib\ndef test_{}():\n    assert lib.compute() == 0\n"
    lib = f"import subprocess\ndef compute(): return subprocess.call(['{program}', '{{}}'])\n"
    before = {"t/test_a.py": test.format("old"), "t/lib.py": lib.format("launch")}
    after = {"t/test_a.py": test.format("new"), "t/lib.py": lib.format("host")}
    before[CONFIG] = "suites: {s: {type: pytest, root: t}}\n"
    found = checked(repo, before, after, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert (found["verdict"], found["lost"]) == ("fail", ["t/test_a.py::test_new"])


@pytest.mark.parametrize(("count", "verdict"), [(2, "pass"), (4, "incomplete")])
def test_a_job_sees_as_many_devices_as_its_suite_asks_for(repo, program, count, verdict):
    files = suite_of("lit", f"{program} {count}", f", device_count: {count}, devices: [three]")
    files[CONFIG] += "devices: {three: {match: pocl && !wheel}}\n"
    found = checked(repo, files, {"t/a.test": files["t/a.test"] + "\n"}, POCL_DEVICES="basic basic basic")
    assert found["verdict"] == verdict
    assert any("needs 4 matching devices" in note for note in found["notes"]) == (count == 4)


def test_lit_tests_keep_an_inherited_visibility_variable(repo):
    files = suite_of("lit", "env | grep -x ZE_AFFINITY_MASK=3")
    found = checked(repo, files, {"t/a.test": files["t/a.test"] + "\n"}, ZE_AFFINITY_MASK="3")
    assert found["verdict"] == "pass"
