"""Runners, the repositories that each may test, and their devices."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from kernelgate.engine.fleet import FleetDevice
from kernelgate.errors import KernelgateError
from kernelgate_bot.store import repositories
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import Runner, RunnerDevice
from kernelgate_bot.store.schema import devices, grants, runners
from kernelgate_bot.store.schema import repositories as repository_table


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


async def create(tx: Transaction, name: str, job_id: int | None = None) -> tuple[int, str]:
    """Create a runner, and return its id and its token. Only a hash of the token is kept."""
    token = f"kgr_{secrets.token_hex(24)}"
    row = {"name": name, "token_hash": _digest(token), "revoked": False, "created_at": tx.now()}
    return await tx.scalar(insert(runners).values(**row, job_id=job_id).returning(runners.c.id)), token


async def add(tx: Transaction, name: str, full_names: Iterable[str]) -> str:
    await tx.lock("runners")
    if await tx.scalar(select(runners.c.id).where(runners.c.name == name, ~runners.c.revoked)):
        raise KernelgateError(f"there is already a runner named {name}; revoke it or choose another name")
    runner_id, token = await create(tx, name)
    names = {full_name.lower() for full_name in full_names}
    await tx.execute(insert(grants), [{"runner_id": runner_id, "full_name": each} for each in names])
    await repositories.pin_grants(tx)
    return token


async def _revoke(tx: Transaction, which: ColumnElement[bool]) -> bool:
    revoked = update(runners).where(which, ~runners.c.revoked).values(revoked=True).returning(runners.c.id)
    runner_ids = await tx.scalars(revoked)
    for table in (grants, devices):
        await tx.execute(delete(table).where(table.c.runner_id.in_(runner_ids)))
    return bool(runner_ids)


async def revoke(tx: Transaction, name: str) -> None:
    if not await _revoke(tx, runners.c.name == name):
        raise KernelgateError(f"no runner is named {name}; see `kernelgate runners list`")


async def dismiss(tx: Transaction, job_id: int) -> None:
    """Revoke the tokens that workflow runs were given for this job."""
    await _revoke(tx, runners.c.job_id == job_id)


async def with_token(tx: Transaction, token: str) -> Runner | None:
    return await tx.first(Runner, select(runners).filter_by(token_hash=_digest(token), revoked=False))


async def in_service(tx: Transaction) -> list[Runner]:
    return await tx.all(Runner, select(runners).where(~runners.c.revoked).order_by(runners.c.name))


async def granted_names(tx: Transaction, runner_id: int) -> list[str]:
    name = func.coalesce(repository_table.c.full_name, grants.c.full_name)
    joined = grants.outerjoin(repository_table, repository_table.c.id == grants.c.repository_id)
    return sorted(await tx.scalars(select(name).select_from(joined).where(grants.c.runner_id == runner_id)))


async def granted(tx: Transaction, runner_ids: Collection[int]) -> set[tuple[int, int]]:
    """Return the pairs of runner id and repository id that these runners may test."""
    rows = select(grants.c.runner_id, grants.c.repository_id).where(grants.c.runner_id.in_(runner_ids))
    return {(runner_id, repository_id) for runner_id, repository_id in await tx.execute(rows)}


async def devices_of(tx: Transaction, runner_id: int) -> list[RunnerDevice]:
    own = select(devices).filter_by(runner_id=runner_id)
    return _with_peers(await tx.all(RunnerDevice, own.order_by(devices.c.device_id)))


async def devices_for(tx: Transaction, repository_id: int) -> list[RunnerDevice]:
    return _with_peers(await _offered_to(tx, repository_id))


async def builders_for(tx: Transaction, repository_id: int) -> list[RunnerDevice]:
    return [each for each in await _offered_to(tx, repository_id) if each.is_builder]


async def _offered_to(tx: Transaction, repository_id: int) -> list[RunnerDevice]:
    allowed = select(grants.c.runner_id).where(grants.c.repository_id == repository_id)
    return await tx.all(RunnerDevice, select(devices).where(devices.c.runner_id.in_(allowed)))


def _with_peers(offered: Sequence[RunnerDevice]) -> list[RunnerDevice]:
    found = [each for each in offered if not each.is_builder]
    hosts = defaultdict(list)
    for each in found:
        hosts[each.runner_id].append(each)
    return [each.among(hosts[each.runner_id]) for each in found]


async def report_device(tx: Transaction, runner_id: int, told: FleetDevice) -> tuple[FleetDevice, bool]:
    """Store what a runner says of a device. Return that, and whether it or its driver is new."""
    key = {"runner_id": runner_id, "device_id": told.device.id}
    host = await tx.all(RunnerDevice, select(devices).filter_by(runner_id=runner_id))
    known = next((each for each in host if each.device_id == told.device.id), None)
    previous, since = known.device.driver_version if known else None, tx.now()
    changed = previous != told.device.driver_version
    if known and not changed:
        previous, since = known.previous_version, known.version_since
    times = {"seen_at": tx.now(), "previous_version": previous, "version_since": since}
    await tx.put(devices, {name: value for name, value in told if name != "peers"} | key | times)
    return told.model_copy(update=times).among(host), changed


async def touch(tx: Transaction, runner_id: int, device_id: str) -> None:
    seen = update(devices).where(devices.c.runner_id == runner_id, devices.c.device_id == device_id)
    await tx.execute(seen.values(seen_at=tx.now()))
