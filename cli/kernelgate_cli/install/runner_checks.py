"""Check an installed runner, for `kernelgate doctor runner`."""

import shutil
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate.model import protocol
from kernelgate.model.protocol import DeviceStatus, Hello
from kernelgate_cli.install.findings import Finding, failed, not_checked, ok, warning
from kernelgate_cli.install.machine_checks import check_folder, check_git
from kernelgate_runner.agent.client import BotError, ForeignRefusalError, bot_url, connect
from kernelgate_runner.agent.credentials import take_token
from kernelgate_runner.agent.inventory import take_inventory
from kernelgate_runner.devices.base import UNKNOWN_VERSION
from kernelgate_runner.settings import RunnerSettings, load

DRIVER_ADVICE = "check its driver, and that this user may open it (often the groups video and render)"
_NEW_TOKEN = "`kernelgate runners add NAME --repo OWNER/NAME`, where the bot runs, prints a new token"


async def check_runner(config: Path | None, url: str | None) -> list[Finding]:
    try:
        settings = load(config).model_copy(update={"url": url} if url else {})
    except KernelgateError as error:
        rest = ("bot", "protocol", "token", "devices", "linker", "sandbox", "work folder")
        problem = failed("config", error, "correct the file; docs/runners.md lists its keys")
        return [problem, *not_checked("needs the config", *rest), check_git()]
    contact = await _check_contact(settings)  # First, as it takes the token out of the environment.
    found = await take_inventory(settings)
    return [
        ok("config", str(config or "none given, so the defaults")),
        *contact,
        *judge_devices(found.devices),
        *judge_linker(found.devices, shutil.which("ld")),
        judge_sandbox(found.sandbox_problem, wanted=settings.sandbox.enabled),
        check_folder("work folder", settings.work_dir, "`work_dir` in the config"),
        check_git(),
    ]


async def _check_contact(settings: RunnerSettings) -> list[Finding]:
    try:
        url = bot_url(settings.url)
    except KernelgateError as error:
        problem = failed("bot", error, "set KERNELGATE_URL to the bot's public URL")
        return [problem, *not_checked("needs the bot", "protocol", "token")]
    try:
        token = await take_token(settings)
    except KernelgateError as error:
        return [*not_checked("needs a token", "bot", "protocol"), failed("token", error, _NEW_TOKEN)]
    return [each.without([token]) for each in await _check_hello(url, token)]


async def _check_hello(url: str, token: str) -> list[Finding]:
    reached, understood = ok("bot", f"answers at {url}"), ok("protocol", f"version {protocol.VERSION}")
    try:
        async with connect(url, token, retry_seconds=0) as client:
            # Naming no device leaves what a running runner has reported as it is.
            welcome = await client.hello(Hello(devices=(), sandboxed=False))
    except BotError as error:
        # A proxy's 401 says nothing of the token.
        status = None if isinstance(error, ForeignRefusalError) else error.status
        if status == HTTPStatus.UNAUTHORIZED:
            return [reached, understood, failed("token", error, _NEW_TOKEN)]
        if status == HTTPStatus.UPGRADE_REQUIRED:
            problem = failed("protocol", error, "upgrade whichever is older")
            return [reached, problem, *not_checked("needs the same protocol", "token")]
        problem = failed(
            "bot", error, "check the address, and run `kernelgate doctor bot` where the bot runs"
        )
        return [problem, *not_checked("needs the bot", "protocol", "token")]
    return [reached, understood, ok("token", f"{welcome.runner}, for {', '.join(welcome.repositories)}")]


def judge_devices(statuses: Sequence[DeviceStatus]) -> list[Finding]:
    advice = "install an OpenCL driver, or declare `devices` in the runner's config"
    return [_judge_device(status) for status in statuses] or [failed("devices", "none was found", advice)]


def _judge_device(status: DeviceStatus) -> Finding:
    device = status.device
    if status.sickness:
        return failed("devices", f"{device.id}: {status.sickness}", DRIVER_ADVICE)
    if device.driver_version == UNKNOWN_VERSION:
        advice = "make its `version` command print one, or driver changes go unnoticed"
        return warning("devices", f"{device.id} is healthy, but has no driver version", advice)
    return ok("devices", f"{device.id} is healthy: {device.name}, {device.driver} {device.driver_version}")


def judge_linker(statuses: Sequence[DeviceStatus], linker: str | None) -> list[Finding]:
    """Report on the linker. PoCL needs it for each CPU kernel, so its health check proves it."""
    advice = "install a linker and the C library's development files: apt install build-essential"
    linking = [each for each in statuses if each.device.driver == "pocl" and "cpu" in each.device.features]
    if not linker:
        judge = failed if linking else warning
        return [judge("linker", "`ld` is not on PATH; PoCL and compiled suites need it", advice)]
    if any("cannot link" in (each.sickness or "") for each in linking):
        return [failed("linker", f"PoCL cannot link a kernel with {linker}", advice)]
    if linking and all(each.sickness for each in linking):
        return not_checked("needs a healthy PoCL device", "linker")
    return [ok("linker", f"PoCL linked a kernel; {linker} is on PATH" if linking else f"{linker} is on PATH")]


def judge_sandbox(problem: str | None, *, wanted: bool) -> Finding:
    if problem is None:
        return ok("sandbox", "bubblewrap works")
    detail = f"{problem}; only trusted authors' jobs are taken"
    if not wanted:
        return warning("sandbox", detail, "to test outsiders' changes, set `sandbox.enabled: true`")
    advice = (
        "install bubblewrap and allow this user to create user namespaces, or set `sandbox.enabled: false`"
    )
    return failed("sandbox", detail, advice)
