import hashlib
import hmac
import io
import json

import pytest
from sqlalchemy import select

from kernelgate import limits
from kernelgate_bot.store.schema import inbox
from tests.support.repos import kernelgate


async def deliver(bench, body, *, signature=None, event="ping", delivery="one"):
    digest = hmac.new(bench.project.app.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
    headers = {
        "X-Hub-Signature-256": f"sha256={digest}" if signature is None else signature,
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": delivery,
    }
    sent = {name: value for name, value in headers.items() if value}
    async with bench.hub.session.post(f"{bench.url}/webhook", data=io.BytesIO(body), headers=sent) as reply:
        return reply.status


async def stored(bench):
    async with bench.database.read() as tx:
        return (await tx.execute(select(inbox.c.delivery, inbox.c.state))).all()


async def test_only_a_signed_well_formed_event_is_stored_and_only_once(bench):
    secret = bench.project.app.webhook_secret.encode()
    for signature in ("", "sha256=00", "sha256=é", f"sha1={hmac.new(secret, b'{}', 'sha1').hexdigest()}"):
        assert await deliver(bench, b"{}", signature=signature) == 401
    for body in (b"", b"{", b"[]", b"\xff", b"[" * 100_000):
        assert await deliver(bench, body) == 400
    assert await deliver(bench, b"{}", event="") == 400
    assert await deliver(bench, b" " * limits.WEBHOOK_BYTES + b"{}") == 413
    assert await stored(bench) == []

    big = json.dumps({"zen": "x" * 2 * limits.MIB}).encode()
    assert await deliver(bench, big) == 202
    assert [delivery for delivery, _ in await stored(bench)] == ["one"]
    assert await deliver(bench, big) == 202
    assert len(await stored(bench)) == 1


async def test_an_event_that_cannot_be_handled_is_set_aside_visibly_and_blocks_nothing(bench):
    assert await deliver(bench, b'{"number": "many"}', event="pull_request", delivery="poison") == 202
    number = await bench.pull({"README.md": "Hello\n"})

    assert (await bench.check(number)).conclusion == "success"
    assert ("poison", "set_aside") in await stored(bench)
    async with bench.hub.session.get(f"{bench.url}/healthz") as reply:
        assert await reply.json() == {"status": "ok", "set_aside": 1}


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("KERNELGATE_WEBHOOK_SECRET", " ", "KERNELGATE_WEBHOOK_SECRET is not set"),
        (
            "KERNELGATE_PRIVATE_KEY",
            "-----BEGIN nonsense",
            "KERNELGATE_PRIVATE_KEY: should be the App's PEM key",
        ),
        ("DATABASE_URL", "mysql://db/kernelgate", "DATABASE_URL should be sqlite:///FILE or postgresql://"),
    ],
)
async def test_serve_refuses_to_start_on_a_bad_setting(project, tmp_path, variable, value, message):
    environment = project.bot_environment() | {"KERNELGATE_HOST": "127.0.0.1", "PORT": "0", variable: value}

    done = kernelgate("serve", cwd=tmp_path, env=environment)

    assert done.returncode == 2
    assert message in done.stderr
