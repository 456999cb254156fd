"""The records of watched branches. They are files in a scope that no job can read or write."""

from collections import Counter

from sqlalchemy import select

from kernelgate.digest import digest
from kernelgate.model.files import FileKind
from kernelgate.model.recording import Recording
from kernelgate_bot.store import files, schema
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredFile

_DEVICES_PER_CELL = 4
"""Each record costs every plan some time, and those of earlier drivers fit nothing."""
_DISCARDED = 0
"""The `used_at` of a file that the next expiry removes."""


def _scope(branch: str) -> str:
    return f"records of {branch}"


async def of_branch(tx: Transaction, repository_id: int, branch: str) -> list[StoredFile]:
    """Return the branch's records, the newest first. Using one does not put off its expiry."""
    own = select(schema.files).filter_by(
        repository_id=repository_id, scope=_scope(branch), kind=FileKind.RECORD
    )
    live = own.where(schema.files.c.used_at > _DISCARDED)
    return await tx.all(StoredFile, live.order_by(schema.files.c.id.desc()))


async def add(
    tx: Transaction, repository_id: int, branch: str, record: Recording, address: str, size: int
) -> None:
    """Store a record in place of any earlier one of its cell and device."""
    where = {"repository_id": repository_id, "job_id": 0, "scope": _scope(branch), "kind": FileKind.RECORD}
    what = {"name": f"{digest(record.cell)} {record.device}", "version": record.commit, "digest": address}
    await files.add(tx, StoredFile(**where, **what, size=size, used_at=tx.now()))
    names: set[str] = set()
    devices: Counter[str] = Counter()
    for file in await of_branch(tx, repository_id, branch):
        cell = file.name.partition(" ")[0]
        if file.name in names or devices[cell] == _DEVICES_PER_CELL:
            await discard(tx, file)
        else:
            names.add(file.name)
            devices[cell] += 1


async def discard(tx: Transaction, file: StoredFile) -> None:
    await tx.update(schema.files, schema.files.c.id == file.id, used_at=_DISCARDED)
