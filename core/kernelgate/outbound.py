"""HTTP sessions that follow the environment's proxy settings.

aiohttp's `trust_env` would also read `~/.netrc`, and then refuses every request that has a token of its own.
"""

from functools import lru_cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

from aiohttp import ClientHandlerType, ClientRequest, ClientResponse, ClientSession
from yarl import URL

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def open_session(**options: Any) -> ClientSession:
    @lru_cache(64)
    def proxy_for(scheme: str, host: str) -> URL | None:
        proxy = getproxies().get(scheme)
        if not proxy or host in _LOOPBACK or proxy_bypass(host):
            return None
        return URL(proxy if "://" in proxy else f"http://{proxy}")

    async def through_proxy(request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
        request.proxy = proxy_for(request.url.scheme, request.url.host or "")
        return await send(request)

    return ClientSession(middlewares=(through_proxy,), **options)
