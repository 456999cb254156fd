"""A script that queries the one driver that the environment selects, so that a crash ends only the script.

`ask_driver.py LIBRARY list` prints its devices; with `check` it first runs a known-answer kernel on each.
It uses ctypes because importing pyopencl and numpy takes longer than either task.
"""

import json
import os
import shutil
import struct
import sys
from ctypes import CDLL, byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p, create_string_buffer
from ctypes import sizeof as size_of

# From CL/cl.h.
_PLATFORM_VERSION, _PLATFORM_NAME = 0x0901, 0x0902
_TYPE, _NAME, _VENDOR = 0x1000, 0x102B, 0x102C
_DRIVER_VERSION, _VERSION, _EXTENSIONS = 0x102D, 0x102F, 0x1030
_PCI_BUS_INFO_KHR, _TOPOLOGY_AMD = 0x410F, 0x4037  # From CL/cl_ext.h.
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
        # A driver that two variables name is listed twice.
        platforms = {platform.value: platform for platform in self._handles("clGetPlatformIDs")}
        return {
            f"{p}:{d}": (platform, device)
            for p, platform in enumerate(platforms.values())
            for d, device in enumerate(self._handles("clGetDeviceIDs", platform, _ALL_TYPES))
        }

    def _pci_address(self, device: c_void_p) -> str:
        extensions = self._text("clGetDeviceInfo", device, _EXTENSIONS).split()
        value = create_string_buffer(24)

        def answers(extension: str, key: int, size: int) -> bool:
            query = self._cl.clGetDeviceInfo
            return extension in extensions and not query(device, key, c_size_t(size), value, None)

        if answers("cl_khr_pci_bus_info", _PCI_BUS_INFO_KHR, 16):
            return "{:04x}:{:02x}:{:02x}.{:x}".format(*struct.unpack_from("4I", value))
        if answers("cl_amd_device_attribute_query", _TOPOLOGY_AMD, 24):
            return "{:02x}:{:02x}.{:x}".format(*value.raw[21:])
        return ""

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
                "pci_address": self._pci_address(device),
            }
            for position, (platform, device) in self._devices().items()
        ]

    def check(self) -> list[dict[str, object]]:
        devices = self._devices().values()
        if not devices:
            sys.exit("the driver does not show the device; is it attached, and is the cache folder writable?")
        for platform, device in devices:
            self._check(platform, device)
        return [{"identity": self._text("clGetDeviceInfo", device, _NAME)} for _, device in devices]

    def _check(self, platform: c_void_p, device: c_void_p) -> None:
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
    answer = driver.check() if sys.argv[2] == "check" else driver.describe()
    print("\nanswer:", json.dumps(answer), flush=True)
    os._exit(0)  # Unloading a driver is slow, and some crash in it.
