"""The ways to write a marker, one module each."""

from kernelgate.markers.forms import lit, lit_folder, python

FORMS = (
    lit.FORM,
    lit_folder.FORM,
    python.FORM,
)
