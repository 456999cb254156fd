"""The list of repositories."""

import asyncio
from contextlib import suppress

from aiohttp import web

from kernelgate_bot.errors import Outage
from kernelgate_bot.store import repositories
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.web.visit import Visit


async def show_repositories(visit: Visit) -> web.Response:
    access = visit.site.access

    async def admitted(repo: Repo) -> Repo | None:
        if not repo.private:
            return await access.admit(visit.visitor, repo.full_name, repo)
        with suppress(Outage):  # An error would tell that there is a private repository.
            return await access.admit(visit.visitor, repo.full_name, repo)
        return None

    if visit.visitor:
        with suppress(Outage):  # So would a revoked token, if it were noticed only when there is one.
            await access.check_token(visit.visitor)
    async with visit.site.database.read() as tx:
        known = await repositories.active(tx)
    shown = await asyncio.gather(*map(admitted, known))
    return await visit.render("repositories", repos=[repo for repo in shown if repo])
