"""What a run saw off, and how that is joined with the markers."""

import pytest

from kernelgate.config.loading import parse_config
from kernelgate.disabled.markers.patch import apply_edits
from kernelgate.disabled.markers.scan import ScanSettings, scan_file
from kernelgate.disabled.observed import Since, join
from kernelgate.disabled.probes import Evidence, decide
from kernelgate.engine.observing import observe
from kernelgate.engine.plan.planning import plan_everything
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.model.jobs import Job
from kernelgate.model.observations import Coverage, Observation, OffTest, Sighting
from kernelgate.model.results import ProbeResult, Problem
from tests.support.bench import CPU, GPU, report_of

CONFIG = parse_config(b"suites: {unit: {type: pytest, root: ., devices: [cpu, gpu]}}", "kernelgate.yml")
SETTINGS = ScanSettings("a/b")
A = "t.py::test_a"


def observed(on_cpu, on_gpu, earlier=None, state="done", **more):
    plan = plan_everything(CONFIG)
    reports = report_of(on_cpu), report_of(on_gpu, **more)
    jobs = [
        Job.queued(new, "c", 0, state=ended, device=device, report=report)
        for new, ended, device, report in zip(plan.jobs, ("done", state), (CPU, GPU), reports, strict=True)
    ]
    return observe(RunState(Run(head_sha="c", config=CONFIG, plan=plan, started=True), jobs, 0), earlier)


@pytest.mark.parametrize(
    ("on_cpu", "on_gpu", "more", "dark"),
    [
        ({A: "skipped"}, {A: "disabled"}, {}, [A]),
        ({A: "skipped"}, {A: "failed"}, {}, []),
        ({A: "skipped"}, {A: "not_run"}, {}, []),
        ({A: "skipped"}, {A: "skipped"}, {"state": "abandoned"}, []),
        ({A: "skipped"}, {}, {"problems": [Problem(summary="The build failed")]}, []),
        ({"t.py": "skipped"}, {A: "passed"}, {}, []),
        ({A: "skipped"}, {"t.py": "failed"}, {}, []),
    ],
)
def test_a_test_is_dark_only_if_every_device_reported_that_it_did_not_run(on_cpu, on_gpu, more, dark):
    assert [test.id for test in observed(on_cpu, on_gpu, **more).tests if test.nowhere] == dark


def test_a_device_that_does_not_report_keeps_what_was_last_seen_on_it():
    earlier = observed({A: "skipped"}, {A: "skipped"})
    (test,) = observed({A: "passed"}, {}, earlier, state="no_device").tests
    assert ([each.device for each in test.sightings], test.nowhere) == (["gpu"], False)


def joined(files, reasons):
    markers = [m for path, text in files.items() for m in scan_file(path, text.encode(), SETTINGS)]
    tests = tuple(
        OffTest("unit", test, (Sighting("cpu", "default", "skipped", reason),), "t.py", 1)
        for test, reason in reasons.items()
    )
    found = join(markers, Observation(Coverage("c"), tests), CONFIG.suites, SETTINGS, Since())
    return {marker.test: (marker.kind, marker.blockers, len(seen.tests)) for marker, seen in found.items()}


def test_a_marked_class_counts_its_tests_and_takes_the_blocker_that_they_print():
    source = "@pytest.mark.xfail(reason=WHY)\nclass TestA:\n    def test_a(self): pass\n"
    reasons = {f"t.py::TestA::test_a[{n}]": "see #3" for n in range(4)}
    assert joined({"t.py": source}, reasons) == {"TestA": ("disabled", ("a/b#3",), 4)}


def test_a_marker_does_not_take_the_blocker_of_another_on_its_test():
    source = "@pytest.mark.skipif(amd, reason='hangs')\nclass TestA:\n"
    source += "    @pytest.mark.skip(reason='see #3')\n    def test_a(self): pass\n"
    assert joined({"t.py": source}, {"t.py::TestA::test_a": "see #3"})["TestA"] == ("disabled", (), 1)


def test_a_guard_on_a_test_hides_no_fault_that_a_hook_reports():
    files = {"t.py": "@pytest.mark.skipif(not fp64, reason='needs fp64')\ndef test_a(): pass\n"}
    assert joined(files, {A: "needs fp64"}) == {"test_a": ("guard", (), 1)}
    assert joined(files, {A: "hangs, #3"}) == {A: ("disabled", ("a/b#3",), 1)}


def test_a_disable_whose_condition_did_not_hold_is_not_blamed_for_a_guards_skip():
    marks = "@pytest.mark.skipif(intel, reason='crashes')\n"
    marks += "@pytest.mark.skipif(not fp64, reason='needs fp64')\n"
    markers = scan_file("t.py", f"{marks}def test_a(): pass\n".encode(), SETTINGS)
    test = OffTest("unit", A, (Sighting("cpu", "default", "skipped", "needs fp64"),), "t.py", 1)
    found = join(markers, Observation(Coverage("c"), (test,)), CONFIG.suites, SETTINGS, Since())
    assert {marker.kind: seen.tests for marker, seen in found.items()} == {"disabled": (), "guard": (A,)}


def test_a_skip_in_a_fixture_is_listed_once_with_the_tests_that_give_its_reason():
    files = {"conftest.py": "@pytest.fixture\ndef queue():\n    pytest.skip('hangs, see #3')\n"}
    reasons = dict.fromkeys([A, "t.py::test_b"], "hangs, see #3")
    assert list(joined(files, reasons).values()) == [("disabled", ("a/b#3",), 2)]


@pytest.mark.parametrize(
    "content",
    [
        b"// RUN: true\n// UNSUPPORTED: true\n",
        b"\xef\xbb\xbf# UNSUPPORTED: true\r\n# RUN: true\r\n",
        b"RUN: true\nREQUIRES: fp64\nUNSUPPORTED: true\n",
        b"/* UNSUPPORTED: true */\n// RUN: true\n",
        b"// Needs a newer runtime.\n// UNSUPPORTED: true\n// RUN: true\n",
    ],
)
def test_a_narrowed_unsupported_line_is_still_a_disable(content):
    def disables(text):
        return [marker for marker in scan_file("t.test", text, SETTINGS) if marker.kind == "disabled"]

    evidence = [
        Evidence(name, (name,), ProbeResult(path="t.test", line=1, test="", outcome=outcome))
        for name, outcome in {"pocl": "fails", "intel": "passes"}.items()
    ]
    narrowed = apply_edits(content, decide(*disables(content), content, evidence).edits)

    (marker,) = disables(narrowed)
    assert marker.condition == "pocl"
    assert narrowed.count(b"\r\n") in (0, narrowed.count(b"\n"))
    assert b"still fails" not in apply_edits(narrowed, marker.removal)
