"""Ordering the versions that drivers report, such as `3.0-rc2`, and choosing the one that a blocker means."""

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from kernelgate.model.jobs import Device

_STAGES = ("dev", "pre", "alpha", "beta", "rc", "")
_VERSION = re.compile(
    r"(?<![a-z\d])v?(\d{1,18}(?:[._]\d{1,18})*)(?:[-._~ ]?(dev|pre|alpha|beta|rc)[-.]?(\d{0,9}))?", re.I
)

# Drivers that are numbered in two ways, with the least number that is a build and not a release:
# CUDA 12.4 came with driver 550, and ROCm 4.3 with OpenCL build 3305.
_FIRST_BUILD = {"cuda": 100, "rocm": 1000}
_FAMILIES = {"nvidia": "cuda", "hip": "rocm"}
# The driver that each CUDA release came with, from the toolkit's release notes.
_CUDA_BY_DRIVER = {
    **{450: "11.0", 455: "11.1", 460: "11.2", 465: "11.3", 470: "11.4", 495: "11.5", 510: "11.6"},
    **{515: "11.7", 520: "11.8", 525: "12.0", 530: "12.1", 535: "12.2", 545: "12.3", 550: "12.4"},
    **{555: "12.5", 560: "12.6", 570: "12.8", 575: "12.9", 580: "13.0"},
}


class Version(NamedTuple):
    numbers: tuple[int, ...]
    stage: int
    """A release sorts after its candidates."""
    serial: int


def parse_version(text: str) -> Version | None:
    """Read the first version in `text`, ignoring a packager's suffix such as `+debian`."""
    found = _VERSION.search(text)
    if not found:
        return None
    numbers = [int(part) for part in re.split(r"[._]", found[1])]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return Version(tuple(numbers), _STAGES.index((found[2] or "").lower()), int(found[3] or 0))


def versions_named(name: str, device: "Device") -> list[str]:
    """Return the device's versions that go by this name, which is a driver's or an API's."""
    every = ((device.driver, device.driver_version), *device.versions)
    return [text for each, text in every if _FAMILIES.get(each, each) == _FAMILIES.get(name, name)]


def comparable_version(name: str, wanted: Version, device: "Device") -> str | None:
    """Return the device's version of this name that is numbered as `wanted` is, if it has one."""
    family, reported = _FAMILIES.get(name, name), versions_named(name, device)
    if family not in _FIRST_BUILD:
        return next(iter(reported), None)
    majors = {text: _major(found) for text in reported if (found := parse_version(text))}
    wants_build = _major(wanted) >= _FIRST_BUILD[family]
    for text, major in majors.items():
        if (major >= _FIRST_BUILD[family]) == wants_build:
            return text
    if family == "cuda" and majors and not wants_build:  # A runner that reports only the driver.
        supported = [cuda for driver, cuda in _CUDA_BY_DRIVER.items() if driver <= min(majors.values())]
        return supported[-1] if supported else None
    return None


def _major(version: Version) -> int:
    return version.numbers[0] if version.numbers else 0
