"""The pytest plugin. Every pytest run loads this file, so all else is imported on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

from kernelgate_runner.pytest_plugin import marker

if TYPE_CHECKING:
    from kernelgate_runner.pytest_plugin.kernel import Kernels


def _device_matches(expression: str) -> bool:
    from kernelgate.features import satisfies
    from kernelgate_runner.pytest_plugin.choice import features

    return satisfies(features(), expression)


def pytest_configure(config: pytest.Config) -> None:
    if not config.pluginmanager.has_plugin(marker.NAME):  # The warm worker brings its own.
        config.pluginmanager.register(marker.DisabledMarker(_device_matches), marker.NAME)


@pytest.fixture
def kernel(request: pytest.FixtureRequest) -> Kernels:
    """Build an OpenCL kernel, as in `kernel("fill.cl", "fill")`, to be launched on numpy arrays."""
    from kernelgate_runner.pytest_plugin.kernel import Kernels
    from kernelgate_runner.pytest_plugin.queue import device_queue

    return Kernels(device_queue(), request.path.parent)
