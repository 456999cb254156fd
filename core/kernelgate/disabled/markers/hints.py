"""What to write to give a marker a blocker."""

from kernelgate.disabled.markers.form import C_FAMILY
from kernelgate.model.markers import Marker

_URL = "<issue URL>"
_LIT_KEYWORDS = {"lit-xfail": "XFAIL", "lit-unsupported": "UNSUPPORTED", "lit-runx": "RUNx"}
_LIT_SIGNS = {
    "ll": ";",
    "s": "#",
    "spvasm": ";",
    "f90": "!",
    "mlir": "//",
    "cl": "//",
    "hlsl": "//",
    "td": "//",
}


def tracker_hint(marker: Marker) -> str:
    """A `-TRACKER` line goes below the marker, `until=` among its arguments, and any other line above it."""
    if marker.form == "pytest-mark-disabled":
        return f'until="{_URL}"'
    suffix = marker.path.rpartition(".")[2].lower()
    sign = "//" if suffix in C_FAMILY else _LIT_SIGNS.get(suffix, "#")
    if keyword := _LIT_KEYWORDS.get(marker.form):
        return f"{sign} {keyword}-TRACKER: {_URL}"
    return f"{sign} Blocked by {_URL}"
