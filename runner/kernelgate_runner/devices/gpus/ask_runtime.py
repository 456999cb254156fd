"""A script that queries CUDA, HIP or Level Zero, so that a crash ends only the script.

`ask_runtime.py API LIBRARY list` prints the visible devices. With `check` it first uses each: CUDA runs a
known-answer kernel, and HIP fills memory. Level Zero only lists.
"""

import json
import os
import struct
import sys
import uuid
from ctypes import (
    CDLL,
    addressof,
    byref,
    c_int,
    c_size_t,
    c_uint,
    c_uint64,
    c_void_p,
    create_string_buffer,
    sizeof,
)

_ITEMS = 64
# out[i] = i * i + 7, in PTX, which the driver compiles for any later architecture.
_PTX = b"""
.version 6.0
.target sm_50
.address_size 64
.visible .entry answer(.param .u64 out) {
    .reg .b32 %i, %value;
    .reg .b64 %base, %offset;
    ld.param.u64 %base, [out];
    cvta.to.global.u64 %base, %base;
    mov.u32 %i, %tid.x;
    mad.lo.u32 %value, %i, %i, 7;
    mul.wide.u32 %offset, %i, 4;
    add.u64 %base, %base, %offset;
    st.global.u32 [%base], %value;
    ret;
}
"""
_ZE_PCI_PROPERTIES = 0x10008


class Runtime:
    def __init__(self, library: str) -> None:
        try:
            self.library = CDLL(library)
        except OSError as error:
            sys.exit(str(error))

    def call(self, function: str, *args: object) -> None:
        if code := getattr(self.library, function)(*args):
            sys.exit(f"{function} failed with error {code}")

    def count(self, function: str) -> int:
        count = c_int()
        self.call(function, byref(count))
        return count.value

    def handles(self, function: str, *args: object) -> list[c_void_p]:
        found, count = (c_void_p * 256)(), c_uint(256)
        self.call(function, *args, byref(count), found)
        return [c_void_p(handle) for handle in found[: count.value]]


def _cuda(cuda: Runtime, check: bool) -> list[str]:
    cuda.call("cuInit", 0)
    # Only the second version tells MIG instances apart.
    get_uuid = "cuDeviceGetUuid_v2" if hasattr(cuda.library, "cuDeviceGetUuid_v2") else "cuDeviceGetUuid"
    identities = []
    for index in range(cuda.count("cuDeviceGetCount")):
        device, raw = c_int(), create_string_buffer(16)
        cuda.call("cuDeviceGet", byref(device), index)
        cuda.call(get_uuid, raw, device)
        identities.append(str(uuid.UUID(bytes=raw.raw)))
        if check and _cuda_answer(cuda, device) != [i * i + 7 for i in range(_ITEMS)]:
            sys.exit("the known-answer kernel gave a wrong answer through CUDA")
    return identities


def _cuda_answer(cuda: Runtime, device: c_int) -> list[int]:
    context, module, kernel, out, answer = c_void_p(), c_void_p(), c_void_p(), c_uint64(), (c_uint * _ITEMS)()
    cuda.call("cuDevicePrimaryCtxRetain", byref(context), device)
    cuda.call("cuCtxSetCurrent", context)
    cuda.call("cuModuleLoadData", byref(module), _PTX)
    cuda.call("cuModuleGetFunction", byref(kernel), module, b"answer")
    cuda.call("cuMemAlloc_v2", byref(out), c_size_t(sizeof(answer)))
    arguments = (c_void_p * 1)(addressof(out))
    cuda.call("cuLaunchKernel", kernel, 1, 1, 1, _ITEMS, 1, 1, 0, None, arguments, None)
    cuda.call("cuMemcpyDtoH_v2", answer, out, c_size_t(sizeof(answer)))
    return list(answer)


def _hip(hip: Runtime, check: bool) -> list[str]:
    identities = []
    for index in range(hip.count("hipGetDeviceCount")):
        address, out, answer = create_string_buffer(32), c_void_p(), (c_uint * _ITEMS)()
        hip.call("hipDeviceGetPCIBusId", address, len(address), index)
        identities.append(address.value.decode().lower())
        if check:
            hip.call("hipSetDevice", index)
            hip.call("hipMalloc", byref(out), c_size_t(sizeof(answer)))
            hip.call("hipMemsetD32", out, 7, c_size_t(_ITEMS))
            hip.call("hipMemcpyDtoH", answer, out, c_size_t(sizeof(answer)))
            if list(answer) != [7] * _ITEMS:
                sys.exit("memory that was filled through HIP holds other values")
    return identities


def _level_zero(ze: Runtime, check: bool) -> list[str]:
    ze.call("zeInit", 1)  # GPUs only.
    identities = []
    for driver in ze.handles("zeDriverGet"):
        for device in ze.handles("zeDeviceGet", driver):
            properties = create_string_buffer(struct.pack("I", _ZE_PCI_PROPERTIES), 48)
            ze.call("zeDevicePciGetPropertiesExt", device, properties)
            identities.append("{:04x}:{:02x}:{:02x}.{:x}".format(*struct.unpack_from("4I", properties, 16)))
    return identities


if __name__ == "__main__":
    api, library, task = sys.argv[1:]
    found = {"cuda": _cuda, "hip": _hip, "level_zero": _level_zero}[api](Runtime(library), task == "check")
    print("\nanswer:", json.dumps([{"identity": identity} for identity in found]), flush=True)
    os._exit(0)  # Unloading a driver is slow.
