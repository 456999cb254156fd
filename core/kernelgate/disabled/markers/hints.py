"""What to write to give a marker a blocker."""

from kernelgate.disabled.markers.forms import form_of
from kernelgate.model.markers import Marker
from kernelgate.syntax.suffixes import CPP

_COMMENT_SIGNS = {"//": (*CPP, ".mlir", ".cl", ".hlsl", ".td"), ";": (".ll", ".spvasm"), "!": (".f90",)}


def tracker_hint(marker: Marker) -> str:
    """Return text that gives a marker a blocker.

    A `-TRACKER` line goes below the marker, `until=` among its arguments, and any other line above it.
    """
    sign = next((sign for sign, ends in _COMMENT_SIGNS.items() if marker.path.lower().endswith(ends)), "#")
    return form_of(marker).hint.format(sign=sign, url="<issue URL>")
