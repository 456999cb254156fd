"""CTest suites. Their tests are known only once CMake has run."""

import re

from kernelgate.frameworks.base import Framework, TestName
from kernelgate.frameworks.diff import WORD, Diff
from kernelgate.frameworks.layout import Layout, SuiteFiles, is_cmake, use_of
from kernelgate.syntax import suffixes

_PART = re.compile(r"[^\W_]+")
_MOST_PARTS = 12


class CTest(Framework):
    def layout(self, files: SuiteFiles) -> Layout:
        # CMake's variables and targets are global, so a file in any folder can switch these tests off.
        config = [use_of(path) for path in files.paths if is_cmake(path)]
        return Layout(config=config, is_traced=files.suite.configure is not None)

    def is_deleted_elsewhere(self, name: TestName, path: str, diff: Diff, *, config_changed: bool) -> bool:
        leaf = set(WORD.findall(name.leaf))
        if name.groups and path.endswith(suffixes.CPP):
            # Another file may instantiate it, but a prefix such as `Smoke` is shared by many suites.
            named = [group for group in name.groups if not group.isdigit()]
            instantiation = set(named[-2:]) if len(named) > 1 else set()
            return bool(diff.files_losing(instantiation) or diff.files_losing({*named[-1:], *leaf}))
        if name.groups:
            # A GoogleTest case may be listed under the file that registers its executable.
            with_leaf = diff.files_losing(leaf)
            return any(
                group in diff.gone_from_any_file or with_leaf & diff.files_losing({group})
                for group in name.groups
            )
        # CMake builds names such as `test_${name}` from a list, or from the files in a folder.
        return any(part in diff.gone_from(path) or part in diff.deleted_stems for part in _parts(name.leaf))


def _parts(name: str) -> list[str]:
    """List every run of whole words in a name: `a_b` gives `a`, `a_b` and `b`."""
    spans = [match.span() for match in _PART.finditer(name)][:_MOST_PARTS]
    return [name[start:end] for n, (start, _) in enumerate(spans) for _, end in spans[n:]]
