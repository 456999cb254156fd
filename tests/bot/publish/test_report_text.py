"""Users' text stays text, as rendered by GitHub's own Markdown library."""

import shlex
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import given
from hypothesis import strategies as st

from kernelgate.config.models import Config, Suite
from kernelgate.engine.conclusion import summarize
from kernelgate.engine.plan.planning import plan_everything
from kernelgate.engine.run import Override
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import Outcome
from kernelgate.model.jobs import Cell, Device, Job, JobState, Selection
from kernelgate.model.markers import Kind, Marker, MarkerChange, Scope
from kernelgate.model.results import AnyReport, ListedTest, Problem, Result
from kernelgate.selection.model import Affected, AffectedSuite, AffectedTest
from kernelgate_bot.publish.markdown import prose
from kernelgate_bot.publish.report import render_report, reproduce_command
from kernelgate_bot.store.rows import StoredRun

SYNTAX = ["`", "```", "~~~", "|", "\\", "\\|", "**", "# ", "- ", "<!--", "-->", "</details>"]
SPACING = ["\n", "\r", "\n\n", " ", "    ", "\x1b[31m", "\u2028"]
LURES = ["@mention", "#99", "www.evil.example", "[x](//evil.example)", "<img src=evil>"]
HOSTILE = st.lists(st.sampled_from(SYNTAX + SPACING + LURES), min_size=1, max_size=8).map("".join)


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.outside_code, self._in_code = [], "", 0
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self._in_code += tag == "code"
        self.tags += [tag] * (tag != "code")

    def handle_endtag(self, tag):
        self._in_code -= tag == "code"
        self.tags += [f"/{tag}"] * (tag != "code")

    def handle_data(self, data):
        self.outside_code += "" if self._in_code else data


def report_with(text):
    """A report with `text` in every place that a pull request or a runner can write to."""
    config = Config(suites={"unit": Suite(type="pytest", root="tests")})
    picked = AffectedTest(id=text, path=None, reason=f"uses {text}")
    suite = AffectedSuite(selection=Selection(), tests=[picked], whole_reason=f"as {text}", fingerprint="")
    marker = Marker(text, 1, 1, text, Kind.DISABLED, "lit-xfail", Scope.FILE, text, (text,))
    plan = plan_everything(config).model_copy(
        update={
            "affected": Affected(suites={"unit": suite}, unreached=[text]),
            "marker_changes": (MarkerChange("added", marker),),
        }
    )
    run = StoredRun(
        kind="pull",
        repository_id=1,
        subject="1",
        head_sha="a" * 40,
        base_ref="main",
        base_sha=None,
        created_at=0,
        config=config,
        plan=plan,
        started=True,
        override=Override(by="maintainer", reason=text, accepted=()),
    )
    tests = [f"{n}{text}" for n in range(5)]
    report = AnyReport(
        planned=[ListedTest(id=test) for test in tests],
        results=[Result(id=test, status="failed", message=f"x{text}") for test in tests],
        problems=[Problem(summary=f"failed: {text}", log=f"x{text}")],
    )
    device = Device(id="d", name=text, driver=text, driver_version=text, features=())
    job = Job.queued(plan.jobs[0], run.head_sha, 0, state=JobState.DONE, device=device, report=report)
    state = RunState(run, [job], 0)
    return render_report(state, summarize(state), None, None)


@given(HOSTILE)
def test_hostile_text_changes_no_structure_and_makes_no_mention_or_link(text):
    plain, hostile = Rendered(report_with("plain")), Rendered(report_with(text))

    assert hostile.tags == plain.tags
    assert not any(danger in hostile.outside_code for danger in ("@mention", "#99", "evil"))


def test_the_reproduce_command_keeps_a_test_id_one_word():
    test = "t.py::test[$(reboot) 'a'; b]"
    outcome = Outcome(Cell("unit", "gpu", "default"), None, Result(id=test, status="failed"))

    assert shlex.split(reproduce_command(outcome)) == [
        "kernelgate",
        "test",
        "--suite",
        "unit",
        "--device",
        "gpu",
        "--test",
        test,
    ]


def test_a_sentence_keeps_its_own_brackets_and_stops_outside_code():
    assert prose("Not yet (pocl 3.0-rc2), says f(x).") == "Not yet (pocl `3.0-rc2`), says `f(x)`."
