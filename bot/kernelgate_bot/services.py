"""What every part of the bot works with."""

from dataclasses import dataclass

from aiohttp import ClientSession, web

from kernelgate_bot.errors import InstallationGone
from kernelgate_bot.github.app import App
from kernelgate_bot.github.mirrors import Mirrors
from kernelgate_bot.github.pacing import Pacer
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.settings import Settings
from kernelgate_bot.store import repositories
from kernelgate_bot.store.blobs import Blobs
from kernelgate_bot.store.database import Database


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    session: ClientSession
    app: App
    pacer: Pacer
    mirrors: Mirrors
    blobs: Blobs

    def now(self) -> float:
        return self.database.clock()

    async def github(self, repository_id: int) -> RepositoryApi:
        async with self.database.read() as tx:
            repo = await repositories.get(tx, repository_id)
        if repo is None or not repo.active:
            raise InstallationGone(f"the App is not installed on repository {repository_id}")
        return RepositoryApi(self.app, self.pacer, repo)


SERVICES = web.AppKey("services", Services)
