"""Which files the bot keeps, and for whom. Their contents are in `blobs`."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, delete, func, insert, select

from kernelgate.model.files import FileKind
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredFile
from kernelgate_bot.store.schema import files


async def add(tx: Transaction, file: StoredFile) -> None:
    """Store a file's row. One that is sent twice is stored once."""
    same = file.model_dump(include={"job_id", "kind", "name", "digest"})
    await tx.execute(delete(files).filter_by(**same))
    await tx.execute(insert(files).values(**file.model_dump(exclude={"id"})))


async def newest(
    tx: Transaction, repository_id: int, scopes: Sequence[str], **fields: str
) -> StoredFile | None:
    """Return the latest file with these fields in the first scope that has one, and put off its expiry."""
    for scope in scopes:
        found = select(files).filter_by(repository_id=repository_id, scope=scope, **fields)
        if file := await tx.first(StoredFile, found.order_by(files.c.id.desc()).limit(1)):
            await tx.update(files, files.c.id == file.id, used_at=tx.now())
            return file
    return None


async def of_jobs(tx: Transaction, job_ids: Sequence[int], kind: FileKind) -> list[StoredFile]:
    found = select(files).where(files.c.job_id.in_(job_ids), files.c.kind == kind)
    return await tx.all(StoredFile, found.order_by(files.c.job_id, files.c.name, files.c.id))


async def forget(tx: Transaction, repository_id: int, digest: str) -> None:
    await tx.execute(delete(files).filter_by(repository_id=repository_id, digest=digest))


async def expire(tx: Transaction, horizons: dict[FileKind, float], most_bytes: int) -> set[tuple[int, str]]:
    """Drop the files that were last used before their kind's horizon, then the stalest over `most_bytes`.

    Returns the repository and digest of each content that no file has any more.
    """
    newer_bytes = func.sum(files.c.size).over(order_by=(files.c.used_at.desc(), files.c.id.desc()))
    ranked = select(files.c.id, newer_bytes.label("total")).subquery()
    unwanted: list[ColumnElement[bool]] = [
        (files.c.kind == kind) & (files.c.used_at < horizon) for kind, horizon in horizons.items()
    ]
    unwanted.append(files.c.id.in_(select(ranked.c.id).where(ranked.c.total > most_bytes)))
    content = files.c.repository_id, files.c.digest
    dropped: set[tuple[int, str]] = set()
    for which in unwanted:
        dropped |= {
            (row[0], row[1]) for row in await tx.execute(delete(files).where(which).returning(*content))
        }
    return dropped - {(row[0], row[1]) for row in await tx.execute(select(*content))} if dropped else dropped
