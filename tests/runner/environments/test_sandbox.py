import asyncio
import logging
import os
import shutil
import sys
from pathlib import Path

import pytest

from kernelgate.errors import KernelgateError
from kernelgate_runner.environments import mounts, sandbox
from kernelgate_runner.environments.contained import read_inside
from kernelgate_runner.environments.sandbox import Folders, Sandbox, Unconfined, sandbox_problem
from kernelgate_runner.environments.workdir import remove_tree
from kernelgate_runner.redaction import RedactingFormatter, hiding
from kernelgate_runner.settings import RunnerSettings, load
from tests.runner.sleepers import Sleeper
from tests.support.needs import need_program
from tests.support.opencl import DEBIAN, WHEEL, need_device
from tests.support.repos import ROOT


@pytest.fixture
def job(tmp_path):
    need_program("bwrap")
    folder = tmp_path / "real/work/jobs/mine"
    folder.mkdir(parents=True)
    return folder


def shell(job, script, settings=None, *, kind=Sandbox, env=None, nodes=(), **options):
    launcher = kind(settings or RunnerSettings(sandbox=options), Folders(home=job, cache=job, readable=nodes))
    return launcher.run(["sh", "-c", script], cwd=job, env=env or {}, timeout=60)


async def test_the_runners_secrets_stay_hidden_inside_a_visible_folder(job, tmp_path):
    real = tmp_path / "real"
    (tmp_path / "alias").symlink_to(real)
    (real / "work/jobs/other").mkdir()
    for name in ("real/token", "real/work/jobs/other/file", "unlisted", "real/tool"):
        (tmp_path / name).write_text("shown" if "tool" in name else "SECRET")
    (real / "runner.yml").write_text("token_file: token\nwork_dir: work\nsandbox: {paths: [.]}  # SECRET\n")
    (job / "link").symlink_to(tmp_path / "unlisted")
    script = f"cat link {real}/tool {tmp_path}/alias/tool; grep -Rs SECRET {tmp_path}; touch {real}/new mine"

    finished = await shell(job, script, load(tmp_path / "alias/runner.yml"))

    assert "shownshown" in finished.output
    assert "SECRET" not in finished.output
    assert not (real / "new").exists()
    assert (job / "mine").exists()


async def test_a_job_sees_the_system_and_python_and_little_else(job):
    absent = [
        Path("/etc/shadow"),
        Path("/run"),
        ROOT / "pyproject.toml",
        ROOT / ".git",
        Path(f"/proc/{os.getpid()}"),
    ]
    checks = "".join(f"test -e {path} && echo sees {path}; " for path in absent)
    checks += "".join(f"test -w {path} && echo writes {path}; " for path in ("/usr", "/sys", sys.prefix))
    imports = f"{sys.executable} -c 'import kernelgate.limits, kernelgate_runner'"
    finished = await shell(job, f"{checks} {imports}; grep -E 'Cap(Eff|Bnd)' /proc/self/status")
    assert finished.output.split() == ["CapEff:", "0" * 16, "CapBnd:", "0" * 16]


async def test_showing_the_whole_machine_keeps_processes_devices_and_tmp_private(job):
    script = f"test -e /proc/{os.getpid()} && echo sees; echo lost > /dev/null && touch /tmp/new mine"
    finished = await shell(job, script, paths=["/"])
    assert (finished.exit_code, finished.output) == (0, "")


async def test_only_the_devices_own_node_can_be_opened_inside(job, monkeypatch):
    # A terminal stands in for the node. Unlike a GPU's, it is in the way of the sandbox's own /dev.
    monkeypatch.setattr(mounts, "_PRIVATE", {"/proc": "--proc"})
    ours, theirs = os.openpty()
    node = Path(os.ttyname(theirs))
    try:
        assert (await shell(job, f"printf shut > {node}", paths=[node])).exit_code != 0
        assert (await shell(job, f"test -e {node}")).exit_code != 0
        assert (await shell(job, f"printf open > {node}", nodes=(node,))).exit_code == 0
        assert os.read(ours, 4) == b"open"
    finally:
        os.close(ours)
        os.close(theirs)


async def test_the_kernel_bounds_processes_too(job):
    finished = await shell(job, "awk '/^Max processes/ {print $3, $4}' /proc/self/limits", processes=10)
    assert finished.output == "20 20\n"


def test_tokens_are_redacted_from_the_log_and_its_tracebacks():
    error = ValueError("the runner's token")
    record = logging.LogRecord(
        "", logging.ERROR, "", 0, "%s", (f"ghs_{'a' * 36}",), (ValueError, error, None)
    )
    with hiding("the runner's token"):
        lines = RedactingFormatter().format(record).splitlines()
    assert [line[:-10] for line in lines] == ["[redacted", "ValueError: [redacted"]


