"""What a machine puts into a CMake build, which has to be equal for a record to fit."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate_runner.adapters.ctest.project import Project
from kernelgate_runner.environments.contained import read_inside

_COMPILER = re.compile(rb'^set\(CMAKE_\w+_COMPILER_(?:ID|VERSION) ".*', re.MULTILINE)
_MISSING = re.compile(rb"^(?:\w+:\w+=\S*NOTFOUND|HAVE_\w+:INTERNAL=)$", re.MULTILINE)


def toolchain(project: Project, root: Path) -> dict[str, str]:
    """Hash the compilers' versions, the macros that the build defines, and what CMake did not find."""

    def read(path: Path) -> bytes:
        with suppress(KernelgateError):
            return read_inside(root, path, limits.SOURCE_BYTES)
        return b""

    descriptions = sorted(project.folder.glob("CMakeFiles/*/CMake*Compiler.cmake"))
    facts = {
        "compilers": [line for path in descriptions for line in _COMPILER.findall(read(path))],
        "macros": sorted({name for target in project.targets or () for name in target.macros}),
        "libraries": sorted(_MISSING.findall(read(project.folder / "CMakeCache.txt"))),
    }
    return {name: hashlib.sha256(repr(fact).encode()).hexdigest()[:16] for name, fact in facts.items()}
