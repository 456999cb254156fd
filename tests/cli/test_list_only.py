"""`kernelgate test --list-only` and `--summary`, with real pytest, lit and CMake."""

import json
import shutil

import pytest

from tests.cli.test_lost_tests import CMAKE, CTEST, LIT
from tests.support.judged import CONFIG, PYTEST_SUITE, lit_config, passing
from tests.support.needs import need_program
from tests.support.repos import Repo, kernelgate
from tests.support.suites import BARE_PYTEST

SKIP = "import pytest\n@pytest.mark.skip(reason={!r})\n"


def listed(repo, before, after, *flags):
    """Return the ended command and its summary."""
    repo.commit(before)
    repo.commit(after)
    summary = repo.path.parent / "summary.md"
    options = ("--base", "HEAD^", "--list-only", "--summary", summary, *flags)
    return kernelgate("test", *options, cwd=repo.path, env=BARE_PYTEST), summary.read_text()


def changes(done):
    return {each["id"]: each["change"] for each in json.loads(done.stdout)["changes"]}


def test_it_tells_a_lost_test_from_other_changes_and_runs_none(repo, tmp_path):
    ran = tmp_path / "ran"
    kept = f"def test_kept(): open({str(ran)!r}, 'w')\n"
    before = {
        CONFIG: "suites: {unit: {type: pytest, root: t, devices: [gpu], device_count: 2}}",
        "t/test_a.py": kept + passing("test_off", "test_gone") + SKIP.format("old") + passing("test_back"),
        "t/test_b.py": passing("test_b"),
    }
    after = {
        "t/conftest.py": "collect_ignore = ['test_b.py']\n",
        "t/test_a.py": kept + SKIP.format("slow") + passing("test_off", "test_back"),
    }
    done, summary = listed(repo, before, after, "--json")
    assert (done.returncode, done.stderr, ran.exists()) == (1, "", False)
    assert changes(done) == {
        "t/test_b.py::test_b": "lost",
        "t/test_a.py::test_off": "disabled",
        "t/test_a.py::test_gone": "removed",
        "t/test_a.py::test_back": "reenabled",
    }
    assert {each["status"] for each in json.loads(done.stdout)["results"]} == {"not_run", "skipped"}
    assert summary.startswith("### ❌ 1 test lost (listed only: no test ran)\n")
    assert "| `unit` | `gpu` | 2 | 1 |" in summary
    assert "/override" not in summary
    assert "/retest" not in summary


def test_a_removed_cmake_variable_loses_tests_with_nothing_built(repo):
    need_program("cmake")
    config = CTEST.replace("build_dir", "build: 'false', build_dir")
    before = {CONFIG: config, "CMakeLists.txt": CMAKE, ".gitignore": "build\n"}
    done, _ = listed(repo, before, {"CMakeLists.txt": CMAKE.replace("set(TEST_FLOAT ON)\n", "")}, "--json")
    assert (done.returncode, changes(done)) == (
        1,
        dict.fromkeys(("test_conv", "test_rnn", "guarded"), "lost"),
    )


def test_tests_are_listed_with_the_features_that_their_device_must_have(repo):
    features = "import os\nconfig.available_features |= set(os.environ['KERNELGATE_FEATURES'].split())\n"
    before = LIT | {
        CONFIG: "devices: {g: {match: 'gpu && !tiny'}}\nsuites: {lit: {type: lit, root: t, devices: [g]}}",
        "t/lit.cfg.py": lit_config(features),
        "t/conv/b.test": "REQUIRES: gpu\nUNSUPPORTED: tiny\nRUN: true\n",
    }
    after = {"t/conv/lit.local.cfg": "config.unsupported = True\n", "t/a.test": "REQUIRES: fp64\nRUN: true\n"}
    done, _ = listed(repo, before, after, "--json")
    assert changes(done) == {"t/conv/b.test": "lost", "t/a.test": "disabled"}


def test_a_test_that_waits_for_a_device_is_lost_like_any_other(repo):
    guarded = "REQUIRES: cuda\nRUN: true\n"
    before = LIT | dict.fromkeys(("t/hidden.test", "t/deleted.test", "t/kept.test"), guarded)
    before |= {"t/deleted.test": guarded + "Its own text\n", "t/gpu/c.test": guarded}
    after = {
        "t/lit.cfg.py": lit_config("config.excludes = ['hidden.test']\n"),
        "t/gpu/lit.local.cfg": "config.unsupported = True\n",
        "t/deleted.test": None,
    }
    done, summary = listed(repo, before, after, "--json")
    assert changes(done) == {"t/hidden.test": "lost", "t/gpu/c.test": "lost", "t/deleted.test": "removed"}
    assert (done.returncode, "it was off here, but a device may have run it" in summary) == (1, True)


