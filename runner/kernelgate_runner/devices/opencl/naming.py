"""Deriving a device's features from its driver's description."""

import platform
import re
from typing import NamedTuple

_CPU, _GPU = 2, 4

# The first pattern found in the platform's name decides.
_DRIVERS = {
    "portable computing language": "pocl",
    "nvidia": "nvidia",
    "amd accelerated": "rocm",
    r"intel.*graphics": "neo",
    r"^intel\(r\) opencl$": "intelocl",
}
_VENDORS = {"nvidia": "nvidia", "intel": "intel", r"amd\b|advanced micro": "amd"}


class Description(NamedTuple):
    """A device as its driver describes it."""

    position: str
    platform: str
    platform_version: str
    type_bits: int
    name: str
    vendor: str
    driver_version: str
    extensions: str
    version: str
    pci_address: str = ""
    """Without the domain where the driver does not give it; empty where it gives no address."""

    @property
    def can_compile(self) -> bool:
        """Return whether kernels compile. PoCL calls a too new x86 CPU `generic`, and cannot target it."""
        return not re.search(r"HSTR: \w+-x86_64-.*-generic$", self.version)

    @property
    def driver(self) -> str:
        return _feature(self.platform, _DRIVERS)

    @property
    def kind(self) -> str:
        """Return the device's real kind, since simulators and software renderers may claim to be GPUs."""
        if re.search("oclgrind|simulat|emulat", f"{self.platform} {self.name}", re.IGNORECASE):
            return "simulator"
        if self.type_bits & _CPU or re.search("llvmpipe|swiftshader|basic render", self.name, re.IGNORECASE):
            return "cpu"
        return "gpu" if self.type_bits & _GPU else "accelerator"

    @property
    def features(self) -> tuple[str, ...]:
        precisions = [name for name in ("fp64", "fp16") if f"cl_khr_{name}" in self.extensions.split()]
        vendor = _feature(self.vendor, _VENDORS)
        return tuple(
            dict.fromkeys((self.kind, "opencl", vendor, self.driver, *precisions, platform.system().lower()))
        )


def _feature(text: str, known: dict[str, str]) -> str:
    text = text.lower()
    spelt = "_".join(re.findall("[a-z0-9]+", text)) or "unknown"
    return next((name for pattern, name in known.items() if re.search(pattern, text)), spelt)
