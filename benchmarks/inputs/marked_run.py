"""Judge a change that marks every test of a suite, and print how many it finds disabled."""

import sys

from kernelgate.config.models import DeviceRule, Suite
from kernelgate.engine.plan.model import Plan, PlannedJob
from kernelgate.engine.verdict.judging import judge
from kernelgate.engine.verdict.model import ChangeKind
from kernelgate.model.jobs import Cell, JobState, Selection, TestJob, TestSpec
from kernelgate.model.markers import Kind, Marker, MarkerChange, Scope
from kernelgate.model.results import ListedTest, Result, Status, TestReport

# A suite's keys; a test's id; and its marker's file, test and form.
_SUITES = {
    "pytest": ({}, "t/test_a.py::test_{}", "t/test_a.py", "test_{}", "pytest-mark-skip"),
    "lit": ({}, "t/{}/a.test", "t/{}/a.test", "t/{}/a.test", "lit-unsupported"),
    "ctest": ({"build_dir": "b"}, "bin::Sum.Case{}", "t/sum.cpp", "Sum.Case{}", "gtest-disabled"),
    "command": (
        {"run": "x", "report": "r"},
        "t.test_{}::test_a",
        "t/test_{}.py",
        "test_a",
        "pytest-mark-skip",
    ),
}


def count_disabled(suite_type: str, size: int) -> int:
    keys, test_id, path, name, form = _SUITES[suite_type]
    suite, rule = Suite(type=suite_type, root="t", **keys), DeviceRule(match="cpu")
    cell = Cell("s", "cpu", "default")
    spec = TestSpec(cell=cell, suite=suite, base_suite=suite, selection=Selection(everything=True))
    tests = [ListedTest(id=test_id.format(n), path=path.format(n)) for n in range(size)]
    markers = [
        Marker(path.format(n), n, n, name.format(n), Kind.DISABLED, form, Scope.TEST) for n in range(size)
    ]
    results = [Result(id=test.id, status=Status.SKIPPED) for test in tests]
    report = TestReport(planned=tests, results=results, compared=True, base_planned=tests)
    plan = Plan(
        jobs=[PlannedJob(spec=spec, device=rule)],
        marker_changes=[MarkerChange("added", marker) for marker in markers],
    )
    job = TestJob(spec=spec, rule=rule, commit="head", state=JobState.DONE, report=report)
    return len(judge(plan, [job]).changed(ChangeKind.DISABLED))


if __name__ == "__main__":
    print(count_disabled(sys.argv[1], int(sys.argv[2])))
