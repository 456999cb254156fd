import asyncio
import contextlib
import sqlite3

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from sqlalchemy import select

from kernelgate.model import protocol
from kernelgate.model.protocol import DeviceStatus
from kernelgate_bot.store.database import open_database
from kernelgate_bot.store.schema import devices, inbox
from kernelgate_cli.install import app_findings, manifest, runner_checks
from kernelgate_cli.install.bot_checks import check_bot
from kernelgate_cli.install.database_check import check_database
from kernelgate_cli.install.findings import describe, failed, not_checked
from kernelgate_cli.install.machine_checks import check_folder, check_git
from kernelgate_cli.install.runner_checks import check_runner
from tests.support.bench import CPU, GPU, open_bench
from tests.support.hub import create_project, hub  # noqa: F401
from tests.support.needs import need_program
from tests.support.repos import kernelgate

# ruff: noqa: F811
NOWHERE = "http://127.0.0.1:9"
DECLARED = """\
opencl: {enabled: false}
work_dir: work
sandbox: {enabled: false}
devices:
  good: {health: "true", version: echo 1.0}
"""


def trouble(findings):
    assert all(each.mend for each in findings if each.status in ("failed", "warning"))
    return {each.check: f"{each.status}: {each.detail}" for each in findings if each.status != "ok"}


def assert_trouble(findings, **wanted):
    """Exactly these checks are not ok, each with this status and these words."""
    found = {check.replace(" ", "_"): text for check, text in trouble(findings).items()}
    assert found.keys() == wanted.keys(), found
    for check, text in wanted.items():
        status, _, words = text.partition(" ")
        assert found[check].startswith(status), found
        assert words in found[check]


@pytest.fixture
async def bench(hub, tmp_path):
    project = await create_project(hub, private=True, events=manifest.EVENTS)
    async with open_bench(hub, tmp_path, project=project) as running:
        yield running


def doctor_of(bench):
    environment = bench.project.bot_environment() | {
        "KERNELGATE_PUBLIC_URL": bench.url,
        "KERNELGATE_CLIENT_ID": bench.project.app.client_id,
        "KERNELGATE_CLIENT_SECRET": bench.project.app.client_secret,
        "KERNELGATE_CACHE_DIR": str(bench.folder),
        "DATABASE_URL": f"sqlite:///{bench.folder}/bot.db",
    }
    return lambda **changed: check_bot(environment | changed)


async def rows(bench, table):
    async with bench.database.read() as tx:
        return (await tx.execute(select(table))).all()


async def deliver(bench):
    await bench.maintainer.open_issue("An event")
    await bench.hub.webhooks.delivered()


async def test_each_fault_of_the_app_is_found_and_nothing_is_written(bench):
    doctor, app, installation = doctor_of(bench), bench.project.app, bench.project.installation
    assert_trouble(await doctor(), deliveries="not_checked")
    assert (bench.project.app_writes(), await rows(bench, inbox)) == ([], [])

    app.webhook_secret, right = "another", app.webhook_secret
    await deliver(bench)
    app.permissions |= {"checks": "read", "actions": "write"}
    app.events.remove("merge_group")
    app.webhook_url = f"{NOWHERE}/webhook"
    assert_trouble(
        await doctor(KERNELGATE_WEBHOOK_SECRET="a third"),
        permissions="failed lacks checks: write",
        events="failed merge_group",
        installations="failed has not accepted actions: write",
        webhook=f"failed {NOWHERE}",
        deliveries="failed signature",
        public_URL="failed another KERNELGATE_WEBHOOK_SECRET",
    )

    app.webhook_secret, app.events = right, list(manifest.EVENTS)
    app.permissions |= {"checks": "write", "administration": "read"}
    bench.hub.suspend(installation)
    await bench.hub.webhooks.delivered()
    assert_trouble(
        await doctor(KERNELGATE_PUBLIC_URL=NOWHERE),
        permissions="warning administration",
        installations="failed suspended",
        deliveries="failed connect",
        fetch="not_checked",
        public_URL="failed does not answer",
    )


async def test_what_could_not_be_asked_is_never_shown_as_passed(bench, monkeypatch):
    doctor = doctor_of(bench)
    rest = dict.fromkeys(
        ("permissions", "events", "installations", "webhook", "deliveries", "fetch"), "not_checked"
    )
    assert_trouble(await doctor(KERNELGATE_APP_ID="1"), key="failed refuses", **rest)
    unreachable = await doctor(KERNELGATE_GITHUB_API=NOWHERE, KERNELGATE_PUBLIC_URL=bench.hub.url)
    assert_trouble(unreachable, key="failed could not be tried", public_URL="failed 404", **rest)
    unset = dict.fromkeys(("key", "public_URL", "cache"), "not_checked")
    assert_trouble(await doctor(KERNELGATE_PRIVATE_KEY="x"), settings="failed PRIVATE_KEY", **unset, **rest)

    key = bench.folder / "key.pem"
    key.write_text(bench.project.app.pem)
    key.chmod(0o644)
    bench.hub.faults.fail("GET", "deliveries")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    findings = await doctor(
        KERNELGATE_PRIVATE_KEY=str(key), DATABASE_URL="postgres://me:hunter22@127.0.0.1:9/x"
    )
    assert_trouble(
        findings, settings="warning read the key", deliveries="failed 502", fetch="failed", database="failed"
    )
    assert "hunter22" not in str(findings)


