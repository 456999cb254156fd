"""HTTP sessions that follow the environment's proxy settings.

aiohttp's `trust_env` would also read `~/.netrc`, and then refuses every request that has a token of its own.
"""

from base64 import b64encode
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

from aiohttp import ClientHandlerType, ClientRequest, ClientResponse, ClientSession
from yarl import URL

from kernelgate.errors import KernelgateError

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def open_session(**options: Any) -> ClientSession:
    proxies, exempt = getproxies(), lru_cache(64)(proxy_bypass)

    async def through_proxy(request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
        url = request.url
        if url.scheme in proxies and url.host not in _LOOPBACK and not exempt(f"{url.host}:{url.port}"):
            proxy = _proxy(url.scheme, proxies[url.scheme])
            # Errors quote the proxy's URL, so its password travels apart.
            request.update_proxy(proxy.with_user(None), None, _credentials(proxy))
            if not request.is_ssl():
                request.headers.update(_credentials(proxy))
        return await send(request)

    return ClientSession(middlewares=(through_proxy,), **options)


def _proxy(scheme: str, value: str) -> URL:
    with suppress(ValueError):
        url = URL(value if "://" in value else f"http://{value}")
        if url.scheme in ("http", "https") and url.host and url.port:
            return url
    raise KernelgateError(f"{scheme}_proxy should look like http://HOST:PORT")


def _credentials(proxy: URL) -> dict[str, str]:
    secret = b64encode(f"{proxy.user}:{proxy.password or ''}".encode()).decode()
    return {"Proxy-Authorization": f"Basic {secret}"} if proxy.user else {}
