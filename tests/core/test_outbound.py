import os

import pytest
from aiohttp import ClientHttpProxyError, web
from aiohttp.test_utils import RawTestServer

from kernelgate.errors import KernelgateError
from kernelgate.outbound import open_session


@pytest.fixture
async def echo(monkeypatch):
    """Answers with what it was asked, as a server or as a proxy."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)

    async def answer(request):
        credentials = [request.headers.get(name) for name in ("Authorization", "Proxy-Authorization")]
        return web.json_response([request.raw_path, *credentials])

    async with RawTestServer(answer, host="127.0.0.2") as server:
        yield f"127.0.0.2:{server.port}"


async def ask(url):
    async with open_session() as session, session.get(url, headers={"Authorization": "token t"}) as reply:
        return await reply.json()


async def test_a_netrc_entry_does_not_displace_the_token(echo, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))

    assert await ask(f"http://{echo}/a") == ["/a", "token t", None]


@pytest.mark.parametrize("scheme", ["http://", ""])
async def test_the_proxy_is_used_with_its_password_unless_the_host_is_exempt(echo, monkeypatch, scheme):
    monkeypatch.setenv("http_proxy", f"{scheme}a:b@{echo}")
    assert await ask(f"http://{echo}/a") == [f"http://{echo}/a", "token t", "Basic YTpi"]

    for exempt in ("127.0.0.2", echo):
        monkeypatch.setenv("no_proxy", exempt)
        assert await ask(f"http://{echo}/a") == ["/a", "token t", None]


async def test_a_refused_tunnel_had_the_password_and_its_error_does_not(echo, monkeypatch):
    heard = []

    async def refuse(request):
        heard.extend([request.method, *map(request.headers.get, ("Authorization", "Proxy-Authorization"))])
        return web.Response(status=502)

    async with RawTestServer(refuse, host="127.0.0.1") as proxy:
        monkeypatch.setenv("https_proxy", f"http://a:secret@127.0.0.1:{proxy.port}")
        with pytest.raises(ClientHttpProxyError) as refused:
            await ask(f"https://{echo}/a")
    assert heard == ["CONNECT", None, "Basic YTpzZWNyZXQ="]
    assert "secret" not in str(refused.value)


@pytest.mark.parametrize("value", ["http://a:secret@127.0.0.1:abc", "socks5://127.0.0.1:9", "http://"])
async def test_a_proxy_that_cannot_be_used_is_named(echo, monkeypatch, value):
    monkeypatch.setenv("https_proxy", value)
    with pytest.raises(KernelgateError, match=r"^https_proxy should look like http://HOST:PORT$"):
        await ask(f"https://{echo}/a")


async def test_loopback_never_goes_through_the_proxy(echo, monkeypatch):
    async def answer(_):
        return web.json_response("direct")

    monkeypatch.setenv("http_proxy", f"http://{echo}")
    async with RawTestServer(answer, host="127.0.0.1") as local:
        assert await ask(local.make_url("/")) == "direct"
