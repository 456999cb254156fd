import asyncio
import signal
import socket
import sys

import pytest

from kernelgate import limits
from kernelgate_runner.environments.sandbox import Folders, Sandbox
from kernelgate_runner.processes.launcher import Finished, Launcher
from kernelgate_runner.settings import RunnerSettings
from tests.runner.agent.loopback_bot import until
from tests.runner.sleepers import Sleeper
from tests.support.needs import need_program


@pytest.fixture(params=["plain", "sandbox"])
def launcher(request, tmp_path):
    if request.param == "plain":
        return Launcher()
    need_program("bwrap")
    return Sandbox(RunnerSettings(), Folders(home=tmp_path, cache=tmp_path))


@pytest.fixture
def shell(launcher, tmp_path):
    return lambda script, timeout=60: launcher.run(
        ["sh", "-c", script], cwd=tmp_path, env={}, timeout=timeout
    )


async def test_the_outcome_is_the_programs_own(launcher, shell, tmp_path):
    assert await shell("pwd; echo err >&2; cat; exit 3") == Finished(3, f"{tmp_path}\nerr\n")
    assert (await shell("kill -SEGV $$")).exit_code == -signal.SIGSEGV
    assert await shell("yes | head -1") == Finished(0, "y\n")
    missing = await launcher.run(["no-such-program"], cwd=tmp_path, env={}, timeout=60)
    assert missing.exit_code == 127
    assert "no-such-program" in missing.output


async def test_a_daemon_that_holds_the_output_open_ends_with_the_program(shell):
    daemon = Sleeper()
    finished = await shell(
        f"mkfifo up; (setsid sh -c 'echo >up; exec {daemon.command}' &); read _ <up; echo bye"
    )
    assert finished == Finished(0, "bye\n")
    assert daemon.count() == 0


async def test_cancelling_ends_grandchildren_in_other_sessions(shell):
    daemon = Sleeper()
    task = asyncio.create_task(shell(f"(setsid {daemon.command} &); {daemon.command}"))
    await until(lambda: daemon.count() == 2)
    task.cancel()
    await asyncio.wait([task])
    assert daemon.count() == 0


async def test_a_program_that_ignores_signals_times_out(shell):
    finished = await shell("trap '' TERM INT; sleep 120", timeout=0.2)
    assert (finished.exit_code, finished.timed_out) == (-signal.SIGKILL, True)


async def test_of_a_flood_the_start_and_the_end_are_kept(shell):
    finished = await shell(f"echo first; head -c {20 * limits.MIB} /dev/zero; echo last")
    assert finished.exit_code == 0
    assert finished.output.replace("\0", "") == "first\n\n[...]\nlast\n"
    assert len(finished.output) < 9 * limits.MIB


async def test_unread_output_does_not_hold_up_leaving(launcher, tmp_path):
    async with launcher.start(["yes"], cwd=tmp_path, env={}) as process:
        await process.stdout.readline()
        await asyncio.sleep(0.1)
    assert process.returncode == -signal.SIGKILL


async def test_a_passed_descriptor_closes_when_the_program_closes_it(launcher, tmp_path):
    ours, theirs = socket.socketpair()
    script = "import os, sys, time; n = int(sys.argv[1]); os.write(n, b'hi'); os.close(n); time.sleep(120)"
    argv = [sys.executable, "-S", "-c", script, str(theirs.fileno())]
    async with launcher.start(argv, cwd=tmp_path, env={}, pass_fds=[theirs.fileno()]):
        theirs.close()
        reader, writer = await asyncio.open_connection(sock=ours)
        assert await asyncio.wait_for(reader.read(), 60) == b"hi"
        writer.close()
