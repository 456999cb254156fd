"""GitHub's manifest flow: a loopback page sends the browser to GitHub, which sends it back with a code."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib import resources

import aiohttp
import jinja2
from aiohttp import web
from gidgethub import GitHubException
from gidgethub.aiohttp import GitHubAPI
from pydantic import Field, ValidationError

from kernelgate.errors import KernelgateError
from kernelgate.model.record import Record
from kernelgate.outbound import open_session
from kernelgate_cli.install.env_file import EnvFile, is_plain
from kernelgate_cli.install.manifest import Registration

_REQUEST_SECONDS = 30
_GITHUB_TROUBLE = (GitHubException, aiohttp.ClientError, TimeoutError)
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "strict-origin", "X-Frame-Options": "DENY"}


class CreatedApp(Record):
    id: int
    html_url: str
    client_id: str
    client_secret: str = Field(repr=False)
    webhook_secret: str | None = Field(default=None, repr=False)
    pem: str = Field(repr=False)

    @property
    def install_url(self) -> str:
        return f"{self.html_url}/installations/new"


def _page(status: int = 200, **values: object) -> web.Response:
    template = resources.files(__package__).joinpath("page.html.jinja").read_text()
    text = jinja2.Template(template, autoescape=True).render(values)
    return web.Response(status=status, text=text, content_type="text/html", headers=_HEADERS)


class Flow:
    def __init__(
        self,
        registration: Registration,
        env_file: EnvFile,
        session: aiohttp.ClientSession,
        warn: Callable[[str], None],
    ) -> None:
        self.state = secrets.token_urlsafe(24)
        self._registration = registration
        self._env_file = env_file
        self._session = session
        self._warn = warn
        self._created: CreatedApp | None = None
        self._secret = secrets.token_hex(32)
        self._saved: asyncio.Future[CreatedApp] = asyncio.get_running_loop().create_future()
        self._one_at_a_time = asyncio.Lock()

    def _expects(self, request: web.Request) -> bool:
        """Return whether a request has this run's state, which the machine's other users cannot learn."""
        return secrets.compare_digest(
            request.query.get("state", "").encode(errors="replace"), self.state.encode()
        )

    async def start(self, request: web.Request) -> web.Response:
        if not self._expects(request):
            return _page(403, problem="Open the whole address that `kernelgate setup` printed.")
        # Through an SSH tunnel, the browser may know this page by another port.
        manifest = self._registration.manifest(f"{request.url.origin()}/created")
        return _page(manifest=manifest, action=f"{self._registration.form_url}?state={self.state}")

    async def come_back(self, request: web.Request) -> web.Response:
        code = request.query.get("code", "")
        if not self._expects(request) or not re.fullmatch(r"[\w-]+", code):
            return _page(403, problem="This is not GitHub's answer to this run of `kernelgate setup`.")
        async with self._one_at_a_time:
            try:
                app = self._created = self._created or await self._convert(code)
                if not self._saved.done():
                    self._save(app)
                    self._saved.set_result(app)
            except KernelgateError as error:
                problem = f"{error}. Leave `kernelgate setup` running, and reload the page to try again."
                self._warn(problem)
                return _page(503, problem=problem)
        return _page(env_file=self._env_file.path, install_url=app.install_url)

    async def _convert(self, code: str) -> CreatedApp:
        github = GitHubAPI(self._session, "kernelgate", base_url=self._registration.github_api)
        try:
            answer = await github.post("/app-manifests/{code}/conversions", {"code": code}, data=b"")
            return CreatedApp.model_validate(answer)
        except ValidationError:  # Its message would quote the credentials.
            raise KernelgateError("GitHub's answer lacks the App's credentials") from None
        except _GITHUB_TROUBLE as error:
            raise KernelgateError(
                f"GitHub did not hand over the credentials: {str(error) or 'no answer'}"
            ) from None

    def _save(self, app: CreatedApp) -> None:
        if app.webhook_secret and is_plain(app.webhook_secret):
            self._secret = app.webhook_secret
        settings = {
            "github_api": self._registration.github_api,
            "public_url": self._registration.public_url,
            "app_id": str(app.id),
            "client_id": app.client_id,
            "client_secret": app.client_secret,
            "webhook_secret": self._secret,
        }
        self._env_file.save(settings, app.pem)

    async def finished(self) -> CreatedApp:
        app = await self._saved
        if self._secret != app.webhook_secret:
            api = self._registration.github_api
            github = GitHubAPI(
                self._session, "kernelgate", base_url=api, app_id=str(app.id), private_key=app.pem
            )
            try:
                await github.patch("/app/hook/config", data={"secret": self._secret, "content_type": "json"})
            except _GITHUB_TROUBLE as error:
                self._warn(
                    f"GitHub did not take the webhook secret ({str(error) or 'no answer'}). Copy "
                    f"KERNELGATE_WEBHOOK_SECRET from {self._env_file.path} into the App's settings, "
                    "or the bot will refuse every event."
                )
        return app


@asynccontextmanager
async def registering(
    registration: Registration, env_file: EnvFile, warn: Callable[[str], None]
) -> AsyncIterator[tuple[Flow, int]]:
    """Serve the flow's pages on a free loopback port."""
    env_file.rehearse()
    async with open_session(timeout=aiohttp.ClientTimeout(_REQUEST_SECONDS)) as session:
        flow = Flow(registration, env_file, session, warn)
        application = web.Application()
        application.add_routes([web.get("/", flow.start), web.get("/created", flow.come_back)])
        server = web.AppRunner(application, access_log=None, shutdown_timeout=5)
        await server.setup()
        try:
            await web.TCPSite(server, "127.0.0.1", 0).start()
            yield flow, server.addresses[0][1]
        finally:
            await server.cleanup()
