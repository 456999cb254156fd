"""Repositories, their pull requests and their merge groups."""

from sqlalchemy import case, func, or_, select

from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import MergeGroup, Pull, Repo, Task
from kernelgate_bot.store.schema import grants, merge_groups, pulls, repositories


async def get(tx: Transaction, repository_id: int) -> Repo | None:
    return await tx.first(Repo, select(repositories).where(repositories.c.id == repository_id))


async def active(tx: Transaction) -> list[Repo]:
    return await tx.all(Repo, select(repositories).filter_by(active=True).order_by(repositories.c.full_name))


async def save(tx: Transaction, repo: Repo) -> None:
    """Store a repository as the API has just described it."""
    await tx.put(repositories, dict(repo))
    await pin_grants(tx)


async def mention(tx: Transaction, repo: Repo) -> None:
    """Store a repository named in an event. Events may be stale, so never rename it or make it public."""
    insert = tx.insert(repositories)
    known, told = repositories.c, insert.excluded
    newest = case(
        (known.installation_id > told.installation_id, known.installation_id), else_=told.installation_id
    )
    changes = {"private": or_(known.private, told.private), "installation_id": newest}
    await tx.execute(insert.on_conflict_do_update(index_elements=[known.id], set_=changes), [dict(repo)])
    await pin_grants(tx)


async def pin_grants(tx: Transaction) -> None:
    """Tie runners to a repository's id, so that they follow a rename and not whoever takes the old name."""
    named = select(func.max(repositories.c.id)).where(
        func.lower(repositories.c.full_name) == grants.c.full_name, repositories.c.active
    )
    await tx.update(grants, grants.c.repository_id.is_(None), repository_id=named.scalar_subquery())


async def pull(tx: Transaction, repository_id: int, number: int) -> Pull:
    stored = select(pulls).where(pulls.c.repository_id == repository_id, pulls.c.number == number)
    return await tx.first(Pull, stored) or Pull(repository_id=repository_id, number=number)


async def open_pulls(tx: Transaction, repository_id: int) -> list[Pull]:
    return await tx.all(Pull, select(pulls).where(pulls.c.repository_id == repository_id, pulls.c.open))


async def save_pull(tx: Transaction, row: Pull) -> None:
    await tx.put(pulls, dict(row))


async def change_pull(tx: Transaction, task: Task, **values: object) -> Pull:
    row = (await pull(tx, task.repository_id, int(task.subject))).model_copy(update=values)
    await save_pull(tx, row)
    return row


async def save_merge_group(tx: Transaction, group: MergeGroup) -> None:
    """Store a merge group. A destroyed one stays destroyed, in whichever order the events come."""
    insert = tx.insert(merge_groups).values(**dict(group))
    destroyed = or_(merge_groups.c.destroyed, insert.excluded.destroyed)
    await tx.execute(
        insert.on_conflict_do_update(index_elements=merge_groups.primary_key, set_={"destroyed": destroyed})
    )


async def groups(tx: Transaction, repository_id: int, and_commit: str = "") -> list[MergeGroup]:
    """Return the merge groups that still exist, and the one at `and_commit`."""
    wanted = or_(~merge_groups.c.destroyed, merge_groups.c.head_sha == and_commit)
    return await tx.all(MergeGroup, select(merge_groups).filter_by(repository_id=repository_id).where(wanted))
