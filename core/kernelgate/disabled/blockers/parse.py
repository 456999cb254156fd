"""The four kinds of blocker, read from the strings in `Marker.blockers`."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from kernelgate.disabled.blockers.versions import Version, parse_version

if TYPE_CHECKING:
    from kernelgate.model.jobs import Device

ANY_DRIVER = "driver"
"""The name in `driver >= 2.1`: each device's own."""
REPOSITORY = r"[A-Za-z0-9][A-Za-z0-9_-]*/(?!\.\.?(?![\w.-]))[A-Za-z0-9_.-]+"
"""`owner/name`. The names `.` and `..` would reach another API route."""

_REFERENCE = re.compile(rf"({REPOSITORY})?#([0-9]{{1,10}})")
_DRIVER = re.compile(r"([A-Za-z][\w.+-]*)\s*(>=|>)\s*(\S.*)")
# Intel counts its GPU driver by build, differently on each system: 26516 is in `23.22.26516.18`.
_NEO_BUILDS = {"neo-linux": "linux", "neo-windows": "windows"}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Reference:
    """An issue or a pull request."""

    repository: str
    """Empty for a bare `#12` whose repository is not known."""
    number: int

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"

    @property
    def key(self) -> str:
        """Return one key for every spelling, since GitHub ignores letter case in names."""
        return str(self).lower()


@dataclass(frozen=True)
class DriverVersion:
    driver: str
    version: Version
    inclusive: bool

    def names(self, device: "Device") -> bool:
        if system := _NEO_BUILDS.get(self.driver):
            return device.driver == "neo" and system in device.features
        return self.driver in (ANY_DRIVER, device.driver)

    def is_reached_by(self, reported: str) -> bool:
        found = parse_version(reported)
        if found and self.driver in _NEO_BUILDS:
            found = found._replace(numbers=found.numbers[2:])
        return found is not None and (found >= self.version if self.inclusive else found > self.version)


@dataclass(frozen=True)
class OutsideKey:
    """A reference to a tracker that cannot be checked."""

    text: str


Blocker = Reference | DriverVersion | date | OutsideKey


def parse_blocker(text: str) -> Blocker:
    text = text.strip()
    if found := _REFERENCE.fullmatch(text):
        return Reference(found[1] or "", int(found[2]))
    if (found := _DRIVER.fullmatch(text)) and (version := parse_version(found[3])):
        return DriverVersion(found[1].lower(), version, inclusive=found[2] == ">=")
    if _DATE.fullmatch(text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    return OutsideKey(text)
