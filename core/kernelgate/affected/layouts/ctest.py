"""CTest suites. Their tests are known only once CMake has run."""

from kernelgate.affected.graph import use_of
from kernelgate.affected.index import FileIndex
from kernelgate.affected.layouts.model import Layout, is_cmake
from kernelgate.affected.scope import Scope


def ctest_layout(index: FileIndex, scope: Scope) -> Layout:
    # CMake's variables and targets are global, so a file in any folder can switch these tests off.
    return Layout(config=[use_of(path) for path in index.paths if is_cmake(path)])
