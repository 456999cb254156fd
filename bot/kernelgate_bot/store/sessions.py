"""The sessions that are signed in. A cookie is good only while its session is here."""

import secrets

from sqlalchemy import delete, insert, select

from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.schema import sessions


async def begin(tx: Transaction, seconds: float) -> str:
    """Start a session that lasts this long, and return its id."""
    session = secrets.token_hex(16)
    await tx.execute(insert(sessions).values(id=session, expires_at=tx.now() + seconds))
    return session


async def is_live(tx: Transaction, session: str) -> bool:
    live = select(sessions.c.id).where(sessions.c.id == session, sessions.c.expires_at > tx.now())
    return await tx.scalar(live) is not None


async def end(tx: Transaction, session: str) -> None:
    await tx.execute(delete(sessions).where(sessions.c.id == session))


async def expire(tx: Transaction) -> None:
    await tx.execute(delete(sessions).where(sessions.c.expires_at <= tx.now()))
