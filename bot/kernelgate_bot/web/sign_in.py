"""Sign visitors in through the App, with GitHub's web application flow."""

import hmac
import re
import secrets

from aiohttp import ClientError, web
from gidgethub import BadRequest
from yarl import URL

from kernelgate_bot.errors import Outage
from kernelgate_bot.github.models import User
from kernelgate_bot.services import Services
from kernelgate_bot.settings import Settings
from kernelgate_bot.store import sessions
from kernelgate_bot.web.access import api_as
from kernelgate_bot.web.cookies import Attempt, Visitor
from kernelgate_bot.web.rendering import redirect
from kernelgate_bot.web.visit import Visit

CALLBACK = "/auth/callback"

_OWN_PAGE = re.compile(r"/repos/[!-\[\]-~]{1,2000}")


def _client(settings: Settings) -> dict[str, str]:
    """Return the OAuth client's parameters. With no `redirect_uri`, GitHub takes the first callback."""
    callback = {"redirect_uri": settings.public_url + CALLBACK} if settings.public_url else {}
    return {"client_id": settings.client_id or "", **callback}


async def start(visit: Visit) -> web.Response:
    if not visit.site.offers_sign_in:
        return await visit.render("refusal", 404, cause="no_sign_in")
    settings, back = visit.site.services.settings, visit.request.query.get("next", "")
    attempt = Attempt(state=secrets.token_urlsafe(24), back=back if _OWN_PAGE.fullmatch(back) else "/")
    authorize = URL(f"{settings.github_url}/login/oauth/authorize")
    response = redirect(str(authorize.with_query(**_client(settings), state=attempt.state)))
    visit.site.jar.put(response, attempt)
    return response


async def _identify(services: Services, code: str) -> Visitor | None:
    settings = services.settings
    try:
        async with services.session.post(
            f"{settings.github_url}/login/oauth/access_token",
            json={**_client(settings), "client_secret": settings.client_secret, "code": code},
            headers={"Accept": "application/json"},
            raise_for_status=True,
        ) as reply:
            token = (await reply.json()).get("access_token")  # A refusal is a 200 too.
        user = token and User.model_validate(await api_as(services, token).getitem("/user"))
    except (ClientError, TimeoutError, BadRequest) as error:
        raise Outage(f"GitHub did not complete a sign-in: {type(error).__name__}") from None
    if not user:
        return None
    async with services.database.write() as tx:
        return Visitor(login=user.login, token=token, session=await sessions.begin(tx, Visitor.seconds))


async def finish(visit: Visit) -> web.Response:
    jar, query = visit.site.jar, visit.request.query
    attempt, state = jar.read(visit.request, Attempt), query.get("state", "")
    if attempt and state.isascii() and hmac.compare_digest(state, attempt.state) and query.get("code"):
        visitor = await _identify(visit.site.services, query["code"])
        if visitor:
            await visit.end_session()  # Its cookie is replaced, so nobody could sign out of it.
            response = redirect(attempt.back)
            jar.put(response, visitor)
            jar.drop(response, Attempt)
            return response
    return await visit.render("refusal", 400, cause="sign_in_failed", here=attempt.back if attempt else "/")


async def sign_out(visit: Visit) -> web.Response:
    response = redirect("/")
    if visit.visitor or visit.session_ended:  # Another site's form arrives without the cookie.
        await visit.end_session()
        visit.site.jar.drop(response, Visitor)
    return response