@pytest.mark.parametrize(
    ("changed", "status"),
    [
        ({}, "ok"),
        ({"url": "https://Example.com:443/webhook"}, "ok"),
        ({"url": "https://example.com/"}, "failed"),
        ({"url": ""}, "failed"),
        ({"content_type": "form"}, "failed"),
        ({"secret": None}, "failed"),
        ({"insecure_ssl": 1}, "warning"),
    ],
)
def test_the_webhook_must_send_signed_json_to_the_bot(changed, status):
    hook = {"url": "https://example.com/webhook", "content_type": "json", "secret": "********"} | changed
    for public_url in ("https://example.com", None):
        assert app_findings.judge_webhook(app_findings.HookConfig(**hook), public_url).status == status


async def test_the_database_is_judged_without_being_created_or_upgraded(tmp_path):
    file = tmp_path / "bot.db"
    url = f"sqlite:///{file}"
    assert_trouble([await check_database(url)], database="warning not created")
    assert not file.exists()
    assert_trouble([await check_database(f"{url}/inner.db")], database="failed no folder")
    assert_trouble([await check_database("mysql://x")], database="failed DATABASE_URL")
    file.write_text("some other file" * 100)
    assert_trouble([await check_database(url)], database="failed not a database")
    file.write_text("")
    assert_trouble([await check_database(url)], database="warning no tables")
    async with open_database(url):
        assert_trouble([await check_database(url)])
    with contextlib.closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    assert_trouble([await check_database(url)], database="failed newer")


def test_git_and_folders_are_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert_trouble([check_git()], git="failed does not run")
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.9.5")
    (tmp_path / "git").chmod(0o755)
    assert_trouble([check_git()], git="failed too old")
    assert_trouble([check_folder("cache", tmp_path / "git/cache", "it")], cache="failed cannot write")


async def test_a_real_runner_is_checked_without_disturbing_the_one_that_is_running(bench):
    need_program("bwrap")
    wire = await bench.wire(GPU)
    before = await rows(bench, devices)
    config = bench.folder / "runner.yml"
    config.write_text(
        "opencl: {enabled: false}\ndevices: {bad: {health: echo on fire; false, version: echo 1}}"
    )
    env = {"KERNELGATE_URL": bench.url, "KERNELGATE_RUNNER_TOKEN": wire.token}
    done = await asyncio.to_thread(kernelgate, "doctor", "--config", config, env=env)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert (done.returncode, lines[0]) == (1, "runner: 8 ok, 1 failed"), done.stdout + done.stderr
    assert "ok token runner1, for acme/kernels" in lines
    assert "FAILED devices bad: the health command exited with 1: on fire" in lines
    assert wire.token not in done.stdout + done.stderr
    assert await rows(bench, devices) == before


async def test_a_runner_that_cannot_join_is_told_why(bench, monkeypatch):
    config = bench.folder / "runner.yml"
    config.write_text(DECLARED)

    async def expect(url, token, /, **wanted):
        monkeypatch.setenv("KERNELGATE_RUNNER_TOKEN", token)
        assert_trouble(await check_runner(config, url), sandbox="warning switched off", **wanted)

    unknown = {"protocol": "not_checked", "token": "not_checked"}
    await expect(bench.url, "kgr_wrong", token="failed unknown or revoked")
    await expect(bench.url, "", token="failed no runner token", bot="not_checked", protocol="not_checked")
    await expect(None, "kgr_any", bot="failed address", **unknown)
    await expect(NOWHERE, "kgr_any", bot="failed cannot reach", **unknown)

    async def in_front(request):
        """A proxy that wants a login, or the bot of another release."""
        if request.path.startswith("/login"):
            return web.Response(status=401, text="Log in")
        return web.json_response({"error": f"this bot speaks {protocol.VERSION + 1}"}, status=426)

    async with RawTestServer(in_front) as server:
        await expect(str(server.make_url("/login")), "kgr_any", bot="failed 401", **unknown)
        await expect(str(server.make_url("/")), "kgr_any", protocol="failed speaks", token="not_checked")

    config.write_text("urll: x")
    config_finding, *others = trouble(await check_runner(config, None)).values()
    assert "runner.yml:1" in config_finding
    assert set(others) == {"not_checked: needs the config"}


@pytest.mark.parametrize(
    ("device", "sickness", "linker", "status"),
    [
        (CPU, None, "/bin/ld", "ok"),
        (CPU, "the driver cannot link kernels", "/bin/ld", "failed"),
        (CPU, "it crashed", "/bin/ld", "not_checked"),
        (CPU, None, None, "failed"),
        (GPU, None, None, "warning"),
    ],
)
def test_the_linker_matters_most_to_pocl(device, sickness, linker, status):
    (finding,) = runner_checks.judge_linker([DeviceStatus(device=device, sickness=sickness)], linker)
    assert finding.status == status


def test_no_device_and_a_broken_sandbox_fail():
    findings = [*runner_checks.judge_devices([]), runner_checks.judge_sandbox("no namespaces", wanted=True)]
    assert_trouble(findings, devices="failed none", sandbox="failed no namespaces")


def test_the_report_counts_unmade_checks_apart_and_keeps_text_as_text():
    findings = [
        failed("key", "bad\x1b[2J\nhunter22", "do this").without(["hunter22", ""]),
        *not_checked("why", "git"),
    ]
    assert describe("bot", findings) == [
        "bot: 1 failed, 1 not checked",
        r"  FAILED       key  bad\x1b[2J [redacted]",
        "                    To mend: do this",
        "  not checked  git  why",
    ]


def test_with_nothing_configured_doctor_asks_what_to_check():
    done = kernelgate("doctor", "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert "neither a bot nor a runner" in done.stderr
