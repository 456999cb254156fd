"""Find the new tests that never ran."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from kernelgate.engine.plan.model import Plan
from kernelgate.engine.verdict.cells import CellRuns, HeadTest
from kernelgate.frameworks.base import framework_for
from kernelgate.frameworks.definitions import Language, plain_name
from kernelgate.frameworks.layout import is_cmake
from kernelgate.model.markers import Kind

# An override accepts a gap by its text, which must therefore be the same in the next run.
_VARYING = re.compile(r"(?<![\w.])/[^\s'\"]+/|0x[0-9a-f]{6,}")
_REASON_CHARACTERS = 200


def never_run(new_tests: Sequence[tuple[CellRuns, HeadTest]]) -> Iterator[str]:
    """Yield a gap for each new test of which no case ran on any device."""
    by_function: dict[tuple[object, ...], list[HeadTest]] = defaultdict(list)
    for runs, test in new_tests:
        if runs.suite:
            name = framework_for(runs.suite.type).parse_id(test.listed.id)
            by_function[test.listed.path, name.groups, name.leaf].append(test)
    for tests in by_function.values():
        if all(test.outcome.result.status.is_off for test in tests):
            test_id, reason = min((test.listed.id, _reason(test)) for test in tests)
            yield f"The new test {test_id} ran on no device: {reason}."


def _reason(test: HeadTest) -> str:
    result = test.outcome.result
    said = " ".join((test.listed.reason or result.message).split())
    return _VARYING.sub("", said)[:_REASON_CHARACTERS].rstrip(".") or result.status.replace("_", " ")


def never_listed(plan: Plan, cells: Sequence[CellRuns]) -> Iterator[str]:
    """Yield a gap for each new test that no job lists, though it lists others from the same file."""
    if not plan.definitions.added or any(runs.problems or runs.spec.narrowed for runs in cells):
        return
    files: set[str | None] = set()
    known: set[str] = set()
    for runs in cells:
        if runs.suite is None:
            continue
        framework = framework_for(runs.suite.type)
        for test in (test.listed for test in runs.head.values()):
            is_partial = is_cmake(test.path or "") and not runs.spec.selection.everything
            if not (is_partial or framework.is_whole_file(test)):
                files.add(test.path)
            known.add(test.id.partition("::")[0])
            known.update(reference.name.rpartition("::")[2] for reference in framework.references(test))
    marked = {each.marker.test for each in plan.marker_changes if each.marker.kind is not Kind.GUARD}
    ordered = sorted(known)
    for each in plan.definitions.added:
        leaf = each.name.rpartition("::")[2]
        # A plugin may list a Python test with more after its name, as in `test_sum_cpu_float32`.
        position = bisect_left(ordered, f"{leaf}_")
        following = "".join(ordered[position : position + 1])
        is_listed = leaf in known or (each.language is Language.PYTHON and following.startswith(f"{leaf}_"))
        if each.path in files and not is_listed and each.name not in marked:
            yield f"The new test {each.name} in {each.path} ran on no device: no suite lists it."


def unregistered(plan: Plan, cells: Sequence[CellRuns]) -> Iterator[str]:
    """Yield a note for each new file in a suite that looks like a test, and from which no test is listed."""
    if not plan.definitions.new_files or not all(runs.finished and not runs.problems for runs in cells):
        return
    roots = {runs.spec.suite.root for runs in cells if runs.spec.suite and not runs.spec.narrowed}
    listed = [test.listed for runs in cells for test in runs.head.values()]
    paths = {test.path for test in listed}
    unreached = {path for runs in cells for run in runs.current for path in run.report.unreached}
    names = f"_{'_'.join(plain_name(test.id) for test in listed)}_"
    # A file that another may include or read counts as reached, even if no target has it.
    is_traced = {path for runs in cells for path, users in runs.spec.selection.traces.items() if not users}
    for path in plan.definitions.new_files:
        file = PurePosixPath(path)
        if path in paths or not any(map(file.is_relative_to, roots)):
            continue
        subject = re.sub(r"^tests?_|_tests?$", "", plain_name(file.stem))
        if path in unreached if path in is_traced else f"_{subject}_" not in names:
            yield f"The new file {path} looks like a test, but no suite lists a test from it."
