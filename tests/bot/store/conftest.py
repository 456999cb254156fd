import pytest

from kernelgate_bot.store.database import open_database
from tests.support.postgres import database_url, postgres  # noqa: F401


@pytest.fixture
async def replicas(database_url):  # noqa: F811
    """Two sets of connections to one database, as two processes would have."""
    async with open_database(database_url) as first, open_database(database_url) as second:
        yield first, second


@pytest.fixture
async def database(database_url):  # noqa: F811
    async with open_database(database_url) as opened:
        yield opened
