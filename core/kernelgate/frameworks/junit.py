"""Suites of `type: command`: any command that writes JUnit reports. An id is `classname::name`."""

from collections.abc import Iterator

from kernelgate.frameworks.base import Framework
from kernelgate.frameworks.cpp_names import cpp_references
from kernelgate.frameworks.definitions import Language, Reference, plain_name
from kernelgate.model.results import ListedTest


class JUnit(Framework):
    languages = tuple(Language)
    can_shard = False
    can_list = False
    may_stop_early = True

    def marker_ids(self, test_id: str, marker_path: str) -> Iterator[str]:
        """Add GoogleTest's spelling of the id, or pytest's if the class name leads to the marker's file."""
        yield test_id
        classname, _, name = test_id.partition("::")
        if not marker_path.endswith(".py"):
            yield f"{classname}.{name}"
            return
        parts = classname.split(".")
        for count in range(1, len(parts) + 1):
            if f"/{marker_path}".endswith(f"/{'/'.join(parts[:count])}.py"):
                yield "::".join((marker_path, *parts[count:], name))

    def references(self, test: ListedTest) -> Iterator[Reference]:
        """Read the id as each tool that writes such reports would mean it."""
        classname, _, name = test.id.partition("::") if "::" in test.id else ("", "", test.id)
        function, parts = name.partition("[")[0], classname.split(".")
        for count in range(1, len(parts) + 1):
            file = f"{'/'.join(parts[:count])}.py" if classname else ""
            yield Reference(Language.PYTHON, "::".join((*parts[count:], function)), file)
        yield Reference(Language.PYTHON, f"{classname}::{function}")
        yield Reference(Language.CMAKE, plain_name(name))
        for spelling in (f"{classname}.{name}", f"{classname.replace('.', '/')}/{name}", name):
            yield from cpp_references(spelling, test.path)
        yield Reference(Language.OTHER, function, test.path or "")
