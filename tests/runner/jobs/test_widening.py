"""A job that runs part of a suite runs the rest when the part leaves state behind, and only then."""

import pytest

from tests.support.judged import CONFIG, PYTEST_SUITE, judged, lit_config, passing

LIBRARY = "class Tile:\n    width = 4\nseen = []\n"
VICTIM = """\
import os, sys, shapes
def test_victim():
    assert (shapes.Tile.width, shapes.seen, os.getenv("MODE")) == (4, [], None)
    assert os.path.exists("shapes.py") and "elsewhere" not in sys.path
"""
PROJECT = {CONFIG: PYTEST_SUITE, "shapes.py": LIBRARY, "t/test_b.py": VICTIM}


def outcomes(judgement):
    return {outcome.result.id: outcome for cell in judgement.cells for outcome in cell.outcomes}


def doing(statement):
    return f"import os, sys, shapes\ndef test_it(monkeypatch): {statement}\n"


@pytest.mark.parametrize(
    ("path", "text", "named"),
    [
        ("t/test_a.py", doing("shapes.seen.append(1); os.environ['MODE'] = ''"), "$MODE, shapes.seen"),
        ("t/test_c.py", doing("pass") + "shapes.Tile.width = 8\n", "shapes.Tile"),
    ],
)
def test_state_left_in_the_process_breaks_a_test_that_was_not_selected(repo, path, text, named):
    judgement = judged(repo, PROJECT | {path: doing("pass")}, {path: text})
    assert outcomes(judgement)["t/test_b.py::test_victim"].blocks
    assert named in judgement.notes[0]


@pytest.mark.parametrize("statement", ["monkeypatch.setattr(shapes.Tile, 'width', 8)", "shapes.spare = 1"])
def test_state_that_is_restored_or_is_left_by_the_base_too_selects_nothing_more(repo, statement):
    before = PROJECT | {"t/test_a.py": doing(statement), "t/test_c.py": passing("test_c")}
    judgement = judged(repo, before, {"t/test_a.py": doing(statement) + "# Edited.\n"})
    assert (judgement.verdict, list(outcomes(judgement))) == ("pass", ["t/test_a.py::test_it"])


@pytest.mark.parametrize(("target", "verdict", "count"), [("%S/lock", "fail", 2), ("%t", "pass", 1)])
def test_only_a_file_outside_a_lit_tests_own_output_is_shared(repo, target, verdict, count):
    before = {
        CONFIG: "suites: {s: {type: lit, root: t}}",
        "t/lit.cfg.py": lit_config(),
        "t/a.test": "RUN: true",
        "t/b.test": "RUN: test ! -e %S/lock",
    }
    judgement = judged(repo, before, {"t/a.test": f"RUN: touch {target}"})
    assert (judgement.verdict, len(outcomes(judgement))) == (verdict, count)


def test_the_rest_runs_when_only_a_known_failure_is_selected(repo):
    known = "def test_known(): assert 0\n"
    judgement = judged(repo, PROJECT | {"t/test_a.py": known + passing("test_gone")}, {"t/test_a.py": known})
    assert judgement.verdict == "pass"
    assert outcomes(judgement)["t/test_b.py::test_victim"].result.status == "passed"


@pytest.mark.parametrize(("edit", "verdict"), [("ERROR = 500.0", "fail"), ("ERROR = 1.0  # Known.", "pass")])
def test_the_numbers_behind_a_silent_failure_are_compared(repo, edit, verdict):
    test = """\
import os, fault
def check(got):
    process = os.getpid()
    if any(got):
        raise ValueError("wrong")
def test_known(): check([0.0, fault.ERROR])
def test_fine(): pass
"""
    before = {CONFIG: PYTEST_SUITE, "fault.py": "ERROR = 1.0", "t/test_a.py": test}
    assert judged(repo, before, {"fault.py": edit}).verdict == verdict


def test_a_lit_test_whose_name_is_not_utf8_runs(repo):
    before = {
        CONFIG: "suites: {s: {type: lit, root: t}}",
        "t/lit.cfg.py": lit_config(),
        "t/a.test": "RUN: true",
    }
    judgement = judged(repo, before, {"t/caf\udce9.test": "RUN: true"})
    assert (judgement.verdict, list(outcomes(judgement))) == ("pass", ["t/a.test", "t/caf\\udce9.test"])
