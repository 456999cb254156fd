"""Ask GitHub about the App. Nothing there is changed."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory

from gidgethub import BadRequest, GitHubException

from kernelgate.errors import GitError
from kernelgate_bot.errors import InstallationGone, Outage
from kernelgate_bot.github.app import App
from kernelgate_bot.github.mirrors import Mirrors
from kernelgate_bot.github.repository import ignoring
from kernelgate_bot.settings import Settings
from kernelgate_bot.store.rows import Repo
from kernelgate_cli.install import app_findings
from kernelgate_cli.install.app_findings import Attempt, HookConfig, Installed, Registered
from kernelgate_cli.install.findings import Finding, failed, not_checked, ok

CHECKS = ("key", "permissions", "events", "installations", "webhook", "deliveries", "fetch")
_TROUBLE = (GitHubException, Outage, InstallationGone, ValueError)  # ValueError: an answer of another shape.
_REACH = "check KERNELGATE_GITHUB_API and this machine's network, or try again later"


async def check_github(app: App, settings: Settings) -> list[Finding]:
    try:
        registered = Registered.model_validate(await app.api.getitem("/app"))
    except _TROUBLE as error:
        return [_refused(error, settings), *not_checked("needs a key that GitHub accepts", *CHECKS[1:])]

    async def installations() -> list[Finding]:
        listed = [each async for each in app.api.each(Installed, "/app/installations")]
        return app_findings.judge_installations(registered, listed)

    async def webhook() -> list[Finding]:
        hook = HookConfig.model_validate(await _unless_missing(app.api.getitem("/app/hook/config")) or {})
        return [app_findings.judge_webhook(hook, settings.public_url)]

    async def deliveries() -> list[Finding]:
        listed = await _unless_missing(app.api.getitem("/app/hook/deliveries?per_page=1"))
        last = Attempt.model_validate(listed[0]) if isinstance(listed, list) and listed else None
        return app_findings.judge_delivery(last)

    return [
        ok("key", f"{settings.github_api} accepts it for App {registered.id}, {registered.name}"),
        app_findings.judge_permissions(registered),
        app_findings.judge_events(registered),
        *await _asking("installations", installations),
        *await _asking("webhook", webhook),
        *await _asking("deliveries", deliveries),
        *await _asking("fetch", lambda: _fetch(app)),
    ]


def _refused(error: Exception, settings: Settings) -> Finding:
    if isinstance(error, BadRequest) and error.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND):
        return failed(
            "key",
            f"{settings.github_api} refuses it for App {settings.app_id}: {error}",
            "compare KERNELGATE_APP_ID with the App's settings, where a new key can be made too; "
            "check KERNELGATE_GITHUB_API and this machine's clock",
        )
    return failed("key", f"could not be tried: {error}", _REACH)


async def _asking(check: str, ask: Callable[[], Awaitable[list[Finding]]]) -> list[Finding]:
    try:
        return await ask()
    except _TROUBLE as error:
        return [failed(check, f"could not be read: {error}", _REACH)]


async def _unless_missing(answer: Awaitable[object]) -> object:
    with ignoring(HTTPStatus.NOT_FOUND):
        return await answer
    return None


async def _some_commit(app: App) -> tuple[Repo, str] | None:
    for installation in await app.list_installations():
        for repo in [] if installation.suspended_at else await app.list_repositories(installation.id):
            names = {"repo": repo.full_name, "branch": repo.default_branch}
            asked = app.installation(installation.id).getitem("/repos/{+repo}/branches/{branch}", names)
            if isinstance(branch := await _unless_missing(asked), dict):
                return repo, branch["commit"]["sha"]
    return None


async def _fetch(app: App) -> list[Finding]:
    """Fetch a commit as the bot would, but into a temporary folder."""
    found = await _some_commit(app)
    if found is None:
        return not_checked("the App sees no repository with a commit", "fetch")
    repo, sha = found
    try:
        with TemporaryDirectory(prefix="kernelgate-") as folder:
            await Mirrors(Path(folder), app).read(repo, [sha], lambda mirror: mirror.commit(sha))
    except (GitError, OSError) as error:
        mend = f"let git reach {repo.clone_url}; a private authority's certificate goes in GIT_SSL_CAINFO"
        return [failed("fetch", error, mend)]
    return [ok("fetch", f"fetched {repo.default_branch} of {repo.full_name}")]
