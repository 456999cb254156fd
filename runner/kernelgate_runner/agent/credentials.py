"""Obtaining the runner's token."""

import os

from kernelgate.errors import KernelgateError
from kernelgate_runner.agent.client import actions_identity, bot_url, connect
from kernelgate_runner.redaction import hiding
from kernelgate_runner.settings import RunnerSettings

_CLAIM_SECONDS = 60


async def take_token(settings: RunnerSettings, job: int | None = None) -> str:
    """Return the token, and remove the secrets from the environment so that no program inherits them."""
    token = os.environ.pop("KERNELGATE_RUNNER_TOKEN", "").strip()
    request_url = os.environ.pop("ACTIONS_ID_TOKEN_REQUEST_URL", "")
    request_token = os.environ.pop("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "")
    url = bot_url(settings.url)
    if job is not None:
        # A standing token would be given any job, not the one that was asked for.
        if not (request_url and request_token):
            raise KernelgateError(
                "--job works only in a GitHub Actions workflow that has `permissions: id-token: write`; "
                "elsewhere, use --once with a runner token"
            )
        identity = await actions_identity(request_url, request_token, url)
        with hiding(identity):
            async with connect(url, identity, _CLAIM_SECONDS) as client:
                return (await client.claim(job)).token
    if not token and settings.token_file:
        try:
            token = settings.token_file.read_text(encoding="utf-8-sig", errors="replace").strip()
        except OSError as error:
            raise KernelgateError(
                f"cannot read the token file {settings.token_file}: {error.strerror}"
            ) from None
    if not token:
        raise KernelgateError(
            "no runner token: run `kernelgate runners add NAME --repo OWNER/NAME` where the bot runs, "
            "and put what it prints in KERNELGATE_RUNNER_TOKEN or in the config's `token_file`"
        )
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise KernelgateError(
            "the runner token has spaces, several lines or odd characters; give the token alone"
        )
    return token
