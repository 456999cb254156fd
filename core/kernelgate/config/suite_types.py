"""The registry of suite types. It holds only names, so that reading a config imports no framework."""

from enum import StrEnum
from typing import Self


class SuiteType(StrEnum):
    framework: str
    """Its class in `kernelgate.frameworks`, as `module:Class`."""
    accepts: tuple[str, ...]
    """Its own suite keys. A type that does not list such a key refuses it."""
    requires: dict[str, str]
    """The suite keys that it cannot do without, each with what to put there."""

    PYTEST = "pytest", "pytest:Pytest", ("args", "python")
    LIT = "lit", "lit:Lit", ("args",)
    CTEST = "ctest", "ctest:CTest", ("args",), {"build_dir": "the folder that CMake generates into"}
    COMMAND = "command", "junit:JUnit", ("run", "report"), {
        "run": "the command that runs the tests",
        "report": "the JUnit files that it writes",
    }  # fmt: skip

    def __new__(
        cls, name: str, framework: str, accepts: tuple[str, ...], requires: dict[str, str] | None = None
    ) -> Self:
        member = str.__new__(cls, name)
        member._value_ = name
        member.framework, member.accepts, member.requires = framework, accepts, requires or {}
        return member
