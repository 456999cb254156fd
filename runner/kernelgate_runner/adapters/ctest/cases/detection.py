"""Finding out which test framework an executable uses, before it is built."""

import functools
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath

from kernelgate_runner.adapters.ctest.cases.base import CaseReader
from kernelgate_runner.adapters.ctest.cases.boost import BoostTest
from kernelgate_runner.adapters.ctest.cases.catch2 import Catch2Version2, Catch2Version3
from kernelgate_runner.adapters.ctest.cases.doctest import Doctest
from kernelgate_runner.adapters.ctest.cases.googletest import GoogleTest
from kernelgate_runner.adapters.ctest.file_api import Target

GOOGLETEST = GoogleTest()
READERS = (GOOGLETEST, Catch2Version3(), Catch2Version2(), Doctest(), BoostTest())

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.M)


def readers_by_artifact(targets: Sequence[Target], read: Callable[[str], str]) -> Mapping[str, CaseReader]:
    """Return the reader for each executable that has one. `read` gives a file's text, or "" for none."""

    @functools.cache
    def includes(path: str) -> Sequence[str]:
        return _INCLUDE.findall(read(path))

    def reader_for(target: Target) -> CaseReader | None:
        if target.googletest:
            return GOOGLETEST
        files, seen = sorted(target.sources), set(target.sources)
        for file in files:
            for header in includes(file):
                if reader := next((each for each in READERS if each.header.search(header)), None):
                    return reader
                # Many projects include the framework through a header of their own, beside the tests.
                if (beside := os.path.normpath(PurePosixPath(file).parent / header)) not in seen:
                    seen.add(beside)
                    files.append(beside)
        return None

    found = ((target, reader_for(target)) for target in targets if target.type == "EXECUTABLE")
    return {path: reader for target, reader in found if reader for path in target.artifacts}
