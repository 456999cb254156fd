"""What the report and the progress lines say about real runs."""

import pytest

from kernelgate_bot.publish.markdown import block
from kernelgate_cli.project import open_project
from kernelgate_cli.testing import progress
from kernelgate_cli.testing.marker_notes import MarkerNotes
from kernelgate_cli.testing.output import as_markdown, as_text
from kernelgate_cli.testing.running import Wanted, run_here
from tests.support.judged import CONFIG, PYTEST_SUITE, declared, passing
from tests.support.needs import need_program
from tests.support.repos import kernelgate

# As Boost.Test colours a failed check.
COLOURED = r"\033[1;31;49ma.cpp(3): error: in sum: check 1 == 2 has failed\033[0;39;49m\n"


def run(repo, base=None):
    with open_project(repo.path, base=base) as project:
        return run_here(project, Wanted(), lambda: [declared()], quiet=False)


def test_the_table_calls_failed_only_what_the_headline_does(repo):
    tests = (
        "import lib\ndef test_old(): assert False\ndef test_a(): assert lib.OK\ndef test_b(): assert lib.OK\n"
    )
    repo.commit({CONFIG: PYTEST_SUITE, "t/lib.py": "OK = True\n", "t/test_a.py": tests})
    repo.commit({"t/lib.py": "OK = False\n"})
    result = run(repo, "HEAD^")
    report = as_markdown(result, MarkerNotes())
    assert report.startswith("### ❌ 2 of 3 tests failed\n")
    assert "| ❌ 2 failed, 1 already failing on base |" in report
    assert "FAIL: 2 failed, 1 already failing on base" in as_text(result)


def test_colour_codes_reach_no_report_through_ctest_or_its_junit_file(repo):
    need_program("cmake")
    config = """
        suites:
          direct: {type: ctest, root: ., configure: cmake -S . -B build, build_dir: build}
          junit:
            type: command
            root: .
            run: cmake -S . -B build && ctest --test-dir build --output-junit report.xml
            report: build/report.xml
    """
    cmake = "project(p NONE)\nenable_testing()\nadd_test(NAME sum COMMAND sh ${CMAKE_SOURCE_DIR}/sum.sh)\n"
    files = {"CMakeLists.txt": f"cmake_minimum_required(VERSION 3.20)\n{cmake}", ".gitignore": "build\n"}
    repo.commit(files | {CONFIG: config, "sum.sh": f"printf '{COLOURED}'; exit 201\n"})
    report = as_markdown(run(repo), MarkerNotes())
    assert report.count("\na.cpp(3): error: in sum: check 1 == 2 has failed\n") == 2


def test_a_log_gets_progress_lines_while_a_test_is_silent(repo, monkeypatch, capsys):
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.1)
    slow = "import time\ndef test_slow(): time.sleep(1)\n"
    repo.commit({CONFIG: PYTEST_SUITE, "t/test_a.py": passing("test_a") + slow})
    run(repo)
    printed = capsys.readouterr()
    lines = [line.partition("] ")[2] for line in printed.err.splitlines()]
    assert (printed.out, lines[0]) == ("", "unit any default: building and listing")
    assert lines.count("unit any default: 1 of 2 done") > 1
    assert lines[-1] == "unit any default: 2 of 2 done, ended"


@pytest.mark.parametrize("escape", ["\x1b", "[NON-XML-CHAR-0x1B]", "#x1B", r"\x1B"])
def test_a_colour_code_is_dropped_however_a_report_spells_it(escape):
    assert block(f"{escape}[1;31;49mfailed{escape}[0m at 0x1B[2]") == "```text\nfailed at 0x1B[2]\n```"


def test_the_summary_of_a_changes_disables_keeps_their_text_as_text(repo, tmp_path):
    repo.commit({"old.cpp": "// XFAIL: *\n// RUN: true\n"})
    repo.write({"old.cpp": "// RUN: true\n", "@all <b>.cpp": "// XFAIL: *\n// RUN: false\n"})
    summary = tmp_path / "summary.md"
    assert kernelgate("disabled", "--base", "HEAD", "--summary", summary, cwd=repo.path).returncode == 0
    assert summary.read_text().startswith(
        "### This change disables 1 test\n\n**No blocker** (1 test)\n- `@all <b>.cpp` at `@all <b>.cpp:1`\n\n"
        "**Re-enables**\n- `old.cpp` at `old.cpp:1`\n"
    )
