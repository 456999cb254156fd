"""Which GitHub, and which repository on it, a checkout's references mean."""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from kernelgate.disabled.blockers.parse import REPOSITORY, Reference
from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.errors import KernelgateError
from kernelgate.git.repository import Repository
from kernelgate_cli.project import Project

if TYPE_CHECKING:
    from kernelgate.config.models import Config

_PUBLIC_API = "https://api.github.com"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_REMOTE = re.compile(rf"(?:[\w+]+://)?(?:[^/@]+@)?([^/:]+)(?::\d+/|[:/]/?)({REPOSITORY})/?")
_REQUEST_SECONDS = 20


def scan_settings(project: Project, repository: str | None, config: "Config | None" = None) -> ScanSettings:
    """Return the settings of `config`, or the head's. `repository` is the user's name for this one."""
    if repository is not None and not re.fullmatch(REPOSITORY, repository):
        raise KernelgateError(f"--repo takes OWNER/NAME, such as acme/kernels, not {repository!r}")
    server = urlsplit(_api()).hostname or ""
    # A stand-in on this machine answers for github.com's URLs.
    host = "github.com" if server in _LOOPBACK else server.removeprefix("api.")
    repository = repository or _origin(project.repository, (server, host))
    if (config := config or project.optional_config) is None:
        return ScanSettings(repository, host=host)
    policy = config.disabled
    return ScanSettings(policy.tracker or repository, policy.macros, policy.lists, host)


def look_up(references: Sequence[Reference], token: str = "") -> dict[str, BlockerStatus]:
    """Ask GitHub about issues, with `token` or else GITHUB_TOKEN."""
    if not references:
        return {}
    import asyncio  # These take longer to import than an offline scan takes to run.

    import aiohttp
    from gidgethub.aiohttp import GitHubAPI

    from kernelgate.disabled.blockers.lookup import look_up_all
    from kernelgate.outbound import open_session

    async def ask() -> dict[str, BlockerStatus]:
        timeout = aiohttp.ClientTimeout(total=_REQUEST_SECONDS)
        async with open_session(timeout=timeout) as session:
            given = token or os.environ.get("GITHUB_TOKEN", "").strip() or None
            github = GitHubAPI(session, "kernelgate", oauth_token=given, base_url=_api())
            return await look_up_all(github, references)

    return asyncio.run(ask())


def _api() -> str:
    api = os.environ.get("KERNELGATE_GITHUB_API", "").strip() or _PUBLIC_API
    if not re.match(r"https?://(\w|\[[\da-f:]+\])", api, re.I):
        raise KernelgateError(f"KERNELGATE_GITHUB_API must be a URL such as {_PUBLIC_API}, not {api!r}")
    return api


def _origin(repository: Repository, hosts: Sequence[str]) -> str | None:
    """Return origin's OWNER/NAME if it is on GitHub. Another forge's numbers mean other issues."""
    url = os.fsdecode(repository.run("config", "--get", "remote.origin.url", ok=(0, 1))).strip()
    found = _REMOTE.fullmatch(url) if ":" in url else None
    # An SSH alias, such as `github.com-work`, keeps the host's name in it.
    if found and any(host in found[1].lower() for host in hosts):
        return found[2].removesuffix(".git")
    return None
