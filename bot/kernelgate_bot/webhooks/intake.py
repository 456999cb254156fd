"""POST /webhook: verify, commit, and only then answer."""

import asyncio
import logging

from aiohttp import web
from gidgethub import ValidationFailure, sansio
from pydantic import ValidationError

from kernelgate import limits
from kernelgate.model.record import Record
from kernelgate_bot import logs
from kernelgate_bot.store import inbox
from kernelgate_bot.store.database import Database
from kernelgate_bot.store.inbox import Delivery

log = logging.getLogger(__name__)

_COMMIT_SECONDS = 8  # GitHub hangs up after ten.
_LONGEST_HEADER = 200


class Intake:
    """The webhook endpoint. Deliveries that arrive during a commit share the next: thrice SQLite's rate."""

    def __init__(self, database: Database, secret: str) -> None:
        self._database = database
        self._secret = secret
        self._batch: list[Delivery] = []
        self._commit: asyncio.Task[bool] | None = None
        self._one_at_a_time = asyncio.Lock()

    async def receive(self, request: web.Request) -> web.Response:
        if (request.content_length or 0) > limits.WEBHOOK_BYTES:
            raise web.HTTPRequestEntityTooLarge(limits.WEBHOOK_BYTES, request.content_length or 0)
        body = await request.clone(client_max_size=limits.WEBHOOK_BYTES).read()
        self._verify(request.headers.get("X-Hub-Signature-256", ""), body)
        self._batch.append(_delivery(request, body, self._database.clock()))
        self._commit = self._commit or asyncio.create_task(self._store())
        commit = self._commit
        await asyncio.wait([commit], timeout=_COMMIT_SECONDS)
        if not (commit.done() and commit.result()):
            raise web.HTTPServiceUnavailable(text="The event could not be stored.")
        return web.Response(status=202)

    def _verify(self, signature: str, body: bytes) -> None:
        try:
            if not (signature.isascii() and signature.startswith("sha256=")):
                raise ValidationFailure
            sansio.validate_event(body, signature=signature, secret=self._secret)
        except ValidationFailure:
            raise web.HTTPUnauthorized(text="X-Hub-Signature-256 is missing or wrong.") from None

    async def _store(self) -> bool:
        async with self._one_at_a_time:
            batch, self._batch, self._commit = self._batch, [], None
            try:
                async with self._database.write(urgent=True) as tx:
                    await inbox.add(tx, batch)
            except Exception as error:
                for each in batch:
                    with logs.about(delivery=each.delivery):
                        log.error("event not stored: %s", error)
                return False
            return True


def _delivery(request: web.Request, body: bytes, now: float) -> Delivery:
    event, delivery = (request.headers.get(f"X-GitHub-{name}", "") for name in ("Event", "Delivery"))
    if not all(0 < len(value) <= _LONGEST_HEADER and value.isascii() for value in (event, delivery)):
        raise web.HTTPBadRequest(text="X-GitHub-Event and X-GitHub-Delivery are required.")
    try:
        Record.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise web.HTTPBadRequest(text=f"The body should be a JSON object. {problem}") from None
    return Delivery(delivery=delivery, event=event, body=body, received_at=now)
