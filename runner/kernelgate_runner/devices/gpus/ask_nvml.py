"""A script that prints the GPUs and MIG instances that NVML shows.

It is a process of its own, so that a hung driver cannot hang the runner, and an updated one is loaded anew.
"""

import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

import pynvml as nvml


def _optional(query: Callable[..., Any], *args: object) -> Any:
    try:
        return query(*args)
    except nvml.NVMLError:
        return None


def _describe(index: int) -> Iterator[dict[str, object]]:
    gpu = nvml.nvmlDeviceGetHandleByIndex(index)
    pci = nvml.nvmlDeviceGetPciInfo(gpu)
    whole = {
        "uuid": nvml.nvmlDeviceGetUUID(gpu),
        "name": nvml.nvmlDeviceGetName(gpu),
        "pci_address": f"{pci.domain:04x}:{pci.bus:02x}:{pci.device:02x}.0",
        "minor": _optional(nvml.nvmlDeviceGetMinorNumber, gpu),
        "capability": _optional(nvml.nvmlDeviceGetCudaComputeCapability, gpu),
        "driver_version": nvml.nvmlSystemGetDriverVersion(),
        "cuda_version": _optional(nvml.nvmlSystemGetCudaDriverVersion),
    }
    mig_mode = _optional(nvml.nvmlDeviceGetMigMode, gpu)
    if not mig_mode or mig_mode[0] != nvml.NVML_DEVICE_MIG_ENABLE:
        yield whole
        return
    for slot in range(nvml.nvmlDeviceGetMaxMigDeviceCount(gpu)):
        if instance := _optional(nvml.nvmlDeviceGetMigDeviceHandleByIndex, gpu, slot):
            yield whole | {
                "uuid": nvml.nvmlDeviceGetUUID(instance),
                "name": _optional(nvml.nvmlDeviceGetName, instance) or whole["name"],
                "mig": [
                    nvml.nvmlDeviceGetGpuInstanceId(instance),
                    nvml.nvmlDeviceGetComputeInstanceId(instance),
                ],
            }


def main() -> None:
    try:
        nvml.nvmlInit()
        count = nvml.nvmlDeviceGetCount()
    except nvml.NVMLError as error:
        sys.exit(str(error))
    found: list[dict[str, object]] = []
    for index in range(count):
        try:
            found += _describe(index)
        except nvml.NVMLError as error:
            if error.value != nvml.NVML_ERROR_NO_PERMISSION:  # That one belongs to someone else's job.
                print(f"GPU {index}: {error}", file=sys.stderr)
    print(json.dumps(found))


if __name__ == "__main__":
    main()
