"""This machine's OpenCL devices, for the tests that need a certain one."""

import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from kernelgate_runner.devices.discovery import find_devices
from kernelgate_runner.settings import RunnerSettings
from tests.support.needs import need

WHEEL, DEBIAN = "pocl-wheel-0", "pocl-0"
_BUILD = "import pyopencl as cl; cl.Program(cl.create_some_context(False), 'kernel void k() {}').build()"


@cache
def found_devices():
    return find_devices(RunnerSettings())


def wheel_library():
    library = next((Path(find_spec("pyopencl").origin).parent / ".libs").glob("libpocl*.so"), None)
    need(library, "the PoCL wheel is not installed")
    return library


@cache
def _wheel_rejects_this_cpu():
    """Asks the driver itself, so that a fault in discovery cannot turn into a skip."""
    env = os.environ | {"OCL_ICD_VENDORS": str(wheel_library())}
    done = subprocess.run([sys.executable, "-c", _BUILD], env=env, capture_output=True, text=True)
    return "unknown target CPU" in done.stderr


def need_device(prefix):
    """No install makes the wheel compile for a CPU that it does not know, so that skips in CI too."""
    local = next((local for local in found_devices() if local.device.id.startswith(prefix)), None)
    if not local and prefix == WHEEL and _wheel_rejects_this_cpu():
        pytest.skip("PoCL 3.0 cannot compile for this CPU")
    need(local, f"no OpenCL device {prefix}")
    return local
