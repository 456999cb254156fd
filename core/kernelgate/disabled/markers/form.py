"""What a module in `forms/` declares: how to find its markers, and how they behave."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from kernelgate.disabled.markers.settings import ScannedFile, ScanSettings
from kernelgate.disabled.markers.test_ids import covers_by_name
from kernelgate.model.markers import Edit, Marker


@dataclass(frozen=True)
class Form:
    """How the markers with one value of `Marker.form` behave."""

    covers: Callable[[Marker, str, str | None], bool] = covers_by_name
    """Tells, from a listed test's id and path, whether a marker that names tests is on that one."""
    narrow: Callable[[Marker, bytes, str], tuple[Edit, ...]] | None = None
    """Writes a new condition into the marker's file. Set only if conditions are feature expressions."""
    hint: str = "{sign} Blocked by {url}"
    """What to write to give a marker a blocker; `sign` starts a comment."""
    crosses_suites: bool = False
    """Whether it can name tests outside the suite that holds its file."""
    shown_by_listing: bool = False
    """Whether listing the tests shows all that it does, without running them."""
    may_hide_tests: bool = True
    """Whether its tests may be missing from a listing until it is removed."""
    only_on_named_drivers: bool = False
    """Whether it holds only on the drivers that its blockers name."""
    commented_out: bool = False
    """Whether it is code in a comment, which is listed apart from real skips."""
    presumed_harmless: Callable[[Marker], bool] | None = None
    """Tells whether one that is no disable has only its looks to say so. A change gets no such benefit."""


@dataclass(frozen=True)
class Finder:
    """A function that finds markers, and the files that it is given."""

    find: Callable[[ScannedFile], Iterable[Marker]]
    forms: Mapping[str, Form]
    """Every form that it finds, by its stored name."""
    suffixes: tuple[str, ...] | None
    """File name endings, in lower case; None for any."""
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
