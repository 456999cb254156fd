"""What can be told about a suite without running any of its code."""

from dataclasses import dataclass, field

from kernelgate.selection.graph import Use
from kernelgate.selection.index import name_of


@dataclass(frozen=True)
class Layout:
    tests: list[Use] | None = None
    """None when only running the suite's own tool would tell."""
    config: list[Use] = field(default_factory=list)
    """A change to one of these, or to what it uses, may change any test."""
    tests_by_content: bool = False
    """Editing a file can make it a test, or end that."""


def is_cmake(path: str) -> bool:
    return name_of(path) in ("CMakeLists.txt", "CMakePresets.json") or path.endswith((".cmake", ".cmake.in"))
