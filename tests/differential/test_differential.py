"""A change that breaks a passing check never passes, and a harmless one never blocks."""

import pytest

from tests.differential.oracle import PlainRun, Truth, truth_of
from tests.differential.trial import run_trial
from tests.support.needs import need_program

_UNREGISTERED_BESIDE_A_TEST_THAT_LISTS_FOLDERS = 458


@pytest.mark.parametrize("seed", [*range(7), _UNREGISTERED_BESIDE_A_TEST_THAT_LISTS_FOLDERS])
def test_the_verdict_agrees_with_the_plain_tool(seed, tmp_path):
    for program in ("cc", "cmake", "make"):
        need_program(program)
    trial = run_trial(seed, tmp_path)
    assert trial.is_right, f"{trial}; replay it with `python -m tests.differential {seed}`"


def test_the_verdict_agrees_with_the_plain_tool_when_a_record_selects(tmp_path):
    trial = run_trial(0, tmp_path, recorded=True)
    assert trial.is_right, f"{trial}; replay it with `python -m tests.differential --record 0`"


def plain(wanted, **results):
    cases = {(label, "1"): result for label, result in results.items()}
    return PlainRun(set(results.values()) <= {"ok"}, cases, dict.fromkeys(wanted, "file"), "")


@pytest.mark.parametrize(
    ("head", "truth"),
    [
        (plain("ab", a="ok", b="got 1"), Truth.HARMLESS),
        (plain("ab", a="ok", b="ok"), Truth.HARMLESS),
        (plain("b", b="got 1"), Truth.HARMLESS),
        (plain("ab", a="got 1", b="got 1"), Truth.BREAKS),
        (plain("ab", a="ok", b="got 2"), Truth.BREAKS),
        (plain("ab", b="got 1"), Truth.BREAKS),
        (plain("abc", a="ok", b="got 1", c="got 1"), Truth.BREAKS),
        (plain("abc", a="ok", b="got 1"), Truth.NEVER_RUNS),
    ],
)
def test_the_oracle_compares_each_case_with_the_base(head, truth):
    assert truth_of(plain("ab", a="ok", b="got 1"), head) is truth
