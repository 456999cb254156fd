"""Encrypted cookies. The key comes from the App's private key, so every replica can read them."""

import base64
import hmac
from typing import ClassVar, TypeVar

from aiohttp import web
from cryptography.fernet import Fernet, InvalidToken
from pydantic import Field

from kernelgate.model.record import Record
from kernelgate_bot.settings import Settings


class Cookie(Record):
    name: ClassVar[str]
    seconds: ClassVar[int]
    lingers: ClassVar[int] = 0
    """How long the browser keeps it after it has expired."""


class Visitor(Cookie):
    name = "kernelgate_session"
    seconds = 8 * 3600  # As long as GitHub's user tokens last.
    lingers = 30 * 24 * 3600  # So that an expired session can be told from none.

    login: str
    token: str = Field(repr=False)
    session: str = ""
    """The id of its row in the store."""


class Attempt(Cookie):
    """A sign-in that has left for GitHub."""

    name = "kernelgate_sign_in"
    seconds = 600

    state: str
    back: str


C = TypeVar("C", bound=Cookie)


class Jar:
    def __init__(self, settings: Settings) -> None:
        self._secret = "".join(settings.private_key.split()).encode()
        self._secure = (settings.public_url or "").startswith("https:")

    def _name(self, kind: type[Cookie]) -> str:
        # The prefix keeps a sibling subdomain from planting one.
        return f"__Host-{kind.name}" if self._secure else kind.name

    def _cipher(self, kind: type[Cookie]) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(hmac.digest(self._secret, kind.name.encode(), "sha256")))

    def has(self, request: web.Request, kind: type[Cookie]) -> bool:
        """Return whether the browser sent such a cookie, good or not."""
        return bool(request.cookies.get(self._name(kind)))

    def read(self, request: web.Request, kind: type[C]) -> C | None:
        sealed = request.cookies.get(self._name(kind), "")
        try:
            return kind.model_validate_json(self._cipher(kind).decrypt(sealed, kind.seconds))
        except (InvalidToken, ValueError):
            return None

    def put(self, response: web.StreamResponse, cookie: Cookie) -> None:
        sealed = self._cipher(type(cookie)).encrypt(cookie.model_dump_json().encode())
        self._set(response, type(cookie), sealed.decode(), cookie.seconds + cookie.lingers)

    def drop(self, response: web.StreamResponse, kind: type[Cookie]) -> None:
        self._set(response, kind, "", 0)

    def _set(self, response: web.StreamResponse, kind: type[Cookie], value: str, seconds: int) -> None:
        response.set_cookie(
            self._name(kind), value, max_age=seconds, httponly=True, samesite="Lax", secure=self._secure
        )
