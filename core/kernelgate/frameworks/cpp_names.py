"""Read the names under which GoogleTest, Catch2, doctest and Boost.Test list their cases."""

import re
from collections.abc import Iterator

from kernelgate.frameworks.definitions import Language, Reference
from kernelgate.syntax import suffixes

_GOOGLETEST = re.compile(r"(?<!\w)(?:(\w++)/)?([^\W\d]\w*+)(?:/\w++)?\.(\w++)(?=$|[/< ])")
_BEFORE_PARAMETER = re.compile(r" - |<|/")


def cpp_references(listed: str, path: str | None) -> Iterator[Reference]:
    """Yield the definitions, and the instantiation, that a listed case may come from."""
    file = path if path and path.endswith(suffixes.CPP_SOURCES) else ""
    name = listed.strip().removeprefix("Scenario: ")
    yield Reference(Language.CPP, name, file)
    if found := _GOOGLETEST.search(name.replace("DISABLED_", "")):
        prefix, suite, case = found.groups("")
        yield Reference(Language.CPP, f"{suite}.{case}", file)
        yield Reference(Language.CPP, f"{prefix}/{suite}")
    for parameter in _BEFORE_PARAMETER.finditer(name):
        yield Reference(Language.CPP, name[: parameter.start()], file)
