"""Ordering the version strings that drivers report, such as `3.0-rc2` and `Oclgrind 21.10`."""

import re
from typing import NamedTuple

_STAGES = ("dev", "pre", "alpha", "beta", "rc", "")
_VERSION = re.compile(
    r"(?<![a-z\d])v?(\d{1,18}(?:[._]\d{1,18})*)(?:[-._~ ]?(dev|pre|alpha|beta|rc)[-.]?(\d{0,9}))?", re.I
)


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
