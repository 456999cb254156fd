"""A suite's `setup`: what it sees, when it runs, and whom its result serves."""

import asyncio
import socket
from pathlib import Path

import pytest

from kernelgate.engine.run import Purpose
from kernelgate_runner.environments.errors import SuiteError
from tests.runner.agent.loopback_bot import until
from tests.runner.environments.provided import lease, output, provided
from tests.support.in_process import in_process  # noqa: F401
from tests.support.judged import CONFIG, changes, judged, lit_config

STAMPED = {"setup": {"run": "cat /proc/sys/kernel/random/uuid > $KERNELGATE_ENV/id", "inputs": ["deps/"]}}
ID = "cat $KERNELGATE_ENV/id"


async def test_setup_sees_only_its_inputs_and_its_bin_leads_a_path_that_cannot_change_it(tmp_path):
    run = "find . -type f > $KERNELGATE_ENV/seen; install -D /bin/echo $KERNELGATE_ENV/bin/git"
    suite = {"setup": {"run": run, "inputs": ["/deps.txt"]}, "python": "own/bin/python"}
    script = 'cat $KERNELGATE_ENV/seen; git ours; echo "${PATH#$PWD/}"; touch $KERNELGATE_ENV/x'
    said = await output(tmp_path, suite, script, {"deps.txt": "", "code.py": "", "sub/deps.txt": ""})
    seen, git, path, touched = said.splitlines()
    assert (seen, git) == ("./deps.txt", "ours")
    assert path.startswith("own/bin:/kernelgate/env/bin:")
    assert "Read-only file system" in touched


async def test_setup_runs_once_for_each_content_of_its_inputs(tmp_path):
    linked = {"deps/a": Path("../real"), "real": "1"}
    first, at_once = await asyncio.gather(*(output(tmp_path, STAMPED, ID, linked) for _ in range(2)))
    assert first == at_once == await output(tmp_path, STAMPED, ID, linked | {"code.py": "new"})
    others = [await output(tmp_path, STAMPED, ID, linked | more) for more in ({"real": "2"}, {"deps/b": ""})]
    assert len({first, *others}) == 3


async def test_an_environment_serves_only_those_who_trust_its_maker(tmp_path):
    async def used_by(*args, side="head", **options):
        return await output(tmp_path, STAMPED, ID, leased=lease(*args, **options), side=side)

    outsider = await used_by("1", trusted=False)
    assert outsider == await used_by("1", trusted=False)
    others = [await used_by("1", trusted=False, side="base"), await used_by("2", trusted=False)]
    member = await used_by("3")
    assert member == await used_by("4") == await used_by("5", trusted=False)
    others += [await used_by(purpose=Purpose.BRANCH), await used_by("3", repository="acme/other")]
    assert len({outsider, member, *others}) == 6


async def test_a_branchs_environment_serves_its_pull_requests(tmp_path):
    leases = (lease(purpose=Purpose.BRANCH), lease("1"), lease("2", trusted=False))
    assert len({await output(tmp_path, STAMPED, ID, leased=each) for each in leases}) == 1


async def test_a_failed_or_interrupted_setup_is_not_kept(tmp_path):
    flags = tmp_path / "flags"
    flags.mkdir()
    run = f"echo ran >> $KERNELGATE_ENV/id; ! test -e {flags}/hang || sleep 600; test -e {flags}/work"
    suite, options = {"setup": {"run": run}}, {"sandbox": {"paths": [flags]}}
    with pytest.raises(SuiteError, match="The setup step failed: it exited with 1"):
        await output(tmp_path, suite, ID, **options)
    (flags / "hang").touch()
    hanging = asyncio.create_task(output(tmp_path, suite, ID, **options))
    await until(lambda: list(tmp_path.glob("work/caches/*/files/env/id")))
    hanging.cancel()
    await asyncio.wait([hanging])
    (flags / "hang").rename(flags / "work")
    assert await output(tmp_path, suite, "cat $KERNELGATE_ENV/id", **options) == "ran"