@pytest.mark.parametrize("kind", [Sandbox, Unconfined])
async def test_the_environment_has_only_what_was_passed(job, monkeypatch, kind):
    monkeypatch.setenv("KERNELGATE_RUNNER_TOKEN", "SECRET")
    monkeypatch.setenv("LICENCE", "site")
    script = "env; cat /proc/$PPID/environ"
    output = (await shell(job, script, kind=kind, env={"ZE_DEBUG": "4"}, pass_env=["LICENCE"])).output
    assert {"LICENCE=site", "ZE_DEBUG=4", f"HOME={job}", f"XDG_CACHE_HOME={job}"} <= set(output.split("\n"))
    assert "SECRET" not in output


async def test_a_jobs_variables_reach_no_program_outside_the_sandbox(job, tmp_path):
    await shell(job, "true", env={"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(tmp_path / "loader")})
    assert not list(tmp_path.glob("loader*"))
    await shell(job, "true", env={"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(job / "loader")})
    assert list(job.glob("loader*"))


@pytest.mark.parametrize("network", [False, True])
async def test_the_network_is_reachable_only_when_allowed(job, network):
    async with await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1", 0) as server:
        address = server.sockets[0].getsockname()
        script = f'{sys.executable} -S -c "import socket; socket.socket().connect({address})"'
        finished = await shell(job, script, network=network)
    assert (finished.exit_code == 0, "ConnectionRefusedError" in finished.output) == (network, not network)


async def test_too_many_processes_stop_the_program(job):
    sleeper = Sleeper()
    finished = await shell(job, f"for _ in $(seq 11); do {sleeper.command} & done; wait", processes=10)
    assert finished.exit_code < 0
    assert "more than 10 processes" in finished.output
    assert sleeper.count() == 0


async def test_too_much_output_stops_the_program(job):
    finished = await shell(job, "yes", output_mib=1)
    assert (finished.exit_code < 0, finished.timed_out) == (True, False)
    assert finished.output.endswith("stopped at more than 1 MiB of output (`sandbox.output_mib`)\n")


async def test_a_missing_or_broken_bubblewrap_is_named(job, monkeypatch):
    assert await sandbox_problem(RunnerSettings()) is None
    monkeypatch.setenv("PATH", str(job))
    assert "not installed" in await sandbox_problem(RunnerSettings())
    (job / "bwrap").write_text("#!/bin/sh\necho no user namespaces; exit 1")
    (job / "bwrap").chmod(0o755)
    monkeypatch.setattr(sandbox, "_USERNS_RESTRICTION", job / "restricted")
    assert await sandbox_problem(RunnerSettings()) == "bubblewrap does not work here: no user namespaces"
    (job / "restricted").write_text("1\n")
    assert f"install -m 644 {sandbox.APPARMOR_PROFILE} " in await sandbox_problem(RunnerSettings())
    assert "userns," in sandbox.APPARMOR_PROFILE.read_text()


@pytest.mark.parametrize("name", [WHEEL, DEBIAN, "oclgrind"])
async def test_a_kernel_builds_and_runs_in_the_sandbox(job, name):
    local = need_device(name)
    launcher = Sandbox(RunnerSettings(), Folders(home=job, cache=job, readable=local.paths))
    assert await local.check_health(launcher, job) is None
    assert local.hardware == (None if name == "oclgrind" else "cpu")


def test_a_report_is_read_only_if_it_is_a_plain_file_inside(job, tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    (job / "out").mkdir()
    (job / "out/report").write_bytes(b"12345")
    (job / "latest").symlink_to("out")
    (job / "file").symlink_to(tmp_path / "secret")
    (job / "folder").symlink_to(tmp_path)
    (job / "loop").symlink_to("loop")
    os.mkfifo(job / "fifo")
    assert read_inside(job, job / "latest/report", 5) == read_inside(job, Path("out/report"), 5) == b"12345"
    refusals = {
        **dict.fromkeys(["file", "folder/secret", "../../../../secret"], "leads outside"),
        **dict.fromkeys(["fifo", "out"], "not a regular file"),
        **dict.fromkeys(["loop", "fifo/x"], "cannot be read"),
        "missing": "does not exist",
        "out/report": "larger than the limit of 4 bytes",
    }
    for name, reason in refusals.items():
        with pytest.raises(KernelgateError, match=reason):
            read_inside(job, job / name, 4)


async def test_cleaning_up_removes_any_tree_and_follows_no_symlink(job, tmp_path):
    kept = shutil.copytree(job, tmp_path / "kept")
    (kept / "file").touch(mode=0o400)
    deep = "/".join("d" * 1200)
    made = await shell(job, f"ln -s {kept} link && mkdir -p {deep} shut/in && chmod 0 shut")
    assert made.exit_code == 0
    await remove_tree(job)
    assert not job.exists()
    assert (kept / "file").stat().st_mode & 0o777 == 0o400
