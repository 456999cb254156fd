"""The evidence about failures when tests run in several workers."""

import pytest

from kernelgate.config.models import DeviceRule, Suite
from kernelgate.engine.verdict.cells import CellRuns
from kernelgate.model.jobs import Cell, JobState, Selection, TestJob, TestSpec
from kernelgate.model.results import Result, TestReport
from tests.support.in_process import in_process  # noqa: F401
from tests.support.judged import CONFIG, judged

SUITE = "suites:\n  unit: {type: pytest, root: t, workers: 2}\n"
TESTS = """\
seen = []
def test_a(): seen.append("a")
def test_b(): seen.append("b")
def test_c(): pass
def test_d(): assert "a" not in seen
def test_e(): assert "x" not in seen
"""


@pytest.mark.usefixtures("in_process")
def test_each_side_runs_a_failure_after_the_same_tests_of_its_own_worker(repo):
    # The new test moves `d` to the worker of `a`. If the base were dealt afresh, `d` would pass there.
    after = TESTS.replace('append("b")', 'extend("bx")').replace(
        "def test_c", "def test_new(): pass\ndef test_c"
    )
    judgement = judged(repo, {CONFIG: SUITE, "t/test_a.py": TESTS}, {"t/test_a.py": after})
    blamed = {o.result.id.rpartition("_")[2]: o for o in judgement.outcomes if o.blame}
    assert {name: each.blame for name, each in blamed.items()} == {"d": "already_failing", "e": "new"}
    assert "fails after t/test_a.py::test_b" in blamed["e"].explanation


@pytest.mark.parametrize(("workers", "blocks"), [((0, 1), True), ((1, 1), False)])
def test_a_retest_clears_a_failure_only_in_the_worker_of_the_test_that_it_needs(workers, blocks):
    spec = TestSpec(
        cell=Cell("unit", "cpu", "default"),
        suite=Suite(type="pytest", root="t"),
        selection=Selection(everything=True),
    )

    def job(*results):
        report = TestReport(results=[Result(id=i, status=s, worker=w) for i, s, w in results])
        return TestJob(spec=spec, rule=DeviceRule(match="cpu"), commit="", state=JobState.DONE, report=report)

    first = job(("cause", "passed", 0), ("other", "passed", 1), ("victim", "failed", 0))
    retest = job(("cause", "passed", workers[0]), ("other", "passed", 0), ("victim", "passed", workers[1]))
    assert CellRuns(spec, True, True, (), [first, retest]).head["victim"].outcome.blocks is blocks


@pytest.mark.parametrize(("leak", "verdict"), [("tiling.WIDTH = 8", "fail"), ("tiling.spare = 1", "pass")])
def test_new_state_that_one_worker_leaves_makes_all_tests_run_in_one(repo, leak, verdict):
    tests = "import tiling\ndef test_a(): %s\ndef test_b(): assert tiling.WIDTH == 4\n"
    before = {CONFIG: SUITE, "t/tiling.py": "WIDTH = 4", "t/test_a.py": tests % "tiling.spare = 1 + 0"}
    judgement = judged(repo, before, {"t/test_a.py": tests % leak})
    assert (judgement.verdict, "one worker" in str(judgement.notes)) == (verdict, verdict == "fail")
    assert all("t/test_a.py::test_a" in outcome.retest_with for outcome in judgement.blocking)
