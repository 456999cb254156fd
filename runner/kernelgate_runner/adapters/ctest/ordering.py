"""Adding fixtures to the tests that run, and ordering them by DEPENDS."""

from collections import defaultdict
from collections.abc import Sequence

from kernelgate_runner.adapters.ctest.listing import CTest


def with_fixtures(wanted: Sequence[CTest], tests: Sequence[CTest]) -> list[CTest]:
    """Return `wanted`, then the setups and cleanups that they need."""
    serving = defaultdict(list)
    for test in tests:
        for fixture in (*test["FIXTURES_SETUP"], *test["FIXTURES_CLEANUP"]):
            serving[fixture].append(test)
    chosen = list(wanted)
    for test in chosen:
        if not test.disabled:
            for fixture in (*test["FIXTURES_REQUIRED"], *test["FIXTURES_SETUP"], *test["FIXTURES_CLEANUP"]):
                chosen += serving.pop(fixture, ())
    return list(dict.fromkeys(chosen))


def in_order(tests: Sequence[CTest]) -> list[CTest]:
    """Return the tests with each after its DEPENDS, where CTest also lists what fixtures imply."""
    named = defaultdict(list)
    for test in tests:
        named[test.name].append(test)
    ordered: dict[CTest, None] = {}
    stack = [(test, False) for test in reversed(tests)]
    entered = set()
    while stack:
        test, ready = stack.pop()
        if ready:
            ordered[test] = None
        elif test not in entered:
            entered.add(test)
            stack.append((test, True))
            stack += [(first, False) for name in test["DEPENDS"] for first in reversed(named[name])]
    return list(ordered)


def ties(tests: Sequence[CTest]) -> dict[str, str]:
    """Return by name a key that is equal for tests that DEPENDS links. Any job can run fixtures."""
    plain = {test.name for test in tests if not (test["FIXTURES_SETUP"] or test["FIXTURES_CLEANUP"])}
    linked = defaultdict(list)
    for test in tests:
        for first in plain.intersection(test["DEPENDS"]) if test.name in plain else ():
            linked[first].append(test.name)
            linked[test.name].append(first)
    found: dict[str, str] = {}
    for key in sorted(linked):
        names = [key]
        for name in names:
            if name not in found:
                found[name] = key
                names += linked[name]
    return found