@pytest.mark.parametrize(("removed", "said"), [(False, "lacks commit"), (True, "is gone")])
def test_a_submodule_that_the_merge_base_would_lack_is_never_a_pass(repo, removed, said):
    Repo(repo.path / "t/shared").commit({"b.test": "RUN: true\n"})
    repo.commit(LIT)
    shutil.rmtree(repo.path / "t/shared")
    if not removed:
        Repo(repo.path / "t/shared").commit()
    repo.commit()
    done = kernelgate("test", "--base", "HEAD^", "--list-only", cwd=repo.path)
    assert (done.returncode, f"The submodule t/shared {said}" in done.stdout) == (1, True)


@pytest.mark.parametrize("flags", [["--list-only"], []])
def test_a_suite_that_is_left_out_is_not_called_unaffected(repo, flags):
    suites = "suites: {a: {type: pytest, root: a}, b: {type: pytest, root: b}}"
    repo.commit({CONFIG: suites, "a/test_a.py": passing("test_a"), "b/test_b.py": passing("test_b")})
    repo.write({"b/test_b.py": passing("test_c")})
    done = kernelgate("test", "--base", "HEAD", "--suite", "a", "--summary", "s.md", *flags, cwd=repo.path)
    summary = (repo.path / "s.md").read_text()
    assert "The change affects only 1 suite left out here" in summary.splitlines()[0]
    for report in (summary, done.stdout):
        assert "Affected, but left out: b." in report
        assert "affects no test" not in report


def test_a_summary_is_no_part_of_the_change_and_adds_to_that_of_a_step(repo, tmp_path):
    repo.commit({CONFIG: "suites: {all: {type: pytest, root: .}}", "test_a.py": passing("test_a")})
    repo.write({"report.txt": "An older report"})
    (step := tmp_path / "step").write_text("Earlier\n")
    env = {"GITHUB_STEP_SUMMARY": str(step)}
    kernelgate("test", "--base", "HEAD", "--list-only", "--summary", "report.txt", cwd=repo.path, env=env)
    assert (repo.path / "report.txt").read_text().startswith("### 📋 No test is affected")
    kernelgate("disabled", "--offline", "--summary", step, cwd=repo.path, env=env)
    assert step.read_text().startswith("Earlier\n\n### 0 disabled tests\n")


def test_a_harmless_change_says_that_no_test_ran_and_names_a_cleared_blocker(repo):
    waiting = "import pytest\n@pytest.mark.disabled(until='2020-01-01')\ndef test_old(): pass\n"
    before = {CONFIG: PYTEST_SUITE, "t/test_a.py": waiting + passing("test_a")}
    done, summary = listed(repo, before, {"t/test_a.py": waiting + "def test_a(): assert False\n"})
    assert done.returncode == 0
    assert done.stdout.endswith("LISTED: No lost test found (listed only: no test ran)\n")
    assert "t/test_a.py:2: test_old (2020-01-01: the date has passed)" in done.stdout
    assert "unit any default: 2 listed" in done.stderr
    assert "**No test ran.**" in summary
    assert "**Still disabled, though the blocker has cleared**" in summary
    assert "✅" not in summary


BROKEN = "import absent_module\n" + passing("test_b")
NEEDS_CUDA = "import pytest\npytest.importorskip('absent_module')\n" + passing("test_a")


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ({}, {"t/test_b.py": BROKEN}, "No module named 'absent_module'"),
        (
            {"t/test_b.py": BROKEN},
            {"t/test_b.py": passing("test_b")},
            "could not be listed at the merge base",
        ),
        ({"t/conftest.py": "1 / 0"}, {"t/conftest.py": ""}, "could not be listed at the merge base"),
        ({"t/test_a.py": NEEDS_CUDA, "t/test_b.py": ""}, {"t/conftest.py": ""}, "lists no test that is on"),
        (
            {CONFIG: "suites: {c: {type: command, root: t, run: touch ran, report: r.xml}}"},
            {"t/new": ""},
            "only by running them",
        ),
    ],
    ids=["head", "base file", "base suite", "all off", "command"],
)
def test_a_listing_that_cannot_be_made_is_never_a_pass(repo, before, after, said):
    files = {CONFIG: PYTEST_SUITE, "t/test_a.py": passing("test_a"), "t/test_b.py": passing("test_b")}
    done, summary = listed(repo, files | before, after)
    assert (done.returncode, (repo.path / "ran").exists()) == (1, False)
    assert said in done.stdout
    assert summary.startswith("### ❌ The tests could not be compared")


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        (["--list-only"], "needs --base"),
        (["--list-only", "--base", "HEAD", "--driver", "pocl"], "uses no device"),
        (["--summary", "absent/summary.md"], "cannot write the summary"),
    ],
)
def test_bad_options_are_refused(repo, flags, error):
    done = kernelgate("test", *flags, cwd=repo.path)
    assert (done.returncode, error in done.stderr) == (2, True)
