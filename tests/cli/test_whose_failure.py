"""Blame, re-enabled tests and selections that match nothing."""

import pytest

from kernelgate.model.jobs import REENABLED_RUNS
from kernelgate_runner.jobs import failures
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
def test_a_failure_that_the_base_never_shows_is_new(repo, tmp_path):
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
        "once": "new",
        "race": "new",
        "added": "no_baseline",
    }


def outcomes(judgement):
    return {outcome.result.id.rpartition("test_")[2]: outcome for outcome in judgement.outcomes}


def changed(repo, text, old, new, config=PYTEST_SUITE):
    """Judge an edit to one test file, in which one more test passes."""
    text += passing("test_fine")
    assert old in text
    return judged(repo, {CONFIG: config, "t/test_a.py": text}, {"t/test_a.py": text.replace(old, new)})


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(("every", "blame"), [(5, "flaky"), (1, "new")])
def test_a_race_is_excused_if_the_base_has_it_too_and_it_is_no_worse(repo, tmp_path, every, blame):
    text = COUNTING % str(tmp_path) + "def test_race(): assert run_number('base') % 5 != 0\n"
    (tmp_path / "head").write_text("xxxx")
    race = outcomes(changed(repo, text, "'base') % 5", f"'head') % {every}"))["race"]
    if blame == "flaky":
        assert "2 of 10 runs with this change and 2 of 10 on the base" in race.explanation
    assert (race.blame, race.blocks) == (blame, blame == "new")


@pytest.mark.usefixtures("in_process")
def test_a_failure_names_the_earlier_test_that_it_needs(repo):
    text = "modes = []\n" + passing("test_1", "test_2") + "def test_leak(): modes.clear()\n"
    text += passing("test_3", "test_4") + "def test_default(): assert not modes\n"
    victim = outcomes(changed(repo, text, "modes.clear()", "modes.append('half')"))["default"]
    assert victim.blocks
    assert "fails after t/test_a.py::test_leak" in victim.explanation


CONTEXT = """\
lost = []
def launch(bad):
    lost.extend([bad] * bad)
    if lost: raise RuntimeError("device lost")
    return 1
def test_edge(): launch(True)
def test_one(): assert launch(False) == 1
def test_two(): launch(False)
"""


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(
    ("old", "new", "blocking"),
    [
        ("return 1", "return 2 - 1", []),
        ("return 1", "return 2", ["one"]),
        ("two(): launch(False)", "two(): launch(True)", ["two"]),
    ],
)
def test_an_old_failure_that_ruins_the_context_neither_fails_nor_hides_later_tests(repo, old, new, blocking):
    found = outcomes(changed(repo, CONTEXT, old, new))
    assert [name for name, outcome in found.items() if outcome.blocks] == blocking
    assert [name for name, outcome in found.items() if outcome.result.status != "passed"] == [
        "edge",
        *blocking,
    ]


@pytest.mark.usefixtures("in_process")
def test_an_old_failure_does_not_excuse_the_tests_that_it_now_spoils(repo):
    found = outcomes(changed(repo, CONTEXT.replace("if lost", "if bad"), "if bad", "if lost"))
    assert (found["edge"].blame, found["one"].blame) == ("already_failing", "new")


def test_pytest_shows_every_difference_in_a_failure(repo, monkeypatch):
    monkeypatch.setattr(failures, "HEAD_RUNS", 1)
    monkeypatch.setattr(failures, "BASE_RUNS", 1)
    text = """\
def test_twin():
    ok = [1, 0]
    assert ok.pop(0)
    assert ok.pop(0)
def test_long():
    assert [1] + [0] * 50 + [0] + [0] * 50 == [0] * 102
def test_array():
    import numpy
    assert not numpy.array([1] + [0] * 900 + [0] + [0] * 900).any()
def test_moved():
    # A comment.
    assert object() is None
"""
    after = text.replace("[1, 0]", "[0, 0]").replace("+ [0] +", "+ [7] +").replace("# A", "#\n    # Another")
    found = outcomes(changed(repo, text, text, after))
    blames = [found[name].blame for name in ("twin", "long", "array", "moved")]
    assert blames == ["new", "new", "new", "already_failing"]


@pytest.mark.usefixtures("in_process")
def test_data_that_git_lfs_has_not_fetched_leaves_the_verdict_incomplete(repo):
    repo.write({"t/ref.npy": "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n"})
    judgement = changed(repo, "def test_ref(): assert 'ref.npy' == 1\n", "== 1", "== 2")
    assert judgement.verdict == "incomplete"
    assert "ref.npy is a Git LFS pointer" in judgement.gaps[0]


def test_lit_excuses_the_same_output_only_and_shows_its_own_retries(repo):
    files = {
        CONFIG: "suites: {lit: {type: lit, root: t}}",
        "t/lit.cfg.py": lit_config(),
        "t/more.test": "RUN: sh %S/count.sh\n",
        "t/count.sh": "echo 1 of 500 checks failed; exit 1\n",
        "t/same.test": "RUN: sh -c 'echo $$ %s; exit 1'\n",
        "t/retry.test": "ALLOW_RETRIES: 1\nRUN: sh -c 'test -e %t || ! touch %t'\n",
    }
    after = {
        "t/count.sh": "echo 500 of 500 checks failed; exit 1\n",
        "t/lit.cfg.py": lit_config("\n"),
        "t/same.test": "\n" + files["t/same.test"],
    }
    more, retry, same = judged(repo, files, after).outcomes
    assert (more.blame, retry.blame, same.blame) == ("new", "flaky", "already_failing")
    assert "+ 500 of 500 checks failed" in more.difference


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
