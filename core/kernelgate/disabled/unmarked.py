"""A test that a run saw off, and that no marker accounts for. It is tracked and probed as a marker is."""

from kernelgate.disabled.markers.kinds import classify
from kernelgate.disabled.markers.settings import ScannedFile, ScanSettings
from kernelgate.model.markers import UNMARKED, Kind, Marker, Scope
from kernelgate.model.results import ListedTest


def unmarked_test(suite: str, test: ListedTest, reason: str, settings: ScanSettings) -> Marker:
    """Return the marker that stands for a suite's test, given the reason that its tool printed.

    Its `test` is the whole id and its `subject` is the suite. It has no removal, so a probe overrides it.
    `path` is empty and `line` is 0 where the listing has none.
    """
    path, line = test.path or "", test.line or 0
    kind, blockers, said = classify(ScannedFile(path, b"", settings), Kind.DISABLED, said=reason)
    return Marker(
        path=path,
        line=line,
        end_line=line,
        test=test.id,
        kind=kind,
        form=UNMARKED,
        scope=Scope.TEST,
        blockers=blockers,
        reason=said,
        subject=suite,
    )
