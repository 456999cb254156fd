import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate.engine.verdict.model import Outcome
from kernelgate.globs import id_matches
from kernelgate.model.jobs import Cell
from kernelgate.model.results import Result
from kernelgate_bot.commands.base import Refusal, read_options
from kernelgate_bot.commands.parsing import find_commands
from kernelgate_bot.commands.registry import COMMANDS
from kernelgate_bot.commands.retest import KEYS, SCOPES
from kernelgate_bot.publish.report import retest_command


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("/retest", [("retest", "")]),
        ("\ufeff  /ReTest   device=gpu  \r\n", [("retest", "device=gpu")]),
        ("/retest\u00a0failed", [("retest", "failed")]),
        ("Looks flaky.\r\n/retest failed\r\n/urgency high\r\n", [("retest", "failed"), ("urgency", "high")]),
        ("/retest test=*a*_b_[1]", [("retest", "test=*a*_b_[1]")]),
        ("/retest test=`*conv*`", [("retest", "test=*conv*")]),
        ("> /cancel\n\n/retest", [("retest", "")]),
        ("```\n/cancel\n```\n/retest\n---", [("retest", "")]),
        ("<!-- <code> -->\n\n/retest <!-- note -->", [("retest", "")]),
        ("/retest\n/retest", [("retest", "")]),
    ],
)
def test_commands_are_found_as_people_type_them(body, expected):
    assert find_commands(body, COMMANDS) == expected


@pytest.mark.parametrize(
    "body",
    [
        "```\n/retest\n```",
        "~~~\n/retest",
        "    /retest",
        "\t/retest",
        "`/retest`",
        "see `this\n/retest\nthing`",
        "> /retest",
        "> quoted\n/retest",
        "- /retest",
        "# /retest",
        "<!--\n\n/retest\n\n-->",
        "text <!--\n/retest\n-->",
        "<pre>\n\n/retest\n\n</pre>",
        "<blockquote>\n\n/retest\n\n</blockquote>",
        "use <code>\n/retest\n</code>",
        "please /retest",
        "/retesting",
        "/retest/logs",
        "/lgtm\n/azp run",
    ],
)
def test_quoted_and_foreign_commands_trigger_nothing(body):
    assert find_commands(body, COMMANDS) == []


def test_options_allow_case_spacing_and_quotes():
    options = read_options("Device = gpu , cpu  FAILED test='a = b#1'", KEYS, SCOPES)

    assert options == {"device": "gpu,cpu", "": "failed", "test": "a = b#1"}


@pytest.mark.parametrize("text", ["devise=gpu", "gpu", "device=", "failed all", "suite=a suite=b", "test='a"])
def test_wrong_options_are_refused(text):
    with pytest.raises(Refusal):
        read_options(text, KEYS, SCOPES)


@pytest.mark.parametrize("command", COMMANDS.values(), ids=lambda command: command.name)
def test_every_usage_in_the_help_parses(command):
    assert find_commands(command.usage, COMMANDS) == [(command.name, command.example)]


@given(st.text(min_size=1, max_size=300).filter(lambda test: not test.endswith("/")))
def test_the_printed_retest_line_parses_and_selects_its_test(test):
    outcome = Outcome(Cell("unit", "gpu", "ze-debug"), None, Result(id=test, status="failed"))

    ((name, arguments),) = find_commands(retest_command(outcome), COMMANDS)

    options = read_options(arguments, KEYS)
    assert (name, options["suite"], options["device"], options["variant"]) == (
        "retest",
        "unit",
        "gpu",
        "ze-debug",
    )
    assert id_matches(test, [options["test"]])
