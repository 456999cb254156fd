"""Webhook clients on bare sockets. An HTTP library would be slower than the servers that it measures."""

import asyncio
import hmac
import time
from collections.abc import Sequence
from itertools import cycle

CLIENTS = 32
_LONGEST_SECONDS = 120


def send(port: int, secret: str, bodies: Sequence[bytes], deliveries: Sequence[str]) -> float:
    """Deliveries a second. Every one must be answered with 202."""
    signed = [
        b"Content-Type: application/json\r\nX-GitHub-Event: pull_request\r\n"
        b"X-Hub-Signature-256: sha256=%b\r\nContent-Length: %d\r\n\r\n%b"
        % (hmac.new(secret.encode(), body, "sha256").hexdigest().encode(), len(body), body)
        for body in bodies
    ]
    unsent = zip(deliveries, cycle(signed))

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for delivery, rest in unsent:
            start = f"POST /webhook HTTP/1.1\r\nHost: 127.0.0.1\r\nX-GitHub-Delivery: {delivery}\r\n"
            writer.write(start.encode() + rest)
            answer = await reader.readuntil(b"\r\n\r\n")
            assert answer.startswith(b"HTTP/1.1 202"), answer
        writer.close()

    async def together() -> float:
        started = time.perf_counter()
        await asyncio.wait_for(asyncio.gather(*(client() for _ in range(CLIENTS))), _LONGEST_SECONDS)
        return len(deliveries) / (time.perf_counter() - started)

    return asyncio.run(together())
