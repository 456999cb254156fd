"""Authentication and permissions."""

import base64
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from kernelgate_demo.localhub.refusals import ApiError
from kernelgate_demo.localhub.state import (
    ROLES,
    Account,
    App,
    Installation,
    Permissions,
    Repo,
    Role,
    State,
    Token,
)

LEVELS = ("none", "read", "write", "admin")


def new_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def register_app(
    state: State,
    slug: str,
    owner: str,
    key: rsa.RSAPrivateKey,
    permissions: Permissions,
    events: Iterable[str],
    webhook_url: str | None,
) -> App:
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    )
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    bot = state.accounts[f"{slug}[bot]".lower()] = Account(f"{slug}[bot]", "Bot")
    bot.app = App(
        slug, state.owner(owner), bot, private.decode(), public, {"metadata": "read", **permissions},
        list(events), webhook_url, secrets.token_hex(20),
    )  # fmt: skip
    state.apps.append(bot.app)
    return bot.app


def grants(permissions: Permissions, name: str, level: str) -> bool:
    return LEVELS.index(permissions.get(name, "none")) >= LEVELS.index(level)


@dataclass(frozen=True)
class Caller:
    """The sender of a request: anonymous, an App with its JWT, or a token's holder."""

    app: App | None = None
    token: Token | None = None

    @property
    def account(self) -> Account | None:
        return self.token.account if self.token else None

    @property
    def installation(self) -> Installation | None:
        return self.token.installation if self.token else None

    @property
    def kind(self) -> str:
        if self.token is None:
            return "app" if self.app else "anonymous"
        return "installation" if self.installation else "app-user" if self.token.via else "person"

    @property
    def name(self) -> str:
        return self.app.slug if self.app else self.account.login if self.account else "anonymous"

    def covers(self, repo: Repo) -> bool:
        if self.token is None or self.installation is None:
            return False
        return repo in self.installation.repos and (self.token.repos is None or repo in self.token.repos)

    def sees(self, state: State, repo: Repo) -> bool:
        if not repo.private or self.covers(repo):
            return True
        via = self.token and self.token.via
        if via and all(it.app is not via for it in state.installed_on(repo)):
            return False
        return repo.role(self.account) != "none"

    def require(self, repo: Repo, needs: str, role: Role = "read") -> None:
        """Refuse unless an App has `needs` (such as `issues|pull_requests:write`), or a person `role`."""
        names, level = needs.split(":")
        if level == "read" and role == "read" and not repo.private:
            return
        if self.token is None:
            raise ApiError(401, "Requires authentication")
        if self.installation:
            held = self.token.permissions if self.covers(repo) else {}
            if not any(grants(held, name, level) for name in names.split("|")):
                accepted = "; ".join(f"{name}={level}" for name in names.split("|"))
                raise ApiError(
                    403, "Resource not accessible by integration", {"x-accepted-github-permissions": accepted}
                )
        elif ROLES.index(repo.role(self.account)) < ROLES.index(role):
            raise ApiError(403, f"Must have {role} access to the repository")


def identify(state: State, authorization: str) -> Caller:
    if not authorization:
        return Caller()
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() == "basic":
        secret = _basic_secret(secret)
    token = state.tokens.get(secret)
    if token is None and scheme.lower() == "bearer" and secret.startswith("ey"):
        return Caller(app=_app_of(state, secret))
    if token is None or token.expires <= time.time():
        raise ApiError(401, "Bad credentials")
    if token.installation and token.installation.id not in state.installations:
        raise ApiError(401, "Bad credentials")
    if token.installation and token.installation.suspended:
        raise ApiError(403, "This installation has been suspended")
    return Caller(token=token)


def _basic_secret(encoded: str) -> str:
    try:
        user, _, password = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        raise ApiError(401, "Bad credentials") from None
    return password or user


def _app_of(state: State, encoded: str) -> App:
    try:
        issuer = str(jwt.decode(encoded, options={"verify_signature": False}).get("iss"))
        app = next((app for app in state.apps if issuer in (str(app.id), app.client_id)), None)
        if app is None:
            raise ApiError(401, "Integration not found")
        claims = jwt.decode(encoded, app.public_pem, ["RS256"], options={"require": ["iat", "exp"]})
    except jwt.PyJWTError as error:
        raise ApiError(401, f"A JSON web token could not be decoded: {error}") from None
    if int(claims["exp"]) > time.time() + 600:
        raise ApiError(401, "'Expiration time' claim ('exp') is too far in the future")
    return app
