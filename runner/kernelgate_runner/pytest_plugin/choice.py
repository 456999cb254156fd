"""Choosing a pytest run's device: the one that the environment names, or else the best."""

from __future__ import annotations

import os
from functools import cache
from typing import TYPE_CHECKING, NoReturn
from unittest.mock import patch

import pytest

from kernelgate_runner.devices.opencl.drivers import Found, find_devices
from kernelgate_runner.devices.opencl.naming import Description

if TYPE_CHECKING:
    import pyopencl as cl


def features() -> frozenset[str]:
    if (given := os.environ.get("KERNELGATE_FEATURES")) is not None:
        return frozenset(given.split())
    return frozenset((describe(open_device()) if _is_named() else _best().description).features)


@cache
def open_device() -> cl.Device:
    import pyopencl as cl

    try:
        device = cl.choose_devices(interactive=False)[0] if _is_named() else _open(_best())
    except (cl.Error, RuntimeError) as error:
        _no_device(str(error))
    kind, promised = describe(device).kind, features() if "KERNELGATE_FEATURES" in os.environ else {}
    if "gpu" in promised and kind not in promised:
        _no_device(f"the job is for a GPU, but OpenCL offers the {kind} {device.name}; set PYOPENCL_CTX")
    return device


def describe(device: cl.Device) -> Description:
    return Description(
        position="",
        platform=device.platform.name.strip(),
        platform_version=device.platform.version.strip(),
        type_bits=device.type,
        name=device.name.strip(),
        vendor=device.vendor,
        driver_version=device.driver_version,
        extensions=device.extensions,
        version=device.version,
    )


def _is_named() -> bool:
    return bool(os.environ.get("PYOPENCL_CTX") or os.environ.get("PYOPENCL_TEST"))


_find_once = cache(find_devices)


def _best() -> Found:
    return next(iter(_find_once()), None) or _no_device("no driver shows one")


def _open(found: Found) -> cl.Device:
    import pyopencl as cl

    with patch.dict(os.environ, found.driver.env):
        platforms = cl.get_platforms()
    # If a test has loaded every driver already, the position no longer holds.
    said = found.description
    same = (
        device
        for platform in platforms
        if (platform.name.strip(), platform.version.strip()) == (said.platform, said.platform_version)
        for device in platform.get_devices()
        if device.name.strip() == said.name
    )
    hidden = f"{said.name} is hidden by another driver; set OCL_ICD_VENDORS={found.driver.library}"
    return next(same, None) or _no_device(hidden)


def _no_device(why: str) -> NoReturn:
    pytest.fail(f"No OpenCL device: {why}. `kernelgate devices` lists what this machine has.", pytrace=False)
