"""Telling whether the device was used over some stretch, from what the OpenCL layer writes down."""

from __future__ import annotations

import os
import zlib
from pathlib import Path


def device_work() -> object:
    """Return a value that changes when a kernel is launched or a program built."""
    table, notes = os.environ.get("KERNELGATE_LAUNCHES"), os.environ.get("KERNELGATE_PROGRAMS")
    if not (table and notes):
        return None
    # The first word only says that the layer has loaded.
    return zlib.crc32(Path(table).read_bytes()[4:]), set(Path(notes).iterdir())
