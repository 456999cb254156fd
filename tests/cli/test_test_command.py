import os
import pty
import signal
import subprocess
import sys
import time

import psutil
import pytest

from kernelgate.errors import KernelgateError
from tests.support.judged import (
    BARE_PYTEST,
    CONFIG,
    PYTEST_SUITE,
    declared,
    hanging,
    judged,
    lit_config,
    passing,
)
from tests.support.repos import kernelgate, kernelgate_json

RUNNER = f"""\
opencl: {{enabled: false}}
devices:
  box: {{name: Plain box, features: [cpu], health: "true", version: echo 1.2, env: {BARE_PYTEST}}}
"""


@pytest.fixture
def command(repo, tmp_path):
    (tmp_path / "runner.yml").write_text(RUNNER)
    return ["test", "-C", str(repo.path), "--runner-config", str(tmp_path / "runner.yml")]


def test_a_conftest_that_stops_collecting_a_folder_exits_1_and_the_loss_comes_first(repo, command):
    repo.commit(
        {CONFIG: PYTEST_SUITE, "t/test_a.py": passing("test_a"), "t/conv/test_b.py": passing("test_b")}
    )
    repo.write({"t/conftest.py": "collect_ignore = ['conv']\n"})
    report = kernelgate_json(*command, "--base", "HEAD", exit_code=1)
    assert (report["verdict"], report["lost"]) == ("fail", ["t/conv/test_b.py::test_b"])

    repo.write({"t/test_a.py": "def test_a(): raise ValueError('\\x1b]0;title\\x07[red]wrong')\n"})
    done = kernelgate(*command, "--base", "HEAD")
    assert done.returncode == 1
    assert done.stdout.startswith("Lost")
    assert "[red]wrong" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    assert done.stdout.splitlines()[-1] == "FAIL: 1 lost, 1 failed"


def test_the_command_that_reproduces_a_failure_runs_that_test_alone(repo, command):
    cases = "import pytest\n@pytest.mark.parametrize('n', [1, 12])\ndef test_n(n): pass\n"
    repo.commit({CONFIG: PYTEST_SUITE, "t/test_a.py": cases, "t/test_b.py": "raise SystemExit\n"})
    exact = ["--suite", "unit", "--device", "any", "--variant", "default", "--test", "t/test_a.py::test_n[1]"]
    assert kernelgate_json(*command, *exact)["results"] == [
        {
            "suite": "unit",
            "device": "any",
            "variant": "default",
            "id": "t/test_a.py::test_n[1]",
            "status": "passed",
            "device_name": "Plain box",
            "driver": "declared",
            "driver_version": "1.2",
            "image": None,
            "message": "",
            "blame": None,
            "explanation": "",
            "difference": "",
            "launches": None,
            "launches_counted_for": None,
        }
    ]


LIT = {CONFIG: "suites: {a: {type: lit, root: t, devices: [cpu]}}", "t/lit.cfg.py": lit_config()}


@pytest.mark.parametrize(
    ("wanted", "verdict", "ran_on"),
    [
        ({"device": "gpu"}, "incomplete", []),
        ({"device": "a100"}, "incomplete", []),
        ({"device": "fpga"}, "pass", ["fpga0"]),
        ({"device": "cpu0"}, "pass", ["cpu0"]),
        ({"tests": ("*typo*",)}, "incomplete", []),
        ({"tests": ("*a.test", "*typo*")}, "incomplete", ["cpu0"]),
    ],
)
def test_a_device_or_filter_never_falls_back_to_another(repo, wanted, verdict, ran_on):
    judgement = judged(repo, LIT, {"t/a.test": "RUN: true\n"}, [declared(), declared("fpga")], **wanted)
    assert (judgement.verdict, [outcome.device.id for outcome in judgement.outcomes]) == (verdict, ran_on)


def test_a_filter_in_the_shell_leaves_no_test_out(repo, command, monkeypatch):
    config = "suites: {a: {type: pytest, root: p}, b: {type: lit, root: t}}"
    files = {"t/lit.cfg.py": lit_config(), "t/good.test": "RUN: true\n", "t/bad.test": "RUN: false\n"}
    repo.commit({CONFIG: config, "p/test_a.py": "def test_good(): pass\ndef test_bad(): 1 / 0\n", **files})
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k good")
    monkeypatch.setenv("LIT_FILTER", "good")
    results = kernelgate_json(*command, exit_code=1)["results"]
    assert [each["id"] for each in results if each["status"] == "failed"] == [
        "p/test_a.py::test_bad",
        "t/bad.test",
    ]


@pytest.mark.parametrize("option", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_tested(repo, command, option):
    repo.commit({CONFIG: PYTEST_SUITE, "t/test_a.py": passing("test_a")})
    repo.git("update-index", option, "t/test_a.py")
    repo.write({"t/test_a.py": "def test_a(): 1 / 0\n"})
    assert kernelgate_json(*command, "--base", "HEAD", exit_code=1)["verdict"] == "fail"
    assert repo.git("status", "--porcelain", "--untracked-files=no") == ""


def test_a_sparse_checkout_passes_only_if_it_has_the_whole_suite(repo, command):
    tests = {"t/a/test_a.py": passing("test_a"), "t/b/test_b.py": passing("test_b")}
    repo.commit({CONFIG: PYTEST_SUITE, "docs/a.md": "", **tests})
    repo.git("sparse-checkout", "set", "--cone", ".github", "t")
    assert kernelgate_json(*command)["verdict"] == "pass"

    repo.git("sparse-checkout", "set", "--cone", ".github", "t/a")
    done = kernelgate(*command)
    assert done.returncode == 1
    assert "t/b/test_b.py is not checked out" in done.stdout


def test_a_file_that_a_test_deletes_is_no_gap(repo, command):
    tidy = "import os\ndef test_a(): os.remove('t/old.txt')\n"
    repo.commit({CONFIG: PYTEST_SUITE, "t/test_a.py": tidy, "t/old.txt": ""})
    assert kernelgate_json(*command)["verdict"] == "pass"


def test_a_config_without_suites_does_not_pass(repo, command):
    repo.commit({CONFIG: "suites: {}"})
    assert kernelgate_json(*command, exit_code=1)["verdict"] == "incomplete"


@pytest.mark.parametrize(("option", "known"), [("suite", "a"), ("variant", "default")])
def test_an_unknown_name_is_refused_with_the_known_ones(repo, option, known):
    with pytest.raises(KernelgateError, match=f"no {option} 'typo'; use one of {known}$"):
        judged(repo, LIT, {}, **{option: "typo"})


def test_a_terminal_shows_progress_and_ctrl_c_leaves_no_process(repo, command, tmp_path):
    pid = tmp_path / "pid"
    repo.commit({CONFIG: PYTEST_SUITE, "t/test_a.py": passing("test_a") + hanging(pid)})
    screen, terminal = pty.openpty()
    # A shell's background job ignores Ctrl-C, and so would its children.
    argv = ["env", "--default-signal=INT", sys.executable, "-m", "kernelgate_cli", *command]
    with subprocess.Popen(argv, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        try:
            shown, deadline = b"", time.monotonic() + 120
            os.close(terminal)
            while not (b"1/2" in shown and os.path.lexists(pid)):
                assert time.monotonic() < deadline
                shown += os.read(screen, 65536)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
            os.close(screen)
    assert not psutil.pid_exists(int(pid.readlink().name))
