"""What the scan needs to know of one way to write markers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.model.markers import Marker
from kernelgate.syntax.source import SourceFile


@dataclass(frozen=True)
class Form:
    find: Callable[[SourceFile], Iterable[Marker]]
    suffixes: frozenset[str] | None
    """File name endings, in lower case and without the dot; None for any."""
    keywords: tuple[str, ...]
    """A file with none of these is not looked at, unless `pattern` is found in it."""
    pattern: re.Pattern[str] | None = None
    takes_macros: bool = False
    """Whether the project's own macros count as keywords."""
    tests_only: bool = False
    """Whether the same code means nothing outside a test."""
    claims: Callable[[str, ScanSettings], bool] | None = None
    """Picks, by path, among the files with those endings."""

    def may_be_in(self, text: str, settings: ScanSettings) -> bool:
        for keyword in self.keywords + settings.macros if self.takes_macros else self.keywords:
            if keyword in text:
                return True
        return self.pattern is not None and self.pattern.search(text) is not None


def suffixes(endings: str) -> frozenset[str]:
    return frozenset(endings.split())


C_FAMILY = suffixes("c cc cpp cxx c++ cu cuh h hh hpp hxx hip inl ipp inc m mm")
