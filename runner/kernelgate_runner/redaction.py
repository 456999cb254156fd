"""Keeping tokens out of what is sent to the bot or logged."""

import hashlib
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

_GITHUB_TOKEN = re.compile(r"gh[sopur]_(?:\d+_[\w.-]{20,}|[A-Za-z0-9]{20,})|github_pat_\w{20,}")
_SHORTEST_SECRET = 8
_secrets: list[str] = []


@contextmanager
def hiding(*secrets: str) -> Iterator[None]:
    """Make `redact` remove these secrets too, within the block."""
    kept = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]
    _secrets.extend(kept)
    try:
        yield
    finally:
        for secret in kept:
            _secrets.remove(secret)


def redact(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        if secret in text:
            text = text.replace(secret, _mask(secret))
    return _GITHUB_TOKEN.sub(lambda found: _mask(found[0]), text)


def _mask(secret: str) -> str:
    # Two tests whose ids differ only in a token must stay two tests.
    return f"[redacted {hashlib.sha256(secret.encode()).hexdigest()[:8]}]"


class RedactingFormatter(logging.Formatter):
    """A log formatter that removes tokens, from tracebacks too."""

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
