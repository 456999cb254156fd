"""The bot's settings, read from the environment."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator

from kernelgate.errors import KernelgateError

DEFAULT_DATABASE_URL = "sqlite:///kernelgate.db"

Url = Annotated[str, Field(pattern=r"^https?://\S+$"), AfterValidator(lambda url: url.rstrip("/"))]


def _default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kernelgate" / "bot"


@lru_cache(maxsize=1)
def load_key(pem: str) -> Any:
    """Parse the App's key, once: checking an RSA key takes far longer than signing with it."""
    return load_pem_private_key(pem.encode(), password=None)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    app_id: int
    private_key: str = Field(repr=False)
    webhook_secret: str = Field(min_length=1, repr=False)
    client_id: str | None = None
    client_secret: str | None = Field(default=None, repr=False)
    github_api: Url = "https://api.github.com"
    public_url: Url | None = None
    database_url: str = Field(default=DEFAULT_DATABASE_URL, repr=False)
    host: str = "0.0.0.0"
    port: int = Field(default=8080, ge=0, le=65535)
    cache_dir: Path = Field(default_factory=_default_cache)
    files: str | None = Field(default=None, pattern=r"^(s3://[^/\s]+(/\S*)?|[^:]+)$")
    """Where builds and artifacts are kept: a folder, or `s3://BUCKET/PREFIX`. Default: in `cache_dir`."""
    files_gib: float = Field(default=100, gt=0)
    build_days: float = Field(default=7, gt=0)
    """How long a build is kept after its last use."""
    lease_seconds: float = Field(default=60, ge=1)
    """How long a silent runner keeps its job, and a silent replica its task."""
    sweep_seconds: float = Field(default=600, ge=1)
    retention_days: float = Field(default=30, gt=0)
    writes_per_hour: int = Field(default=500, ge=0)
    """The budget of writes to GitHub. 0 turns pacing off, for a server without rate limits."""
    github_timeout_seconds: float = Field(default=30, gt=0)

    @field_validator("private_key")
    @classmethod
    def _read_key(cls, value: str) -> str:
        try:
            pem = value.replace("\\n", "\n") if "-----BEGIN" in value else Path(value).read_text()
            load_key(pem)
        except (OSError, ValueError, TypeError):
            raise ValueError("should be the App's PEM key, or the path of a readable file with it") from None
        return pem

    @property
    def github_url(self) -> str:
        """Return the address that people browse: github.com, or the Enterprise Server's host."""
        if self.github_api.endswith("/api/v3"):
            return self.github_api.removesuffix("/api/v3")
        return self.github_api.replace("://api.", "://", 1)


def variable_for(setting: str) -> str:
    return setting.upper() if setting in ("port", "database_url") else f"KERNELGATE_{setting.upper()}"


def read_settings(environment: Mapping[str, str]) -> Settings:
    given = {name: environment.get(variable_for(name), "").strip() for name in Settings.model_fields}
    try:
        return Settings.model_validate({name: value for name, value in given.items() if value})
    except ValidationError as error:
        problems = []
        for each in error.errors():
            what = " is not set" if each["type"] == "missing" else f": {each['msg']}"
            problems.append(variable_for(str(each["loc"][0])) + what.replace("Value error, ", "", 1))
        raise KernelgateError("; ".join(problems) + ". `kernelgate setup` creates the credentials.") from None
