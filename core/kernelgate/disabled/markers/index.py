"""Which markers of a diff apply to a listed test."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from kernelgate.config.suite_types import SuiteType
from kernelgate.disabled.markers.coverage import covers
from kernelgate.disabled.markers.forms import form_of
from kernelgate.frameworks.base import framework_for
from kernelgate.model.markers import Marker, Scope
from kernelgate.model.results import ListedTest

_WORD = re.compile(r"\w+")
_OPEN_ENDED = re.compile(r"(?<!\w)\w*+(?:(?:\$\{[^}]*+\}|[*?])\w*+)+")


def is_on(marker: Marker, test: ListedTest, suite_type: SuiteType) -> bool:
    """Return whether a marker applies to a test."""
    ids = framework_for(suite_type).marker_ids(test.id, marker.path)
    return any(covers(marker, test_id, test.path) for test_id in ids)


class MarkerIndex:
    """Finds the markers on a test. Each is filed under the rarest word that its tests' ids must hold."""

    def __init__(self, markers: Iterable[Marker], tests: Iterable[ListedTest], suite_type: SuiteType) -> None:
        self._suite_type, self._markers = suite_type, list(markers)
        self._by_word: dict[str, list[tuple[int, set[str]]]] = defaultdict(list)
        listed = list(tests) if self._markers else []
        counts = Counter(word for test in listed for word in _words_of(test))
        test_files = {test.path for test in listed} if framework_for(suite_type).ids_hold_paths else set()
        for position, marker in enumerate(self._markers):
            for words in _needed_words(marker, in_test_file=marker.path in test_files):
                self._by_word[min(words, key=counts.__getitem__, default="")].append((position, words))

    def on(self, test: ListedTest) -> list[Marker]:
        """Return the markers that apply to a test, in their given order."""
        if not self._markers:
            return []
        words = _words_of(test)
        filed = (entry for word in ("", *words) for entry in self._by_word.get(word, ()))
        candidates = (self._markers[n] for n in sorted({n for n, needed in filed if needed <= words}))
        return [marker for marker in candidates if is_on(marker, test, self._suite_type)]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.replace("DISABLED_", "")))


def _words_of(test: ListedTest) -> set[str]:
    return _words(f"{test.id} {test.path or ''}")


def _needed_words(marker: Marker, *, in_test_file: bool) -> Iterator[set[str]]:
    """Yield sets of words. The id and path of a test that has the marker hold all of one set."""
    in_python = marker.path.endswith(".py") and not form_of(marker).crosses_suites
    file = _words(marker.path if in_test_file else PurePosixPath(marker.path).stem)
    if marker.scope is Scope.FOLDER:
        yield _words(marker.path.rpartition("/")[0])
    elif marker.test == marker.path or (in_test_file and not in_python):
        yield file
    else:
        parameter = marker.subject if marker.form == "pytest-param" else ""
        for name in marker.tests:
            fixed = name.partition("[")[0].removesuffix("@regexp") if name.endswith("@regexp") else name
            yield _words(_OPEN_ENDED.sub(" ", f"{fixed} {parameter}")) | (file if in_python else set())
