"""An old failure excuses nothing that is new, and harmless changes beside it pass."""

import pytest

from tests.support.judged import CONFIG, judged, lit_config

COMMAND = "suites: {s: {type: command, root: t, run: sh t/run.sh, report: r.xml}}\n"
REPORT = (
    "<testsuite><testcase name='fine'/><testcase name='old'><failure message='no'/></testcase></testsuite>"
)
LIT = {
    CONFIG: "suites: {s: {type: lit, root: t}}\n",
    "t/lit.cfg.py": lit_config(),
    "t/fine.test": "RUN: true\n",
}


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ("echo 'old: 1 wrong'; echo 'fine: quicker now'; exit 1", "pass"),
        ("echo 'old: 500 wrong'; exit 1", "fail"),
        ("echo 'old: 1 wrong'; exit 139", "fail"),
        ("echo 'old: 1 wrong'; echo '==7==ERROR: AddressSanitizer: heap-buffer-overflow'; exit 1", "fail"),
    ],
    ids=["harmless", "worse", "crash", "sanitizer"],
)
def test_a_command_is_held_to_what_it_prints_beside_its_report(repo, ending, verdict):
    script = f'echo "{REPORT}" > r.xml\n'
    before = {CONFIG: COMMAND, ".gitignore": "r.xml\n", "t/run.sh": f"{script}echo 'old: 1 wrong'; exit 1\n"}

    assert judged(repo, before, {"t/run.sh": f"{script}{ending}\n"}).verdict == verdict


@pytest.mark.parametrize(("value", "verdict"), [("1", "pass"), ("500", "fail")])
def test_a_value_is_no_line_number_and_a_tests_name_is_no_error(repo, value, verdict):
    before = LIT | {
        "t/out-of-memory.test": "RUN: sh %S/check.sh\n",
        "t/check.sh": "echo diff.max:1; exit 1\n",
    }
    after = {"t/check.sh": f"# Edited.\necho diff.max:{value}; exit 1\n"}

    assert judged(repo, before, after).verdict == verdict


def test_a_test_that_is_rewritten_under_an_ending_that_is_not_run_is_lost(repo):
    after = {"t/a.test": None, "t/a.tst": "Now it checks more.\nRUN: false\nRUN: false\n"}

    judgement = judged(repo, LIT | {"t/a.test": "RUN: true\n"}, after)

    assert [each.id for each in judgement.changed("lost")] == ["t/a.test"]
