"""Webhook deliveries, as they arrived."""

from collections.abc import Collection, Sequence
from enum import StrEnum

from sqlalchemy import select

from kernelgate.model.record import Record
from kernelgate_bot.store.database import Signal, Transaction
from kernelgate_bot.store.schema import inbox


class State(StrEnum):
    WAITING = "waiting"
    DONE = "done"
    SET_ASIDE = "set_aside"


class Delivery(Record):
    delivery: str
    event: str
    body: bytes
    received_at: float


async def add(tx: Transaction, deliveries: Sequence[Delivery]) -> None:
    """Store deliveries. A repeated one is dropped, unless it was set aside: then it is retried."""
    insert = tx.insert(inbox).on_conflict_do_update(
        index_elements=[inbox.c.delivery],
        set_={"state": State.WAITING},
        where=inbox.c.state == State.SET_ASIDE,
    )
    unique = {each.delivery: each for each in deliveries}
    await tx.execute(insert, [{**dict(each), "state": State.WAITING} for each in unique.values()])
    tx.signals.add(Signal.INBOX)


async def waiting(tx: Transaction, most: int) -> list[Delivery]:
    oldest = select(inbox).where(inbox.c.state == State.WAITING).order_by(inbox.c.id).limit(most)
    return await tx.all(Delivery, oldest.with_for_update(skip_locked=True))


async def finish(tx: Transaction, deliveries: Collection[str]) -> None:
    """Mark deliveries done and drop their bodies. The id stays, to recognise a repeat."""
    await tx.update(inbox, inbox.c.delivery.in_(deliveries), state=State.DONE, body=b"", error=None)


async def set_aside(tx: Transaction, delivery: str, error: str) -> None:
    await tx.update(inbox, inbox.c.delivery == delivery, state=State.SET_ASIDE, error=error)


async def known(tx: Transaction, deliveries: Collection[str]) -> set[str]:
    return set(await tx.scalars(select(inbox.c.delivery).where(inbox.c.delivery.in_(deliveries))))
