"""The tests that an edit reaches in a file whose text goes to an OpenCL driver, or to a test as data."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from kernelgate.model.recording import UNSEEN_PROGRAM, Recording, TestSet, Unit, UnitKind, members
from kernelgate.selection.recorded.differ import CannotVouch, Hit
from kernelgate.selection.recorded.native_bodies import changed_bodies, same_tokens
from kernelgate.syntax.cpp_functions import Outline


def kernel_hits(old: Outline, new: Outline, users: Hit, recording: Recording, *, complete: bool) -> list[Hit]:
    """Narrow the `users` of a text to those whose kernels may call what changed.

    A user that builds no program from the text does something else with it, and is kept. Unless the users
    are `complete`, any test may have the text, and the programs have to show which do.
    """
    unseen = recording.tests_of(UNSEEN_PROGRAM)
    if old.text == new.text:
        return []
    if same_tokens(old, new):
        return [Hit(users.tests & without_programs(recording), users.reason)]
    changed = changed_bodies(old, new)
    if not changed:
        if not complete:
            raise CannotVouch("it changed outside the bodies of its functions")
        return [users]
    hits, builders, others = [], 0, unseen & users.tests
    for name in dict.fromkeys(function.identifier for function in changed):
        built = recording.tests_of(Unit(UnitKind.BUILT, name=name))
        if Unit(UnitKind.REACHED, name=name) in recording.outside or UNSEEN_PROGRAM in recording.outside:
            raise CannotVouch(f"`{name}` may run outside the tests")
        if not (built or complete):
            raise CannotVouch(f"no recorded program holds `{name}`")
        # Another file may have a function of this name.
        among = users.tests if complete else -1
        reached = recording.tests_of(Unit(UnitKind.REACHED, name=name)) & among
        launched = recording.tests_of(Unit(UnitKind.KERNEL, name=name)) & reached
        hits.append(Hit(launched, f"launches `{name}`"))
        hits.append(Hit(reached & ~launched, f"launches a kernel that calls `{name}`"))
        builders |= built & among
        others |= users.tests & ~built
    hits.append(Hit(others, users.reason))
    idle = builders & ~_users_of_any(recording, UnitKind.REACHED)  # It can only be about the program itself.
    hits.append(Hit(idle, f"builds a program that holds `{changed[0].identifier}`"))
    if not complete:
        hits.append(Hit(unseen, "builds a program whose text is not known"))
    return [*hits, *_one_for_each_program(recording, builders, hits, changed[0].identifier)]


def without_programs(recording: Recording) -> TestSet:
    """Return the tests that built no OpenCL program."""
    return (1 << len(recording.tests)) - 1 & ~_users_of_any(recording, UnitKind.PROGRAM)


def quickest(recording: Recording, tests: TestSet) -> TestSet:
    """Return the set of the quickest test that passed, or else all of the tests."""
    passed = [index for index in members(tests) if recording.tests[index].status == "passed"]
    return 1 << min(passed, key=lambda index: recording.tests[index].seconds) if passed else tests


def _users_of_any(recording: Recording, kind: UnitKind) -> TestSet:
    return reduce(or_, map(recording.tests_of, recording.units_in(kind)), 0)


def _one_for_each_program(
    recording: Recording, builders: TestSet, hits: Sequence[Hit], name: str
) -> Iterator[Hit]:
    """Yield tests that build the programs which no picked test builds, since one may no longer compile."""
    picked = reduce(or_, (hit.tests for hit in hits), 0)
    for program in recording.units_in(UnitKind.PROGRAM):
        tests = recording.tests_of(program) & builders
        if tests and not tests & picked:
            one = quickest(recording, tests)
            picked |= one
            yield Hit(one, f"builds a program that holds `{name}`")
