"""Which markers of a diff apply to a listed test."""

from collections import defaultdict
from collections.abc import Iterable

from kernelgate.config.suite_types import SuiteType
from kernelgate.disabled.markers.coverage import covers
from kernelgate.frameworks.base import framework_for
from kernelgate.model.markers import Marker
from kernelgate.model.results import ListedTest


def is_on(marker: Marker, test: ListedTest, suite_type: SuiteType) -> bool:
    """Return whether a marker applies to a test."""
    ids = framework_for(suite_type).marker_ids(test.id, marker.path)
    return any(covers(marker, test_id, test.path) for test_id in ids)


class MarkerIndex:
    """Finds the markers on a test without trying every marker on every test."""

    def __init__(self, markers: Iterable[Marker], tests: Iterable[ListedTest], suite_type: SuiteType) -> None:
        test_files = {test.path for test in tests} if framework_for(suite_type).ids_hold_paths else set()
        self._suite_type = suite_type
        self._by_file: dict[str | None, list[Marker]] = defaultdict(list)
        self._elsewhere: list[Marker] = []
        for marker in markers:
            (self._by_file[marker.path] if marker.path in test_files else self._elsewhere).append(marker)

    def on(self, test: ListedTest) -> list[Marker]:
        candidates = (*self._by_file.get(test.path, ()), *self._elsewhere)
        return [marker for marker in candidates if is_on(marker, test, self._suite_type)]
