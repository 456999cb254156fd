"""Suites of `type: command`: any command that writes JUnit reports. An id is `classname::name`."""

from collections.abc import Iterator

from kernelgate.frameworks.base import Framework, TestName
from kernelgate.frameworks.diff import WORD, Diff
from kernelgate.model.results import ListedTest


class JUnit(Framework):
    can_shard = False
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

    def may_regroup(self, test: ListedTest, diff: Diff, *, config_changed: bool) -> bool:
        # A class name often spells the path of a file, and so changes when that moves.
        return not diff.gone_from_paths.isdisjoint(self.parse_id(test.id).groups)

    def is_deleted_elsewhere(self, name: TestName, path: str, diff: Diff, *, config_changed: bool) -> bool:
        # A report need not say which file defines a test.
        class_is_gone = not diff.gone_from_any_file.isdisjoint(name.groups[-1:])
        return not path and (class_is_gone or bool(diff.files_losing(set(WORD.findall(name.leaf)))))
