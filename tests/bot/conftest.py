import pytest

from tests.support.bench import open_bench
from tests.support.hub import hub, project  # noqa: F401


@pytest.fixture
async def bench(hub, tmp_path):  # noqa: F811
    async with open_bench(hub, tmp_path) as running:
        yield running
