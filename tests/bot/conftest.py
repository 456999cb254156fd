import pytest

from tests.support.bench import open_bench
from tests.support.databases import skip_fsync
from tests.support.hub import hub, project  # noqa: F401

skip_fsync()


@pytest.fixture
async def bench(hub, tmp_path):  # noqa: F811
    async with open_bench(hub, tmp_path) as running:
        yield running
