"""What the scan needs to know of one way to write markers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from kernelgate.markers.model import Marker
from kernelgate.markers.settings import ScanSettings
from kernelgate.markers.source import Source


@dataclass(frozen=True)
class Form:
    find: Callable[[Source], Iterable[Marker]]
    suffixes: frozenset[str]
    """File name endings, in lower case and without the dot."""
    keywords: tuple[bytes, ...]
    """A file with none of these is never decoded, unless `pattern` is found in it."""
    pattern: re.Pattern[bytes] | None = None
    takes_macros: bool = False
    """Whether the project's own macros count as keywords."""
    claims: Callable[[str, ScanSettings], bool] | None = None
    """Picks files by path, for a form that no ending gives away."""

    def may_be_in(self, content: bytes, settings: ScanSettings) -> bool:
        for keyword in self.keywords:
            if keyword in content:
                return True
        if self.takes_macros and any(macro.encode() in content for macro in settings.macros):
            return True
        return self.pattern is not None and self.pattern.search(content) is not None


def suffixes(endings: str) -> frozenset[str]:
    return frozenset(endings.split())


C_FAMILY = suffixes("c cc cpp cxx c++ cu cuh h hh hpp hxx hip inl ipp inc m mm")
