"""Check an installed bot, for `kernelgate doctor bot`."""

import hmac
import os
import re
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from stat import S_IROTH

import aiohttp

from kernelgate.errors import KernelgateError
from kernelgate.model.record import Record
from kernelgate.outbound import open_session
from kernelgate_bot.github.app import App
from kernelgate_bot.settings import DEFAULT_DATABASE_URL, Settings, read_settings, variable_for
from kernelgate_cli.install import github_checks
from kernelgate_cli.install.database_check import check_database
from kernelgate_cli.install.findings import Finding, failed, not_checked, ok, warning
from kernelgate_cli.install.machine_checks import check_folder, check_git


class _Health(Record):
    set_aside: int


async def check_bot(environment: Mapping[str, str]) -> list[Finding]:
    def given(setting: str) -> str:
        return environment.get(variable_for(setting), "").strip()

    database = given("database_url") or DEFAULT_DATABASE_URL
    try:
        settings = read_settings(environment)
    except KernelgateError as error:
        findings = [
            failed("settings", error, "load the bot's variables first: set -a; . ./.env; set +a"),
            *not_checked("needs the settings", *github_checks.CHECKS, "public URL", "cache"),
        ]
    else:
        timeout = aiohttp.ClientTimeout(settings.github_timeout_seconds)
        async with open_session(timeout=timeout) as session:
            findings = [
                _check_settings(settings, given("private_key")),
                *await github_checks.check_github(App(session, settings), settings),
                await _check_public_url(session, settings),
                check_folder("cache", settings.cache_dir, variable_for("cache_dir")),
            ]
    findings += [check_git(), await check_database(database)]
    passwords = re.findall(r"://[^:/@]*:(.+)@", database) + re.findall(r"password=([^&]+)", database)
    return [each.without([*passwords, given("webhook_secret"), given("client_secret")]) for each in findings]


def _check_settings(settings: Settings, key: str) -> Finding:
    if os.path.isfile(key) and Path(key).stat().st_mode & S_IROTH:  # noqa: PTH113 (PEM text is too long for Path)
        return warning("settings", "every user of this machine can read the key", f"chmod 600 {key}")
    if not (settings.client_id and settings.client_secret):
        mend = "set KERNELGATE_CLIENT_ID and KERNELGATE_CLIENT_SECRET, from the App's settings"
        return warning("settings", "nobody can sign in to see a private repository's pages", mend)
    return ok("settings", "complete")


async def _check_public_url(session: aiohttp.ClientSession, settings: Settings) -> Finding:
    check, url = "public URL", settings.public_url
    if not url:
        return not_checked("KERNELGATE_PUBLIC_URL is not set, so checks link to no page", check)[0]
    mend = f"start `kernelgate serve`, and forward {url} to its port with no redirect"
    try:
        async with session.get(f"{url}/healthz", allow_redirects=False) as answer:
            status, body = answer.status, await answer.read()
        if status == HTTPStatus.SERVICE_UNAVAILABLE:
            return failed(check, f"{url}/healthz answers 503", f"start the bot's database, or {mend}")
        if status != HTTPStatus.OK:
            return failed(check, f"{url}/healthz answers {status}", mend)
        health = _Health.model_validate_json(body)
        status = await _send_signed(session, url, settings.webhook_secret)
    except (aiohttp.ClientError, TimeoutError) as error:
        return failed(check, f"{url} does not answer: {str(error) or 'timed out'}", mend)
    except ValueError:
        return failed(check, f"something other than the bot answers at {url}", mend)
    if status == HTTPStatus.UNAUTHORIZED:
        mend = "restart it with these settings, and let its proxy pass X-Hub-Signature-256"
        return failed(check, f"the bot at {url} has another KERNELGATE_WEBHOOK_SECRET", mend)
    if status != HTTPStatus.BAD_REQUEST:
        return failed(check, f"{url}/webhook answers {status}", mend)
    if health.set_aside:
        mend = "see the bot's log for the cause, then redeliver under Advanced in the App's settings"
        return warning(
            check, f"the bot answers, but has set aside {health.set_aside} that kept failing", mend
        )
    return ok(check, f"the bot answers at {url} and has this webhook secret")


async def _send_signed(session: aiohttp.ClientSession, url: str, secret: str) -> int:
    """Send a signed request that is no event. The bot stores nothing, and says 400 only if it verifies."""
    headers = {"X-Hub-Signature-256": f"sha256={hmac.new(secret.encode(), b'', 'sha256').hexdigest()}"}
    async with session.post(f"{url}/webhook", headers=headers, allow_redirects=False) as answer:
        return answer.status
