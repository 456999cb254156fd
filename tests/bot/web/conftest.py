import pytest

from tests.bot.web.visiting import open_site


@pytest.fixture
async def bench(hub, tmp_path):
    async with open_site(hub, tmp_path) as running:
        yield running
