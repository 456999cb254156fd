"""Templates, and the headers that every page and download carries."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from typing import Generic, TypeVar
from urllib.parse import quote

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from kernelgate.engine.conclusion import count
from kernelgate_bot.publish import links
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.web import ansi

T = TypeVar("T")

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_KINDS = {"pages.css": "text/css", "live.js": "text/javascript", "icon.svg": "image/svg+xml"}
_STATIC = {name: (kind, (files(__package__) / "static" / name).read_bytes()) for name, kind in _KINDS.items()}


@dataclass(frozen=True)
class Page(Generic[T]):
    rows: Sequence[T]
    number: int
    last: int
    total: int


def page_of(rows: Sequence[T], asked: str, size: int) -> Page[T]:
    """Return the page asked for, or the last if it is past the end: a list can shrink while it is read."""
    last = max(1, math.ceil(len(rows) / size))
    number = min(last, max(1, int(asked[:9]))) if asked.isdecimal() else 1
    return Page(rows[(number - 1) * size : number * size], number, last, len(rows))


def _age(moment: float, now: float) -> str:
    seconds = now - moment
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return count(int(seconds // length), unit)
    return "under a minute"


def _source_url(repo: Repo, commit: str, path: str, line: int | None) -> str:
    # A browser would follow `..` out of the repository.
    inside = "/".join(part for part in path.split("/") if part != "..")
    return f"{repo.html_url}/blob/{commit}/{quote(inside)}" + (f"#L{line}" if line else "")


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M}"


TEMPLATES = Environment(
    loader=PackageLoader("kernelgate_bot.web"),
    autoescape=True,
    finalize=lambda value: ansi.printable(value) if type(value) is str else value,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(
    count=count,
    age=_age,
    moment=moment,
    coloured=ansi.coloured,
    plain=ansi.plain,
    number="{:,}".format,
    words=lambda name: name.replace("_", " "),
)
TEMPLATES.globals.update(
    links=links, source_url=_source_url, edition=hashlib.sha256(repr(_STATIC).encode()).hexdigest()[:10]
)


async def static(request: web.Request) -> web.Response:
    if request.match_info["name"] not in _STATIC:
        raise web.HTTPNotFound
    kind, body = _STATIC[request.match_info["name"]]
    return web.Response(body=body, content_type=kind, headers=HEADERS | {"Cache-Control": "max-age=86400"})


def download(name: str, kind: str, body: bytes) -> web.Response:
    headers = HEADERS | {"Content-Disposition": f'attachment; filename="{name}"'}
    return web.Response(body=body, content_type=kind, charset="utf-8", headers=headers)


def redirect(address: str) -> web.Response:
    return web.Response(status=303, headers=HEADERS | {"Location": address})
