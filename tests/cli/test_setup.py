import asyncio
import contextlib
import html
import json
import os
import re
import signal
import socket
import string
import subprocess
import sys
from pathlib import Path

import aiohttp
import honcho.environ
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate.errors import KernelgateError
from kernelgate_bot.settings import Settings, read_settings, variable_for
from kernelgate_cli.install import manifest
from kernelgate_cli.install.env_file import EnvFile, is_plain
from kernelgate_cli.install.manifest import Registration
from kernelgate_cli.install.registering import registering
from kernelgate_demo.localhub import browser_flows
from tests.support.hub import app_key, create_project, eventually, hub  # noqa: F401
from tests.support.needs import need_program
from tests.support.repos import ROOT

# ruff: noqa: F811
BIN = Path(sys.executable).parent


@pytest.fixture(autouse=True)
def _one_key(monkeypatch):
    monkeypatch.setattr(browser_flows, "new_key", app_key)


@contextlib.asynccontextmanager
async def started(*argv, cwd, **env):
    kept = {name: value for name, value in os.environ.items() if not re.match("KERNELGATE_|DATABASE_", name)}
    process = await asyncio.create_subprocess_exec(
        *map(str, argv),
        cwd=cwd,
        env={**kept, "PATH": f"{BIN}:{os.environ['PATH']}", **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()


async def read_form(session, url, **options):
    async with session.get(url, **options) as page:
        text = await page.text()
    return [html.unescape(re.search(f'{name}="([^"]+)"', text)[1]) for name in ("action", "value")]


async def create_on_github(session, url):
    """Press the page's button and then GitHub's. Returns where GitHub sends the browser."""
    action, sent = await read_form(session, url)
    async with session.post(
        action, data={"manifest": sent, "confirm": "yes"}, allow_redirects=False
    ) as reply:
        assert reply.status == 302, await reply.text()
        return reply.headers["Location"]


async def status_of(session, url):
    with contextlib.suppress(aiohttp.ClientConnectionError):
        async with session.get(url) as reply:
            return reply.status


@contextlib.asynccontextmanager
async def flow_for(hub, folder):
    warnings = []
    registration = Registration("https://kernelgate.example.com", hub.api)
    async with registering(registration, EnvFile(folder / ".env"), warnings.append) as (flow, port):
        yield flow, f"http://127.0.0.1:{port}/?state={flow.state}", warnings


def stored(folder):
    return honcho.environ.parse((folder / ".env").read_text())


@pytest.mark.slow
async def test_setup_then_honcho_gives_a_bot_that_takes_webhooks_and_satisfies_doctor(hub, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    public = f"http://127.0.0.1:{port}"
    flags = ("--public-url", f"{public}/", "--github-api", hub.api, "--org", "acme", "--actions-write")
    async with started("kernelgate", "setup", *flags, cwd=tmp_path, BROWSER="touch opened %s") as setup:
        said = (await asyncio.wait_for(setup.stdout.readuntil(b"Waiting"), 120)).decode()
        back = await create_on_github(hub.session, re.search(r"http://\S+", said)[0])
        assert await status_of(hub.session, back) == 200
        said += (await asyncio.wait_for(setup.communicate(), 120))[0].decode()
    (app,) = hub.state.apps
    assert setup.returncode == 0
    assert f"{hub.url}/apps/kernelgate-acme/installations/new" in said
    assert not (tmp_path / "opened").exists()
    assert (app.owner.login, app.callback_urls) == ("acme", [f"{public}/auth/callback"])
    assert app.permissions == {**manifest.PERMISSIONS, "actions": "write"}
    assert [(tmp_path / name).stat().st_mode & 0o777 for name in (".env", ".env.pem")] == [0o600, 0o600]
    assert read_settings(stored(tmp_path)).client_secret == app.client_secret

    env = {"KERNELGATE_HOST": "127.0.0.1", "XDG_CACHE_HOME": str(tmp_path / "cache"), "PORT": str(port)}
    (tmp_path / "Procfile").write_text((ROOT / "Procfile").read_text())
    async with started("honcho", "start", cwd=tmp_path, **env) as bot:
        await eventually(lambda: status_of(hub.session, f"{public}/healthz"), 120)
        await create_project(hub, app=app, private=True)
        await hub.webhooks.delivered()
        assert [(each.event, each.status_code) for each in hub.webhooks.log] == [("installation", 202)]

        script = "set -a; . ./.env; set +a; exec kernelgate doctor --json"
        async with started("sh", "-c", script, cwd=tmp_path, **env) as doctor:
            report = (await doctor.communicate())[0].decode()
        checks = json.loads(report)["checks"]
        assert (doctor.returncode, len(checks)) == (0, 12)
        assert {(each["part"], each["status"]) for each in checks} == {("bot", "ok")}, report

        bot.send_signal(signal.SIGTERM)
        log = (await asyncio.wait_for(bot.communicate(), 120))[0].decode()
    assert "draining" in log
    for secret in (app.webhook_secret, app.client_secret, app.pem.splitlines()[1]):
        assert secret not in said + report + log


async def test_setup_survives_a_double_click_on_each_button(hub, tmp_path):
    async def twice(method, url, **options):
        async def once():
            async with hub.session.request(method, url, allow_redirects=False, **options) as reply:
                return reply.status, reply.headers.get("Location"), await reply.text()

        return await asyncio.gather(once(), once())

    await hub.create_repo("acme/kernels")
    flags = ("--public-url", hub.url, "--github-api", hub.api)
    async with started("kernelgate", "setup", *flags, cwd=tmp_path) as setup:
        said = (await asyncio.wait_for(setup.stdout.readuntil(b"Waiting"), 120)).decode()
        action, sent = await read_form(hub.session, re.search(r"http://\S+", said)[0])
        _, (_, _, page) = await twice("POST", action, data={"manifest": sent})
        form = {name: html.unescape(text) for name, text in re.findall(r'name="(\w+)" value="(.*?)"', page)}
        (_, back, _), (_, again, _) = await twice("POST", action, data=form)
        assert back == again is not None
        assert [status for status, _, _ in await twice("GET", back)] == [200, 200]
        # The second click may arrive after the first has finished the work.
        await asyncio.wait_for(setup.stdout.readuntil(b"The App is registered"), 120)
        (status, _, page), _ = await twice("GET", back)
        assert (status, await setup.wait()) == (200, 0)
    await twice("POST", re.search('href="(.*?)"', page)[1], data={"repo": "acme/kernels"})
    ((app,), (installation,)) = hub.state.apps, hub.state.installations.values()
    assert (installation.app, len(installation.repos)) == (app, 1)
    assert stored(tmp_path)["KERNELGATE_APP_ID"] == str(app.id)


async def test_the_pages_need_the_state_and_follow_a_tunnel_to_another_port(hub, tmp_path):
    async with flow_for(hub, tmp_path) as (flow, url, _):
        back = await create_on_github(hub.session, url)
        for wrong in (url.partition("?")[0], url + "é", back.replace(flow.state, "other")):
            assert await status_of(hub.session, wrong) == 403
        _, sent = await read_form(hub.session, url, headers={"Host": "127.0.0.1:8000"})
    assert json.loads(sent) == json.loads((ROOT / "config/app-manifest.json").read_text())
    assert list(tmp_path.glob(".env*")) == []


async def test_a_reload_recovers_from_an_outage_and_from_a_file_in_the_way(hub, tmp_path):
    async with flow_for(hub, tmp_path) as (flow, url, warnings):
        back = await create_on_github(hub.session, url)
        hub.faults.fail("POST", "conversions")
        (tmp_path / ".env.pem").write_text("another key")
        assert [await status_of(hub.session, back) for _ in range(2)] == [503, 503]
        assert "did not hand over" in warnings[0]
        assert "exists already" in warnings[1]
        assert {path.name: path.read_text() for path in tmp_path.glob(".env*")} == {".env.pem": "another key"}
        (tmp_path / ".env.pem").unlink()
        assert [await status_of(hub.session, back) for _ in range(2)] == [200, 200]
        await flow.finished()
    assert read_settings(stored(tmp_path)).private_key == hub.state.apps[0].pem


@pytest.mark.parametrize(("offered", "outage"), [(None, False), ("needs $quoting", False), (None, True)])
async def test_a_webhook_secret_is_made_when_github_gives_none_that_fits(hub, tmp_path, offered, outage):
    async with flow_for(hub, tmp_path) as (flow, url, warnings):
        back = await create_on_github(hub.session, url)
        (app,) = hub.state.apps
        app.webhook_secret = offered
        hub.faults.fail("PATCH", "hook/config", count=outage)
        assert await status_of(hub.session, back) == 200
        await flow.finished()
    secret = stored(tmp_path)["KERNELGATE_WEBHOOK_SECRET"]
    assert re.fullmatch("[0-9a-f]{64}", secret)
    assert app.webhook_secret == (None if outage else secret)
    assert ["Copy KERNELGATE_WEBHOOK_SECRET" in each for each in warnings] == [True] * outage


@pytest.mark.parametrize(
    ("name", "message"),
    [("taken", "exists already"), ("link", "exists already"), ("no/env", "cannot write"), ("a b", "spaces")],
)
async def test_a_file_that_cannot_be_written_is_refused_before_any_page_is_served(tmp_path, name, message):
    (tmp_path / "taken").write_text("mine")
    (tmp_path / "link").symlink_to("elsewhere")
    registration = Registration("http://127.0.0.1:9", "http://127.0.0.1:9/api/v3")
    with pytest.raises(KernelgateError, match=message):
        await registering(registration, EnvFile(tmp_path / name), print).__aenter__()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "taken"]
    assert (tmp_path / "taken").read_text() == "mine"


@given(st.text([*filter(is_plain, string.printable + "é")], min_size=1, max_size=12))
def test_honcho_and_the_shell_read_a_plain_value_literally_as_docker_does(value):
    assert is_plain(value)
    shell = subprocess.check_output(["sh", "-c", f'A={value}\nprintf %s "$A"'], text=True)
    assert honcho.environ.parse(f"A={value}")["A"] == shell == value


@pytest.mark.parametrize(
    ("read", "typed"),
    [
        (manifest.public_address, "kernelgate.example.com"),
        (manifest.public_address, "https://me:pw@example.com"),
        (manifest.public_address, "https://example.com/?a=b"),
        (manifest.public_address, "https://example.com/webhook"),
        (manifest.api_address, "https://github.example.com"),
        (manifest.organisation, "acme/kernels"),
    ],
)
def test_a_mistyped_flag_is_named(read, typed):
    with pytest.raises(KernelgateError, match=r"^--"):
        read(typed)


def test_addresses_are_read_as_people_type_them():
    assert manifest.public_address(" HTTPS://CI.Example.com/Gate/ ") == "https://ci.example.com/Gate"
    dot_com = Registration(
        "https://" + "long." * 9 + "example.com", manifest.api_address("https://api.github.com/")
    )
    assert dot_com.form_url == "https://github.com/settings/apps/new"
    assert len(dot_com.manifest("")["name"]) <= 34
    writing = Registration("https://example.com", "", contents_write=True).manifest("")
    assert writing["default_permissions"] == {**manifest.PERMISSIONS, "contents": "write"}


def test_the_docs_list_every_variable_and_permission():
    rows = set(re.findall(r"^\| `([\w: ]+)` \|", (ROOT / "docs/installing.md").read_text(), re.MULTILINE))
    assert {row for row in rows if row.isupper()} == set(map(variable_for, Settings.model_fields))
    assert rows >= {f"{name}: {level}" for name, level in manifest.PERMISSIONS.items()}


def test_systemd_accepts_the_units(tmp_path):
    units = [tmp_path / f"kernelgate-{part}.service" for part in ("bot", "runner")]
    for unit in units:
        unit.write_text((ROOT / "config" / unit.name).read_text().replace("/opt/kernelgate/bin", str(BIN)))
    done = subprocess.run([need_program("systemd-analyze"), "verify", *units], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "kernelgate-" not in done.stderr  # An unknown key is only a warning.