@pytest.mark.parametrize(
    ("setup", "files", "error"),
    [
        ({"run": "rmdir $KERNELGATE_ENV; ln -s /usr $KERNELGATE_ENV"}, {}, "must leave"),
        ({"run": "true", "inputs": ["a"]}, {"a": Path(__file__)}, "a leads outside"),
    ],
)
async def test_a_link_brings_no_file_of_the_runner_into_an_environment(tmp_path, setup, files, error):
    with pytest.raises(SuiteError, match=error):
        await output(tmp_path, {"setup": setup}, "true", files)


@pytest.mark.parametrize(
    ("allowed", "trusted", "online"),
    [("none", True, False), ("trusted", True, True), ("trusted", False, False), ("all", False, True)],
)
async def test_only_setup_has_the_network_and_only_as_far_as_allowed(tmp_path, allowed, trusted, online):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"bash -c ': > /dev/tcp/127.0.0.1/{server.getsockname()[1]}'"
        options = {"leased": lease(trusted=trusted), "sandbox": {"setup_network": allowed}}
        if online:
            assert "Connection refused" in await output(
                tmp_path, {"setup": {"run": connect}}, connect, **options
            )
            return
        with pytest.raises(SuiteError, match=f"want of the network.*setup_network` is `{allowed}`") as raised:
            async with provided(tmp_path, {"setup": {"run": connect}}, **options):
                pass
        assert not raised.value.problem.in_code


LOCAL = """
suites:
  unit:
    type: lit
    root: t
    setup:
      run: mkdir $KERNELGATE_ENV/bin; install tools/check $KERNELGATE_ENV/bin; echo ran >> %s
      inputs: [tools/]
"""
LIT = {
    "t/lit.cfg": lit_config("import os\nif os.system('check b'): config.excludes = ['b.test']\n"),
    "t/a.test": "RUN: check a\n",
    "t/b.test": "RUN: true\n",
    "tools/check": "#!/bin/sh\n",
}


def test_locally_each_side_gets_its_own_inputs_and_a_change_to_them_finds_lost_tests(
    repo, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    judgement = judged(
        repo, LIT | {CONFIG: LOCAL % (tmp_path / "runs")}, {"tools/check": "#!/bin/sh\nfalse\n"}
    )
    assert [(each.result.id, each.blame) for each in judgement.outcomes] == [("t/a.test", "new")]
    assert changes(judgement) == {"t/b.test": "lost"}
    assert judged(repo, {"tools/check": LIT["tools/check"]}, {"t/b.test": "RUN: check\n"}).verdict == "pass"
    assert (tmp_path / "runs").read_text() == "ran\nran\n"


def test_without_a_sandbox_what_a_build_puts_in_the_environment_is_refused_and_dropped(
    repo, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    config, edit = LOCAL % (tmp_path / "runs"), {"t/a.test": "RUN: sh -c '! ls $KERNELGATE_ENV/copy'\n"}
    (cell,) = judged(repo, LIT | {CONFIG: f"{config}    build: touch $KERNELGATE_ENV/copy\n"}, edit).cells
    assert [each.summary for each in cell.problems] == [
        "The build step changed $KERNELGATE_ENV, which only `setup` may write"
    ]
    assert judged(repo, {CONFIG: config, "t/a.test": "RUN: true\n"}, edit).verdict == "pass"


@pytest.mark.usefixtures("in_process")
def test_a_base_whose_setup_fails_may_hide_a_lost_test(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    config = "suites: {unit: {type: lit, root: t, setup: {run: sh install, inputs: [install]}}}"
    before = {CONFIG: config, "install": "echo 'ERROR: No matching distribution'; false", "t/a.test": ""}
    judgement = judged(repo, before, {"install": "true"})
    assert judgement.verdict == "incomplete"
    assert "merge base: The setup step failed: ERROR: No matching" in judgement.gaps[0]
    assert judged(repo, {"t/b.test": ""}, {"install": "false"}).verdict == "fail"
