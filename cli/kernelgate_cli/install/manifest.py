"""The App that `kernelgate setup` asks GitHub for."""

import re
import shlex
from dataclasses import dataclass
from urllib.parse import urlsplit

from kernelgate.errors import KernelgateError
from kernelgate_bot.settings import Settings

PERMISSIONS = {
    "checks": "write",
    "contents": "read",
    "issues": "write",
    "merge_queues": "read",
    "metadata": "read",
    "pull_requests": "write",
}
EVENTS = ("issue_comment", "issues", "merge_group", "pull_request", "push", "repository")
"""GitHub adds the check and installation events by itself."""

_LONGEST_NAME = 34


@dataclass(frozen=True)
class Registration:
    public_url: str
    github_api: str
    org: str | None = None
    contents_write: bool = False
    actions_write: bool = False

    @property
    def form_url(self) -> str:
        github = Settings.model_construct(github_api=self.github_api).github_url  # type: ignore[call-arg]
        return f"{github}{f'/organizations/{self.org}' if self.org else ''}/settings/apps/new"

    def manifest(self, redirect_url: str) -> dict[str, object]:
        # Names are unique across GitHub. Its page lets the user choose another.
        owner = self.org or (urlsplit(self.public_url).hostname or "").removeprefix("kernelgate.")
        extra = {"contents": self.contents_write, "actions": self.actions_write}
        return {
            "name": f"kernelgate-{owner.replace('.', '-')}"[:_LONGEST_NAME].rstrip("-"),
            "description": "Tests GPU-kernel pull requests and keeps the test suite honest.",
            "url": self.public_url,
            "public": False,
            "hook_attributes": {"url": f"{self.public_url}/webhook", "active": True},
            "redirect_url": redirect_url,
            "callback_urls": [f"{self.public_url}/auth/callback"],
            "default_permissions": PERMISSIONS | {name: "write" for name, wanted in extra.items() if wanted},
            "default_events": list(EVENTS),
        }


def _address(flag: str, typed: str, example: str) -> str:
    found = re.fullmatch(r"(https?://[\w.-]+(?::\d{1,5})?)(/.*)?", typed.strip().rstrip("/"), re.IGNORECASE)
    if not found or shlex.quote(found[0]) != found[0]:
        raise KernelgateError(f"{flag} takes a plain address, with no login or query, such as {example}")
    return found[1].lower() + (found[2] or "")


def public_address(typed: str) -> str:
    url = _address("--public-url", typed, "https://kernelgate.example.com")
    if url.endswith("/webhook"):
        raise KernelgateError("--public-url is the bot's own address; leave out /webhook")
    return url


def api_address(typed: str) -> str:
    url = _address("--github-api", typed, "https://github.example.com/api/v3")
    if not (url.endswith("/api/v3") or re.fullmatch(r"https?://api\.[^/]+", url)):
        raise KernelgateError(
            "--github-api is the API's address: https://api.github.com, "
            "or https://HOST/api/v3 for Enterprise Server"
        )
    return url


def organisation(typed: str | None) -> str | None:
    if typed is not None and not re.fullmatch(r"[\w-]+", typed.strip(), re.ASCII):
        raise KernelgateError(f"--org takes an organisation's login, such as acme, not {typed!r}")
    return typed and typed.strip()
