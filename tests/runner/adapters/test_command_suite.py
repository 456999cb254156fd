from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate_runner.adapters.base import SuiteError
from kernelgate_runner.adapters.junit import parse_junit
from kernelgate_runner.environments.sandbox import Folders, Sandbox
from kernelgate_runner.settings import RunnerSettings
from tests.support.needs import need_program
from tests.support.suites import listing, make_adapter, run, statuses

CLEAN = '<testsuite><testcase name="a"/></testsuite>'
BOMB = '<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><testsuite><testcase name="&b;"/></testsuite>'


def command(folder, files=None, script="cp given.xml report.xml", **options):
    return make_adapter(folder, files, type="command", run=script, report="report*.xml", **options)


async def test_each_tools_way_of_writing_an_outcome_has_its_status(tmp_path):
    cases = [
        ("passes", 'status="run">', "passed"),
        ("fails", '><failure message="3 is not 4">trace</failure>', "failed"),
        ("errs", "><error/>", "failed"),
        ("skips", '><skipped message="no fp16"/>', "skipped"),
        ("xfails", '><skipped type="pytest.xfail"/>', "expected_failure"),
        ("xpasses", "><failure>[XPASS(strict)]</failure>", "unexpected_pass"),
        ("ctest_disabled", 'status="disabled">', "disabled"),
        ("ctest_skip", 'status="notrun"><skipped message="SKIP_RETURN_CODE=77"/>', "skipped"),
        ("ctest_missing", 'status="notrun"><skipped message="Unable to find executable"/>', "not_run"),
        ("gtest_disabled", 'status="notrun" result="suppressed">', "disabled"),
        ("not_run", 'status="notrun">', "not_run"),
        ("unheard_of", 'status="pending">', "not_run"),
        ("twice", "><failure/>", "failed"),
        ("twice", ">", "failed"),
    ]
    body = "".join(f'<testcase classname="c" name="{name}" {rest}</testcase>' for name, rest, _ in cases)
    report = f"\ufeff<testsuites>\r\n<testsuite>{body}</testsuite></testsuites>"
    adapter = command(tmp_path, {"given.xml": report}, "cp given.xml report.xml; exit 1")
    results = await run(adapter)
    assert statuses(results) == {f"c::{name}": status for name, _, status in cases}
    assert results["c::fails"].message == "3 is not 4"
    skipped = (await listing(adapter))["c::skips"]
    assert (skipped.off, skipped.reason) == ("skipped", "no fp16")


async def test_listing_is_the_first_run_and_a_rerun_is_fresh_and_told_what_is_wanted(tmp_path):
    both = '<testsuite><testcase name="a"/><testcase name="b; c"/></testsuite>'
    script = 'cat "${KERNELGATE_TESTS_FILE:-first}" >> asked; cp given.xml report.xml; cp later.xml given.xml'
    adapter = command(tmp_path, {"given.xml": both, "later.xml": CLEAN, "first": "all\n"}, script)
    assert statuses(await run(adapter)) == {"a": "passed", "b; c": "passed"}
    assert statuses(await run(adapter, "b; c")) == {"b; c": "not_run"}
    assert (tmp_path / "repo/asked").read_text() == "all\nb; c\n"


@pytest.mark.parametrize(
    ("files", "options", "said"),
    [
        ({}, {"script": "true"}, "wrote no report"),
        ({"report.xml": CLEAN}, {"script": "true"}, "stale"),
        ({"given.xml": CLEAN[:-5]}, {}, "report.xml is truncated"),
        ({"given.xml": ""}, {}, "report.xml is empty"),
        ({"given.xml": "<testsuite/>"}, {}, "holds no test"),
        ({"given.xml": "<html/>"}, {}, "not JUnit"),
        ({"given.xml": BOMB}, {}, "entities"),
        ({"given.xml": CLEAN.replace("<testsuite", '<testsuite errors="1"')}, {}, "none of its tests"),
        ({"given.xml": CLEAN}, {"script": "cp given.xml report.xml; exit 3"}, "code 3, which no test"),
        (
            {"given.xml": CLEAN},
            {"script": "cp given.xml report.xml; sleep 600", "timeout": 0.1},
            "not finish",
        ),
        ({"given.xml": CLEAN}, {"script": "cp given.xml ..; ln -s ../given.xml report.xml"}, "outside"),
        ({"given.xml": CLEAN}, {"build": "false\ntrue"}, "build step failed"),
    ],
)
async def test_a_report_that_cannot_be_believed_is_an_error(tmp_path, files, options, said):
    with pytest.raises(SuiteError, match=said):
        await run(command(tmp_path, files, **options))


async def test_a_linked_folder_shows_no_file_name_from_outside_the_sandbox(tmp_path):
    need_program("bwrap")
    job = tmp_path / "job"
    (tmp_path / "private.xml").write_text(CLEAN)
    launcher = Sandbox(RunnerSettings(), Folders(home=job, cache=job))
    script = f"ln -s {tmp_path} out"
    adapter = make_adapter(job, type="command", run=script, report="out/*.xml", launcher=launcher)
    with pytest.raises(SuiteError, match=r"wrote no report at out/\*\.xml$"):
        await adapter.list_tests()


async def test_a_failed_build_shows_the_compilers_first_error_and_is_tried_once(tmp_path):
    need_program("cc")
    source = "#warning error: harmless\nint a = first;\nint b = second;\n"
    adapter = command(tmp_path, {"k.c": source}, build='echo x >> tries; cc -c "$PWD/k.c"')
    for _ in range(2):
        with pytest.raises(SuiteError, match=r"^The build step failed: k\.c:2:9: error: .*first"):
            await adapter.list_tests()
    assert (tmp_path / "repo/tries").read_text() == "x\n"


@given(st.text(st.characters(min_codepoint=32, max_codepoint=0xD7FF)), st.data())
def test_a_report_keeps_any_name_and_is_refused_wherever_it_is_cut(name, data):
    report = f"<testsuite><testcase name={quoteattr(name)}/></testsuite>".encode()
    assert [case.result.id for case in parse_junit(report, "r.xml")] == [name]
    with pytest.raises(SuiteError):
        parse_junit(report[: data.draw(st.integers(0, len(report) - 1))], "r.xml")
