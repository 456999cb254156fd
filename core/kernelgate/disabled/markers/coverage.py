"""Which of a suite's listed tests a marker is on."""

from kernelgate.disabled.markers.forms import form_of
from kernelgate.model.markers import UNMARKED, Marker, Scope


def covers(marker: Marker, test_id: str, test_path: str | None) -> bool:
    """Return whether a marker is on a test.

    Ids are pytest's from the repository root, lit's paths, or CTest's and GoogleTest's names.
    """
    if marker.form == UNMARKED:
        return test_id == marker.test
    file = test_id.partition("::")[0]
    if marker.scope is Scope.FOLDER:
        folder = marker.reaches[0] if marker.reaches else marker.path.rpartition("/")[0]
        return not folder or (test_path or file).startswith(f"{folder}/")
    if marker.test == marker.path:
        return marker.path in (file, test_path)
    return form_of(marker).covers(marker, test_id, test_path)
