"""A script that queries the one driver that the environment selects, so that a crash ends only the script.

`ask_driver.py LIBRARY list` prints its devices; `ask_driver.py LIBRARY check` runs a known-answer kernel.
It uses ctypes because importing pyopencl and numpy takes longer than either task.
"""

import json
import os
import shutil
import sys
from ctypes import CDLL, byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p, create_string_buffer
from ctypes import sizeof as size_of

# From CL/cl.h.
_PLATFORM_VERSION, _PLATFORM_NAME = 0x0901, 0x0902
_TYPE, _NAME, _VENDOR = 0x1000, 0x102B, 0x102C
_DRIVER_VERSION, _VERSION, _EXTENSIONS = 0x102D, 0x102F, 0x1030
_ALL_TYPES, _READ_WRITE = c_uint64(0xFFFFFFFF), c_uint64(1)

_SOURCE = b"kernel void answer(global uint *out) { uint i = get_global_id(0); out[i] = i * i + 7; }"
_ITEMS = 64


class Driver:
    def __init__(self, library: str) -> None:
        self._cl = CDLL(library)

    def _call(self, function: str, *args: object) -> None:
        if code := getattr(self._cl, function)(*args):
            sys.exit(f"{function} failed with OpenCL error {code}")

    def _create(self, function: str, *args: object) -> c_void_p:
        create, code = getattr(self._cl, function), c_int()
        create.restype = c_void_p
        handle = c_void_p(create(*args, byref(code)))
        if code.value:
            sys.exit(f"{function} failed with OpenCL error {code.value}")
        return handle

    def _handles(self, function: str, *args: object) -> list[c_void_p]:
        """Return the platforms or devices that `function` lists. OpenCL reports none as an error."""
        found, count = (c_void_p * 256)(), c_uint()
        failed = getattr(self._cl, function)(*args, len(found), found, byref(count))
        return [] if failed else [c_void_p(handle) for handle in found[: count.value]]

    def _info(self, function: str, handle: c_void_p, key: int) -> bytes:
        size = c_size_t()
        self._call(function, handle, key, c_size_t(0), None, byref(size))
        value = create_string_buffer(size.value)
        self._call(function, handle, key, size, value, None)
        return value.raw

    def _text(self, function: str, handle: c_void_p, key: int) -> str:
        return self._info(function, handle, key).decode(errors="replace").strip("\0 ")

    def _devices(self) -> dict[str, tuple[c_void_p, c_void_p]]:
        """Return each platform and device pair, by its position as PYOPENCL_CTX spells it."""
        return {
            f"{p}:{d}": (platform, device)
            for p, platform in enumerate(self._handles("clGetPlatformIDs"))
            for d, device in enumerate(self._handles("clGetDeviceIDs", platform, _ALL_TYPES))
        }

    def describe(self) -> list[dict[str, object]]:
        return [
            {
                "position": position,
                "platform": self._text("clGetPlatformInfo", platform, _PLATFORM_NAME),
                "platform_version": self._text("clGetPlatformInfo", platform, _PLATFORM_VERSION),
                "type_bits": int.from_bytes(self._info("clGetDeviceInfo", device, _TYPE), sys.byteorder),
                "name": self._text("clGetDeviceInfo", device, _NAME),
                "vendor": self._text("clGetDeviceInfo", device, _VENDOR),
                "driver_version": self._text("clGetDeviceInfo", device, _DRIVER_VERSION),
                "extensions": self._text("clGetDeviceInfo", device, _EXTENSIONS),
                "version": self._text("clGetDeviceInfo", device, _VERSION),
            }
            for position, (platform, device) in self._devices().items()
        ]

    def check(self, position: str) -> None:
        devices = self._devices()
        if position not in devices:
            sys.exit("the driver does not show the device; is it attached, and is the cache folder writable?")
        platform, device = devices[position]
        # A cached kernel needs no linker, but the job's new ones will.
        is_pocl = "PoCL" in self._text("clGetPlatformInfo", platform, _PLATFORM_VERSION)
        is_cpu = self._text("clGetDeviceInfo", device, _NAME).startswith(("pthread", "cpu", "basic"))
        if is_pocl and is_cpu and not shutil.which("ld"):
            sys.exit("the linker `ld` is not on PATH")
        if self._answer(device) != [i * i + 7 for i in range(_ITEMS)]:
            sys.exit("the known-answer kernel gave a wrong answer")

    def _answer(self, device: c_void_p) -> list[int]:
        answer, event = (c_uint * _ITEMS)(), c_void_p()
        size, items = c_size_t(size_of(answer)), byref(c_size_t(_ITEMS))
        context = self._create("clCreateContext", None, 1, byref(device), None, None)
        queue = self._create("clCreateCommandQueue", context, device, c_uint64(0))
        program = self._create("clCreateProgramWithSource", context, 1, byref(c_char_p(_SOURCE)), None)
        self._call("clBuildProgram", program, 1, byref(device), b"", None, None)
        kernel = self._create("clCreateKernel", program, b"answer")
        out = self._create("clCreateBuffer", context, _READ_WRITE, size, None)
        self._call("clSetKernelArg", kernel, 0, c_size_t(size_of(out)), byref(out))
        self._call("clEnqueueNDRangeKernel", queue, kernel, 1, None, items, None, 0, None, byref(event))
        self._call("clWaitForEvents", 1, byref(event))
        self._call("clEnqueueReadBuffer", queue, out, 1, c_size_t(0), size, answer, 0, None, None)
        return list(answer)


if __name__ == "__main__":
    driver = Driver(sys.argv[1])
    if sys.argv[2] == "check":
        driver.check(os.environ["PYOPENCL_CTX"])
    print("\nanswer:", json.dumps(driver.describe()), flush=True)
    os._exit(0)  # Unloading a driver is slow, and some crash in it.
