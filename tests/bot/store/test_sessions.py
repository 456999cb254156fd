from sqlalchemy import select

from kernelgate_bot.store import schema, sessions


async def test_a_session_holds_on_every_replica_until_it_is_ended_or_expires(replicas):
    first, second = replicas
    async with first.write() as tx:
        kept, ended, expired = [await sessions.begin(tx, seconds) for seconds in (600, 600, -1)]
    async with second.write() as tx:
        assert await sessions.is_live(tx, ended)
        await sessions.end(tx, ended)

    async with first.write() as tx:
        assert [each for each in (kept, ended, expired, "") if await sessions.is_live(tx, each)] == [kept]
        await sessions.expire(tx)
        assert list(await tx.scalars(select(schema.sessions.c.id))) == [kept]
