import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
import yaml

from kernelgate.errors import KernelgateError
from kernelgate.model.protocol import Ending
from kernelgate.model.results import Status
from kernelgate_cli.commands import devices
from kernelgate_runner.agent.credentials import take_token
from kernelgate_runner.devices.discovery import chosen_devices
from kernelgate_runner.environments.workdir import open_work_dir
from kernelgate_runner.settings import RunnerSettings, load
from tests.runner.agent.loopback_bot import RUNNER_TOKEN, until
from tests.runner.sleepers import Sleeper
from tests.support.needs import need_program
from tests.support.opencl import need_device
from tests.support.repos import ROOT

CONFIG = """
work_dir: work
features: [lab]
opencl: {enabled: false}
devices:
  cuda-0: {driver: cuda, features: [gpu], env: {V: "12.4"}, version: echo $V, health: test $V = 12.4}
"""


@pytest.fixture
def config(tmp_path):
    (tmp_path / "runner.yml").write_text(CONFIG)
    return tmp_path / "runner.yml"


@asynccontextmanager
async def runner(bot, *args, **env):
    env = {**os.environ, "KERNELGATE_URL": bot.url + "/", "KERNELGATE_RUNNER_TOKEN": RUNNER_TOKEN, **env}
    command = [sys.executable, "-m", "kernelgate_cli", "runner", *map(str, args)]
    process = await asyncio.create_subprocess_exec(*command, env=env, stderr=subprocess.PIPE)
    try:
        async with asyncio.timeout(180):
            yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def test_an_actions_run_proves_itself_and_runs_its_job_with_no_config(bot, hosted, tmp_path):
    need_program("bwrap")
    device = need_device("pocl").device.id
    test = """
        import os
        import pyopencl

        def test_device():
            assert "Portable" in pyopencl.create_some_context(interactive=False).devices[0].platform.name
            assert not [name for name in os.environ if "TOKEN" in name]
    """
    lease = bot.offer(hosted.commit({"tests/test_it.py": test}), trusted=False, seconds=30)
    actions = {
        "KERNELGATE_RUNNER_TOKEN": "",
        "ACTIONS_ID_TOKEN_REQUEST_URL": f"{bot.url}/oidc?api-version=2.0",
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "request-token",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    async with runner(bot, "--once", "--job", lease.job, "--device", device, **actions) as process:
        log = (await process.communicate())[1].decode()
    assert process.returncode == 0, log
    assert [result.status for result in bot.report(lease).results] == [Status.PASSED], bot.report(lease)
    assert await bot.ending(lease) is Ending.DONE
    assert f"job 1 on {device}: done" in log


@pytest.mark.parametrize("sandbox", ["true", "false"])
async def test_a_killed_runner_leaves_no_process_and_its_files_go_at_the_next_start(
    bot, hosted, config, sandbox
):
    sleeper = Sleeper()
    config.write_text(f"{CONFIG}sandbox: {{enabled: {sandbox}}}\n")
    hang = f"import os\nos.system('(setsid {sleeper.command} &); {sleeper.command}')"
    bot.offer(hosted.commit({"tests/test_it.py": hang}), seconds=30)
    async with runner(bot, "--config", config) as process:
        await until(lambda: sleeper.count() == 2)
        process.send_signal(signal.SIGTERM)
        while b"stopping once running jobs are done" not in await process.stderr.readuntil():
            pass
        assert sleeper.count() == 2
        process.kill()
        await until(lambda: sleeper.count() == 0)
    work = config.with_name("work")
    assert list(work.rglob("test_it.py"))
    async with open_work_dir(work):
        assert not list(work.rglob("test_it.py"))


async def test_another_protocol_version_is_shown_in_the_bots_words(bot, config):
    bot.refusal = (426, "this bot speaks version 2; upgrade the runner")
    async with runner(bot, "--config", config) as process:
        log = (await process.communicate())[1].decode()
    assert process.returncode == 2
    assert log.endswith("protocol, version 1: this bot speaks version 2; upgrade the runner\n")


def test_devices_lists_each_with_its_health(config, capsys):
    config.write_text(f"{CONFIG}  hip-0: {{version: exit 1, health: echo no card; exit 3}}\n")
    devices.command(as_json=True, config=config)
    cuda, hip = json.loads(capsys.readouterr().out)["devices"]
    assert (cuda["id"], cuda["driver"], cuda["driver_version"], cuda["healthy"]) == (
        "cuda-0",
        "cuda",
        "12.4",
        True,
    )
    assert cuda["features"] == ["cuda", "gpu", "lab", "linux"]
    assert (hip["driver_version"], hip["sickness"]) == (
        "unknown",
        "the health command exited with 3: no card",
    )


def test_mistakes_in_the_config_or_a_device_id_are_named(config):
    with pytest.raises(KernelgateError, match="no device has the id 'cuda0'; this machine has cuda-0"):
        chosen_devices(load(config), ["cuda0"])
    config.write_text("sandbox:\n  netwrok: true\n")
    with pytest.raises(KernelgateError, match=r"runner\.yml:2: .*network"):
        load(config)
    with pytest.raises(KernelgateError, match="cannot read the runner's config"):
        load(config.with_name("missing.yml"))


async def test_the_token_comes_from_the_environment_or_a_file_however_saved(tmp_path, monkeypatch):
    settings = RunnerSettings(url="http://127.0.0.1:9", token_file=tmp_path / "token")
    settings.token_file.write_bytes(b"\xef\xbb\xbffrom-file\r\n")
    monkeypatch.delenv("ACTIONS_ID_TOKEN_REQUEST_URL", raising=False)
    monkeypatch.setenv("KERNELGATE_RUNNER_TOKEN", "from-env\n")
    assert await take_token(settings) == "from-env"
    assert "KERNELGATE_RUNNER_TOKEN" not in os.environ
    assert await take_token(settings) == "from-file"
    for content, reason in [("", "kernelgate runners add"), ("Token:\nabc", "give the token alone")]:
        settings.token_file.write_text(content)
        with pytest.raises(KernelgateError, match=reason):
            await take_token(settings)
    with pytest.raises(KernelgateError, match="id-token: write"):
        await take_token(settings, job=1)
    with pytest.raises(KernelgateError, match="must look like https://HOST"):
        await take_token(RunnerSettings(url="127.0.0.1:9"))


def test_the_example_config_loads_and_shows_every_key():
    settings = load(ROOT / "config/runner.yml")
    assert settings.token_file == ROOT / "config/runner.token"
    for section in (settings, settings.gpus, settings.opencl, settings.sandbox, settings.devices["npu-0"]):
        assert section.model_fields_set == set(type(section).model_fields)


def test_the_workflow_passes_actionlint_and_trusts_no_input():
    path = ROOT / "config/kernelgate-runner.yml"
    workflow = yaml.safe_load(path.read_text())
    (step,) = workflow["jobs"]["run"]["steps"]
    assert workflow["permissions"] == {"id-token": "write"}
    assert step["env"]["KERNELGATE_URL"] == "${{ vars.KERNELGATE_URL }}"
    assert "${{" not in step["run"]
    linted = subprocess.run([need_program("actionlint"), path], capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
