"""What the scan needs to know of one way to write markers."""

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
    """A file with none of these is never decoded."""
    takes_macros: bool = False
    """Whether the project's own macros count as keywords."""
    claims: Callable[[str, ScanSettings], bool] | None = None
    """Picks files by path, for a form that no ending gives away."""


def suffixes(endings: str) -> frozenset[str]:
    return frozenset(endings.split())


C_FAMILY = suffixes("c cc cpp cxx c++ cu cuh h hh hpp hxx hip inl ipp inc m mm")
