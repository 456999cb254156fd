"""The differ for each kind of file. A file that has none is left to static selection."""

from kernelgate.selection.recorded import native, python
from kernelgate.selection.recorded.differ import Differ

_BY_SUFFIXES: list[tuple[tuple[str, ...], Differ]] = [
    ((".py",), python.diff_python),
    (python.TEMPLATES, python.diff_template),
    (native.SUFFIXES, native.diff_native),
]


def differ_for(path: str) -> Differ | None:
    return next((differ for endings, differ in _BY_SUFFIXES if path.endswith(endings)), None)
