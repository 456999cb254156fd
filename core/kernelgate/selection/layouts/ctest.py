"""CTest suites. Their tests are known only once CMake has run."""

from kernelgate.selection.graph import use_of
from kernelgate.selection.index import FileIndex
from kernelgate.selection.layouts.model import Layout, is_cmake
from kernelgate.selection.scope import Scope


def ctest_layout(index: FileIndex, scope: Scope) -> Layout:
    # CMake's variables and targets are global, so a file in any folder can switch these tests off.
    return Layout(config=[use_of(path) for path in index.paths if is_cmake(path)])
