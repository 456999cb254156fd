"""Blame, re-enabled tests and selections that match nothing."""

import pytest

from kernelgate.model.jobs import REENABLED_RUNS
from tests.support.in_process import in_process  # noqa: F401
from tests.support.judged import CONFIG, PYTEST_SUITE, changes, judged, lit_config, passing
from tests.support.needs import need_program

COUNTING = """\
import pathlib
def run_number(name):
    with pathlib.Path(%r, name).open("a") as file:
        file.write("x")
        return file.tell()
"""


@pytest.mark.usefixtures("in_process")
def test_failures_are_new_old_or_flaky(repo, tmp_path):
    old = "def test_old(): assert False\n"
    after = (
        COUNTING % str(tmp_path)
        + old
        + (
            "def test_broken(): assert False\n"
            "def test_once(): assert run_number('once') != 1\n"
            "def test_race(): assert run_number('race') % 2 == 0\n"
            "def test_added(): assert False\n"
        )
    )
    before = {CONFIG: PYTEST_SUITE, "t/test_a.py": old + passing("test_broken", "test_once", "test_race")}
    judgement = judged(repo, before, {"t/test_a.py": after})
    assert {outcome.result.id.partition("::test_")[2]: outcome.blame for outcome in judgement.outcomes} == {
        "old": "already_failing",
        "broken": "new",
        "once": "flaky",
        "race": "new",
        "added": "no_baseline",
    }


def test_a_reenabled_test_runs_several_times_where_it_was_off(repo, tmp_path):
    def tests(marker):
        return COUNTING % str(tmp_path) + (
            f"import pytest\n{marker % True}def test_good(): pass\n"
            f"{marker % True}def test_shaky(): assert run_number('shaky') != 3\n"
            f"{marker % False}def test_was_on(): pass\n"
        )

    before = {CONFIG: PYTEST_SUITE, "t/test_a.py": tests("@pytest.mark.skipif(%s, reason='#1')\n")}
    judgement = judged(repo, before, {"t/test_a.py": tests("# %s\n")})
    assert [len(outcome.head_runs) for outcome in judgement.outcomes] == [REENABLED_RUNS, 3, 1]
    assert changes(judgement) == {
        "t/test_a.py::test_good": "reenabled",
        "t/test_a.py::test_shaky": "reenabled",
    }
    assert judgement.verdict == "fail"


@pytest.mark.usefixtures("in_process")
def test_repairing_the_build_passes_but_excuses_no_failure(repo):
    suite = "suites: {lit: {type: lit, root: t, build: sh t/build.sh}}"
    files = {CONFIG: suite, "t/lit.cfg.py": lit_config(), "t/build.sh": "exit 1\n", "t/a.test": "RUN: true\n"}
    repaired = judged(repo, files, {"t/build.sh": "exit 0\n"})
    assert repaired.verdict == "pass"
    assert "merge base" in repaired.notes[0]
    failing = judged(repo, files | {"t/a.test": "RUN: false\n"}, {"t/build.sh": "exit 0\n"})
    assert (failing.verdict, failing.outcomes[0].blame) == ("fail", "no_baseline")


@pytest.mark.usefixtures("in_process")
def test_a_rule_that_matches_no_test_does_not_pass(repo):
    suite = "suites: {lit: {type: lit, root: t, rules: [{changed: [src], run: ['*a.test', '*typo*']}]}}"
    files = {CONFIG: suite, "t/lit.cfg.py": lit_config(), "t/a.test": "RUN: true\n"}
    judgement = judged(repo, files, {"src/x.c": "int x;\n"})
    assert judgement.verdict == "incomplete"
    assert "*typo*" in judgement.gaps[0]


@pytest.mark.usefixtures("in_process")
def test_a_variant_with_no_share_of_the_change_does_not_block(repo):
    suite = "suites: {lit: {type: lit, root: t, variants: {all: {}, few: {tests: ['*b.test']}}}}"
    files = {
        CONFIG: suite,
        "t/lit.cfg.py": lit_config(),
        "t/a.test": "RUN: true\n",
        "t/b.test": "RUN: true\n",
    }
    judgement = judged(repo, files, {"t/a.test": "RUN: true\nRUN: true\n"})
    assert (judgement.verdict, len(judgement.outcomes)) == ("pass", 1)


@pytest.mark.usefixtures("in_process")
def test_a_changed_file_that_only_looks_like_a_test_widens_the_run(repo):
    judgement = judged(
        repo, {CONFIG: PYTEST_SUITE, "t/test_a.py": passing("test_a")}, {"t/test_tools.py": "N = 1\n"}
    )
    assert (judgement.verdict, judgement.never_ran) == ("pass", ("t/test_tools.py",))
    assert [outcome.result.id for outcome in judgement.outcomes] == ["t/test_a.py::test_a"]


def test_the_build_traces_a_change_and_an_unlinked_file_runs_everything(repo):
    need_program("cmake")
    cmake = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nenable_testing()\n" + "".join(
        f"add_executable({name} src/{name}.c)\nadd_test(NAME {name} COMMAND {name})\n" for name in "ab"
    )
    commands = "configure: cmake -S . -B build, build: cmake --build build, build_dir: build"
    files = {
        CONFIG: f"suites: {{c: {{type: ctest, root: t, sources: [src], {commands}}}}}",
        ".gitignore": "build\n",
        "CMakeLists.txt": cmake,
        "t/README": "Tests\n",
        "src/a.c": '#include "a.h"\nint main(void) { return A; }\n',
        "src/a.h": "#define A 0\n",
        "src/b.c": "int main(void) { return 0; }\n",
    }
    traced = judged(repo, files, {"src/a.h": "#define A (0)\n"})
    assert (traced.verdict, [outcome.result.id for outcome in traced.outcomes]) == ("pass", ["a"])
    unlinked = judged(repo, {}, {"src/stray.c": "int stray;\n"})
    assert (len(unlinked.outcomes), unlinked.unreached) == (2, ("src/stray.c",))
