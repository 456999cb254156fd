"""The cases that share a process with a picked one, which it may spoil or be spoilt by."""

from collections.abc import Iterator

from kernelgate.model.recording import USES_PROCESS, USES_VARIABLES, Recording, TestSet, UnitKind
from kernelgate.selection.recorded.differ import Hit


def neighbours(recording: Recording, picked: TestSet, *, anything: bool = False) -> Iterator[Hit]:
    """Yield the cases to run with the picked ones. With `anything`, those may now use any state."""
    of_process = picked if anything else recording.tests_of(USES_PROCESS)
    of_variables = recording.tests_of(USES_VARIABLES)
    for unit in recording.units_in(UnitKind.PROCESS):
        cases = recording.tests_of(unit)
        if cases & picked & of_process:
            yield Hit(cases & ~picked, "shares a process with a case that may leave state in it")
        elif cases & picked & of_variables:
            # Code that is not the project's may have been handed a variable.
            sharing = cases & (of_variables | of_process)
            yield Hit(sharing & ~picked, "may share a variable with a case that meets the change")
