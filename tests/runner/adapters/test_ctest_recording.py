"""What a record of a CTest suite picks for an edit, and where it leaves the choice to static selection."""

from kernelgate.model.recording import unpack
from tests.support import native_traps
from tests.support.needs import need_program
from tests.support.opencl import DEBIAN, need_device
from tests.support.recorded_native import STATIC, ids, picked, record

UNWATCHED = {"cleared", "crashes"}
ALL = object()
EDITS = [
    ("ops.c", "a + b", "a - b", {"add"}),
    ("ops.c", "return a + b; } /* adds */", "\r\n  return a+b; // sums\r\n}", set()),
    ("ops.c", "return 12", "return 0", {"child"}),
    ("ops.c", "return 13", "return 0", {"quits"}),
    ("ops.c", "return 15", "return 0", {"cache_first", "cache_second"}),
    ("ops.c", "return 16", "return 0", {"setup", "after_setup"}),
    ("ops.c", "started = 11", "started = 0", ALL),
    ("ops.c", "return 17", "return 0", set()),
    ("ops.c", "SCALE 10", "SCALE 0", STATIC),
    ("ops.c", "return 12; }", "return 12;\n#undef SCALE\n#define SCALE 0\n}", STATIC),
    ("ops.c", "int add(int a,", "int add(char a,", STATIC),
    ("steps.inc", "8", "0", {"macro"}),
    ("text.cl", "kernel ", "", {"text"}),
    ("table.inc", "2", "0", STATIC),
    ("shared.c", "4", "0", STATIC),
    ("both.h", "5", "0", STATIC),
    ("both.h", "static", "// Shared.\nstatic", set()),
    ("data.h", "licence", "", {"data"}),
    ("plugin.c", "7", "missing()", {"plugin"}),
    ("unbuilt.c", "1", "0", set()),
    ("shapes.cpp", "x + x", "x", {"twice"}),
    ("shapes.cpp", "side{3}", "side{0}", {"area"}),
    ("shapes.cpp", "side * side", "side", {"area"}),
    ("shapes.cpp", "times = 1", "times = 0", STATIC),
    ("shapes.cpp", "Shape {};", "Shape { int area(int) const { return 0; } };", STATIC),
    ("shapes.cpp", "struct Shape", "int doubled(int) { return 0; }\nstruct Shape", STATIC),
    ("shapes.cpp", "return 19", "return 0", STATIC),
    ("shapes.cpp", "char(1)", "long(1)", STATIC),
]


def need_tools():
    for program in ("cc", "c++", "cmake", "make", "addr2line"):
        need_program(program)


async def test_an_edit_picks_the_tests_that_depend_on_it(tmp_path):
    need_tools()
    files = native_traps.FILES
    recording = await record(tmp_path, files, **native_traps.BUILD)
    assert ids(recording, unpack(recording.blind)) == UNWATCHED
    watched = {test.id for test in recording.tests} - UNWATCHED
    found = [picked(recording, files, *edit[:3]) for edit in EDITS]
    assert [
        (*edit[:3], each if each == STATIC else set(each)) for edit, each in zip(EDITS, found, strict=True)
    ] == [(*edit[:3], watched if edit[3] is ALL else edit[3]) for edit in EDITS]
    assert picked(recording, files, "shapes.cpp", "side * side", "0") == {"area": "executes `Shape::area`"}
    assert b"__cyg_profile" not in (tmp_path / "repo/build/libops.so").read_bytes()


CASES = {
    "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.21)
project(p CXX)
enable_testing()
add_executable(check check.cpp)
target_link_libraries(check gtest gtest_main OpenCL)
add_test(NAME check COMMAND check)
""",
    "ops.opencl": """R"(
#include "scale.h"
int twice(int x) { return 2 * x; }
int minus(int x) { return -x; }
kernel void doubled(global int *a) { a[0] = twice(a[0]); }
kernel void chosen(global int *a) { a[0] = CHOICE(a[0]); }
kernel void scaled(global int *a) { a[0] = scale(a[0]); }
kernel void idle(global int *a) { a[0] = 0; }
)"
""",
    "scale.h": "int scale(int x) { return 5 * x; }\n",
    "check.cpp": """
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <gtest/gtest.h>
const char *source() { return
#include "ops.opencl"
; }
int launch(const char *name, const char *options = "-I.. -DCHOICE=abs") {
  cl_platform_id platform; cl_device_id device; int value = 3; size_t one = 1; const char *text = source();
  clGetPlatformIDs(1, &platform, 0), clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, 0);
  cl_context context = clCreateContext(0, 1, &device, 0, 0, 0);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, 0);
  cl_program program = clCreateProgramWithSource(context, 1, &text, 0, 0);
  clBuildProgram(program, 0, 0, options, 0, 0);
  cl_kernel kernel = clCreateKernel(program, name, 0);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, 0);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, 0, &one, 0, 0, 0, 0);
  clEnqueueReadBuffer(queue, buffer, 1, 0, sizeof value, &value, 0, 0, 0);
  return value;
}
int unhooked() __attribute__((no_instrument_function));
int unhooked() { return 0; }
int make() { return 7; }
int reuse(int made) { return made; }
int once() { static int made; return made ? reuse(made) : made = make() + unhooked(); }
TEST(Kernel, Doubled) { EXPECT_EQ(launch("doubled"), 6); }
TEST(Kernel, Scaled) { EXPECT_EQ(launch("scaled"), 15); }
TEST(Kernel, Chosen) { EXPECT_EQ(launch("chosen", "-I.. -DCHOICE=minus"), -3); }
TEST(Once, First) { EXPECT_EQ(once(), 7); }
TEST(Once, Second) { EXPECT_EQ(once() + 1, 8); }
""",
}


async def test_cases_are_told_apart_by_function_and_by_kernel(tmp_path):
    need_tools()
    recording = await record(tmp_path, CASES, device=need_device(DEBIAN), **native_traps.BUILD)

    def cases(*edit):
        return {id.removeprefix("check::"): why for id, why in picked(recording, CASES, *edit).items()}

    assert not recording.blind
    assert picked(recording, CASES, "check.cpp", "return 0", "return 1") == STATIC
    assert cases("check.cpp", "return 7", "return 0").keys() == {"Once.First", "Once.Second"}
    assert "Once.Second" in cases("check.cpp", "return made; }", "return 0; }")
    assert cases("check.cpp", "+ 1, 8", "+ 1, 9") == {
        "Once.First": "may share a variable with a case that meets the change",
        "Once.Second": "executes `TEST(Once, Second)`",
    }
    # `Kernel.Chosen` builds the text with other options, under which it might no longer compile.
    assert cases("ops.opencl", "twice(a[0])", "0") == {
        "Kernel.Doubled": "launches `doubled`",
        "Kernel.Chosen": "builds a program that holds `doubled`",
    }
    assert cases("ops.opencl", "-x", "x")["Kernel.Chosen"] == "launches a kernel that calls `minus`"
    assert cases("scale.h", "5", "0").keys() == {"Kernel.Scaled", "Kernel.Chosen"}
    assert len(cases("ops.opencl", "= 0;", "= ;")) == 2
    assert len(cases("ops.opencl", "int minus", "long minus")) == 3
    assert cases("ops.opencl", "int minus", "// Negates.\nint   minus") == {}
